package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Primary keys whose index holds only the start of a column, as with {@code PRIMARY KEY (url(191))}. MariaDB's CHAR under a
 * NOPAD collation counts as one too, since its index holds the padding that comparisons leave out.
 */
final class KeyPrefixes {
    /** The table's attribute, if it has such a key. It lists {@link #misordered} for each key column. */
    private static final String ATTRIBUTE = "keyPrefixes";

    /** Collations that give each character one weight. */
    private static final Pattern SIMPLE_COLLATION =
            Pattern.compile("(?!.*nopad)\\w+_(bin|general_ci)|latin1_swedish_ci");

    private static final String PARTS = """
            SELECT COALESCE(s.SUB_PART, IF(c.DATA_TYPE = 'char' AND c.COLLATION_NAME LIKE '%nopad%', c.CHARACTER_MAXIMUM_LENGTH, 0)),
              c.COLLATION_NAME
            FROM information_schema.STATISTICS s
            JOIN information_schema.COLUMNS c ON c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ? AND c.COLUMN_NAME = s.COLUMN_NAME
            WHERE s.TABLE_SCHEMA = ? AND s.TABLE_NAME = ? AND s.INDEX_NAME = ? ORDER BY s.SEQ_IN_INDEX
            """;

    private record Part(int prefix, boolean simple) {}

    private KeyPrefixes() {}

    /** The attributes of the table, which has none unless it has such a key. */
    static Map<String, String> describe(Connections connections, TableId table, String index) {
        List<Part> parts = connections.query(
                PARTS,
                row -> {
                    String collation = row.getString(2);
                    boolean simple = collation == null
                            || SIMPLE_COLLATION.matcher(collation).matches();
                    return new Part(row.getInt(1), simple);
                },
                table.namespace(),
                table.name(),
                table.namespace(),
                table.name(),
                index);
        return parts.stream().allMatch(part -> part.prefix() == 0)
                ? Map.of()
                : Map.of(
                        ATTRIBUTE,
                        parts.stream()
                                .map(part -> Integer.toString(part.simple() ? 0 : part.prefix()))
                                .collect(joining(",")));
    }

    static boolean any(TableSchema table) {
        return table.attributes().containsKey(ATTRIBUTE);
    }

    /**
     * The length of a key column's prefix if prefixes can sort otherwise than the whole values, else 0. That happens
     * where a collation ignores or expands characters, and the server's range scans then miss rows.
     */
    static int misordered(TableSchema table, int keyColumn) {
        String lengths = table.attributes().get(ATTRIBUTE);
        return lengths == null ? 0 : Integer.parseInt(lengths.split(",")[keyColumn]);
    }
}
