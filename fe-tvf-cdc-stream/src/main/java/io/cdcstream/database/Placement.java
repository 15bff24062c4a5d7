package io.cdcstream.database;

import io.cdcstream.sql.TableName;
import java.util.Map;

/**
 * Where the rows of one source table go.
 *
 * @param shard the columns that begin the target's key, in order, each with its value for these rows
 */
public record Placement(TableName target, Map<String, String> shard) {
    /** Whether other source tables may write the same target. */
    public boolean shared() {
        return !shard.isEmpty();
    }

    /** Whether the rows of the two could not be told apart. A target may ignore the letter case of table names. */
    public boolean collidesWith(Placement other) {
        return target.toString().equalsIgnoreCase(other.target.toString())
                && (shard.equals(other.shard) || !shard.keySet().equals(other.shard.keySet()));
    }
}
