package io.cdcstream.tvf;

import io.cdcstream.data.Column;
import io.cdcstream.sql.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What binding needs to know about the table that a job writes.
 *
 * @param columns the visible ones, in order
 * @param key column names in key order
 * @param defaulted names of the columns that have a DEFAULT
 */
public record TargetTable(TableName name, Model model, List<Column> columns, List<String> key, Set<String> defaulted) {
    /** Whether rows replace each other in the same way in both. */
    public boolean isKeyedLike(TargetTable other) {
        return model == other.model && (!model.keyed() || key.equals(other.key));
    }

    /** Doris's table models, as far as jobs tell them apart. */
    public enum Model {
        MERGE_ON_WRITE,
        MERGE_ON_READ,
        DUPLICATE;

        public boolean keyed() {
            return this != DUPLICATE;
        }
    }

    /** Doris ignores the letter case of column names. */
    public Optional<Column> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** Whether a row can be written without a value for the column. */
    public boolean canOmit(Column column) {
        return column.nullable() || defaulted.contains(column.name());
    }
}
