package io.cdcstream.source.postgres;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one look at the catalog shows of a table. A stored format.
 *
 * <p>A version is the transaction that last wrote a catalog row, so it also shows a change that has been undone.
 *
 * @param horizon every transaction with a lower id had ended before the look
 * @param key the numbers of the primary key's columns; null if there is none that identifies rows in the log
 * @param keyConstraint the OID of that key
 * @param heir a table that inherits from this one
 * @param leaves by OID, the tables that hold the rows: the table itself, or its partitions
 */
record TableFacts(
        String name,
        long horizon,
        @Nullable String key,
        long keyConstraint,
        boolean unlogged,
        @Nullable String heir,
        @Nullable Publishing publishing,
        Map<String, Column> columns,
        Map<Long, Leaf> leaves) {

    /**
     * How a publication holds the table.
     *
     * @param whole whether it publishes every change to the table's rows under the table's own name
     * @param options all that its catalog row says
     * @param listed whether it names the table itself, which then cannot be made UNLOGGED
     * @param routes the catalog rows that put the table in it
     * @param withdrawn why {@link WriteGuard} emptied it
     */
    record Publishing(
            long oid,
            boolean whole,
            String options,
            String version,
            boolean listed,
            Set<String> routes,
            @Nullable String withdrawn) {}

    /**
     * A column.
     *
     * @param version also changes when the column is retyped to the type that it had
     * @param spelling the enum labels and composite types inside its type, which decide how a stored value reads
     */
    record Column(int number, String type, String version, Map<String, String> spelling) {}

    /**
     * Where rows are stored. A table may have thousands, hence the short form.
     *
     * @param links the versions of the rows that attach it, from the table down
     * @param keyFile stays when the file is only moved to another tablespace
     * @param overflow the OID of its table of out-of-line values, or 0. ALTER TABLE replaces that table when it
     *     rewrites, whereas VACUUM FULL, CLUSTER and TRUNCATE keep it.
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Leaf(String links, long file, long keyFile, long overflow) {}

    TableFacts withHorizon(long other) {
        return new TableFacts(name, other, key, keyConstraint, unlogged, heir, publishing, columns, leaves);
    }

    /** With those of the earlier columns whose names are free now, so that it shows if another takes the name. */
    TableFacts remembering(Map<String, Column> earlier) {
        Map<String, Column> all = new HashMap<>(earlier);
        all.putAll(columns);
        return new TableFacts(name, horizon, key, keyConstraint, unlogged, heir, publishing, all, leaves);
    }
}
