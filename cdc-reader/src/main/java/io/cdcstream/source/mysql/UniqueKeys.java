package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Chooses the index that identifies a table's rows: its primary key, or else a unique key over whole NOT NULL columns. */
final class UniqueKeys {
    static final String PRIMARY = "PRIMARY";

    /** The attribute with the name of a table's key, unless that is its primary key. */
    static final String INDEX = "keyIndex";

    static final String PARTS = """
            SELECT INDEX_NAME, COALESCE(COLUMN_NAME, ''), SUB_PART IS NOT NULL,
              COLUMN_NAME IS NOT NULL AND SUB_PART IS NULL AND NULLABLE <> 'YES' AND INDEX_TYPE = 'BTREE', {name}
            FROM information_schema.STATISTICS WHERE {tables} AND NON_UNIQUE = 0 ORDER BY SEQ_IN_INDEX
            """;

    /** @param sound whether it is a whole NOT NULL column, in an index that keeps order */
    record Part(String index, String column, boolean prefix, boolean sound) {}

    record Key(String index, List<Part> parts) {
        List<String> columns() {
            return parts.stream().map(Part::column).toList();
        }

        /** Whether it has the columns of the table's key. */
        boolean fits(TableSchema table) {
            return String.join("\0", columns())
                    .equalsIgnoreCase(
                            table.keyColumns().stream().map(SourceColumn::name).collect(joining("\0")));
        }
    }

    private UniqueKeys() {}

    /**
     * Those that would serve, the best first. That is the one which the server itself goes by, and shows as PRI: it holds
     * the rows, identifies them in a minimal image, and stays the same when others are added.
     */
    static List<Key> ranked(List<Part> parts, Set<String> shownAsPrimary) {
        return parts.stream().collect(groupingBy(Part::index)).entrySet().stream()
                .map(index -> new Key(index.getKey(), index.getValue()))
                .filter(key ->
                        key.index().equals(PRIMARY) || key.parts().stream().allMatch(Part::sound))
                .sorted(Comparator.comparing((Key key) -> !key.index().equals(PRIMARY))
                        .thenComparing(key -> !Set.copyOf(key.columns()).equals(shownAsPrimary))
                        .thenComparing(Key::index))
                .toList();
    }

    static String index(TableSchema table) {
        return table.attributes().getOrDefault(INDEX, PRIMARY);
    }

    /** Whether the name in a statement means the table's key. */
    static boolean isKey(TableSchema table, String index) {
        return index.equalsIgnoreCase(PRIMARY) || index.equalsIgnoreCase(index(table));
    }
}
