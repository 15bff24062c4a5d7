package io.cdcstream.target.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.sql.Quoting;
import org.jspecify.annotations.Nullable;

/**
 * A value that its column cannot hold.
 *
 * @param order that of its row among those being written
 * @param sample the start of the value's text, or null for NULL
 * @param rule what the column holds, as a phrase
 */
record Misfit(long order, ColumnDefinition column, @Nullable String sample, long bytes, String rule) {
    private static final int MAX_VARCHAR_BYTES = 65_533;

    /** A sentence about it. The row is named as in "row 3". */
    String cause(String row, TableDefinition table) {
        String place = "column '%s' of %s".formatted(column.name(), table.name());
        if (sample == null) {
            return "The NULL in %s does not fit %s, which is NOT NULL.".formatted(row, place);
        }
        String cut = sample.getBytes(UTF_8).length < bytes ? "..." : "";
        String need = TypeChanges.isText(column.type()) ? ", and it needs %s bytes".formatted(bytes) : "";
        return "The value '%s%s' in %s does not fit %s: %s%s.".formatted(sample, cut, row, place, rule, need);
    }

    /** The change to the table that would let it in, as the start of a sentence. */
    String remedy(TableDefinition table) {
        String alter =
                "ALTER TABLE %s MODIFY COLUMN %s".formatted(Quoting.name(table.name()), Quoting.name(column.name()));
        if (sample == null) {
            return "Run %s %s NULL".formatted(alter, column.type());
        }
        if (TypeChanges.isText(column.type())) {
            return "Run %s %s"
                    .formatted(alter, bytes > MAX_VARCHAR_BYTES ? "STRING" : "VARCHAR(" + bytes + ") or wider");
        }
        return "Give the column a type that holds it with " + alter;
    }
}
