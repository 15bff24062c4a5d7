package io.cdcstream.source;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tables with neither a primary key nor a unique key without NULLs, whose rows have no identity. */
public final class Keyless {
    private Keyless() {}

    /**
     * What rules these tables out.
     *
     * @param splitKey as in {@link ReadRequest}
     * @param sortable whether the source can cut a table into ranges of such a column
     */
    public static List<Problem> problems(
            List<TableSchema> keyless, @Nullable String splitKey, Predicate<SourceColumn> sortable) {
        if (splitKey == null) {
            return keyless.isEmpty()
                    ? List.of()
                    : List.of(refusal(keyless.stream().map(TableSchema::id).toList()));
        }
        List<Problem> problems = new ArrayList<>();
        for (TableSchema table : keyless) {
            SourceColumn column = column(table, splitKey).orElse(null);
            if (column == null || column.nullable() || !sortable.test(column)) {
                problems.add(new Problem(
                        "Invalid value for key 'snapshot_split_key': %s. %s has no key, and %s."
                                .formatted(
                                        splitKey,
                                        table.id(),
                                        column == null
                                                ? "no such column"
                                                : column.nullable()
                                                        ? "that column may hold NULL"
                                                        : "values of type " + column.sourceType() + " have no order"),
                        "Name a NOT NULL column with many different values, best one with an index."));
            }
        }
        return problems;
    }

    /** The tables of a checked request, with the split key noted in those that have no key. */
    public static List<TableSchema> withSplitKey(List<TableSchema> tables, @Nullable String splitKey) {
        return tables.stream()
                .map(table -> splitKey == null || !table.key().isEmpty()
                        ? table
                        : column(table, splitKey)
                                .map(column -> table.withAttribute(TableSchema.SPLIT_KEY, column.id()))
                                .orElse(table))
                .toList();
    }

    /** The exact spelling wins, since PostgreSQL allows names that differ only in case. */
    public static Optional<SourceColumn> column(TableSchema table, String name) {
        return table.indexOf(name) >= 0
                ? Optional.of(table.columns().get(table.indexOf(name)))
                : table.columns().stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .findFirst();
    }

    /** One problem for all of them, in Doris's words. */
    public static Problem refusal(List<TableId> tables) {
        return new Problem(
                "The following tables do not have primary key defined: %s."
                        .formatted(tables.stream().map(TableId::toString).collect(joining(", "))),
                "Give each a primary key, or a unique key over whole NOT NULL columns, which is then used by itself."
                        + " A database job can leave it out with exclude_tables. To append its changes instead, give it"
                        + " a cdc_stream job into a DUPLICATE KEY table, with a NOT NULL column as snapshot_split_key"
                        + " and skip_snapshot_backfill=true; rows may then repeat.");
    }
}
