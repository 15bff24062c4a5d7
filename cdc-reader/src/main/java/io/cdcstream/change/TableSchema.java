package io.cdcstream.change;

import io.cdcstream.data.Rows;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A source table's shape at one point of the log.
 *
 * @param version starts at 1 and grows with each change that a job follows
 * @param key the primary key, or else a unique key without NULLs, as indexes into {@code columns}, in key order; empty if there is none
 * @param logsWholeOldRow whether old images hold every column, rather than the key alone
 * @param attributes what else its source needs after a restart, such as the table's id or default character set
 */
public record TableSchema(
        TableId id,
        int version,
        List<SourceColumn> columns,
        List<Integer> key,
        boolean logsWholeOldRow,
        Map<String, String> attributes) {
    /** With a column's name, the attribute that says why the source cannot give that column, and what to do instead. */
    public static final String LEFT_OUT_PREFIX = "leftOut:";

    /** The attribute that holds {@link #wholeRowsCommand}. */
    public static final String WHOLE_ROWS_COMMAND = "wholeRowsCommand";

    /** Of a table without a key: the id of the column by which it is copied. */
    public static final String SPLIT_KEY = "splitKey";

    private static final String WARNING_PREFIX = "warning:";

    public TableSchema {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    public Rows newRows() {
        return new Rows(columns.stream().map(SourceColumn::toColumn).toList());
    }

    public List<SourceColumn> keyColumns() {
        return key.stream().map(columns::get).toList();
    }

    /** What a {@link KeyRange} is a range of: the key, or without one a column whose values may repeat. */
    public List<SourceColumn> splitColumns() {
        return key.isEmpty()
                ? columns.stream()
                        .filter(column -> column.id().equals(attributes.get(SPLIT_KEY)))
                        .toList()
                : keyColumns();
    }

    public TableSchema withAttribute(String name, String value) {
        Map<String, String> more = new TreeMap<>(attributes);
        more.put(name, value);
        return new TableSchema(id, version, columns, key, logsWholeOldRow, more);
    }

    /** The index of the column with exactly this name, or -1. */
    public int indexOf(String column) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equals(column)) {
                return i;
            }
        }
        return -1;
    }

    /** What to run on the source for it to log whole old rows. That is PostgreSQL's statement, unless it gave another. */
    public String wholeRowsCommand() {
        return attributes.getOrDefault(
                WHOLE_ROWS_COMMAND,
                "ALTER TABLE \"%s\".\"%s\" REPLICA IDENTITY FULL"
                        .formatted(
                                id.namespace().replace("\"", "\"\""), id.name().replace("\"", "\"\"")));
    }

    public TableSchema withVersion(int newVersion) {
        return new TableSchema(id, newVersion, columns, key, logsWholeOldRow, attributes);
    }

    /** By name, why columns of the table are not among {@link #columns}. */
    public Map<String, String> leftOut() {
        Map<String, String> reasons = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        attributes.forEach((name, reason) -> {
            if (name.startsWith(LEFT_OUT_PREFIX)) {
                reasons.put(name.substring(LEFT_OUT_PREFIX.length()), reason);
            }
        });
        return reasons;
    }

    /** The ways, met in the log up to this point, in which a copy of the table may have come to differ. */
    public List<String> warnings() {
        return attributes.entrySet().stream()
                .filter(attribute -> attribute.getKey().startsWith(WARNING_PREFIX))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The same version with the warning, unless it has one on that subject already. */
    public TableSchema withWarning(String subject, String warning) {
        return attributes.containsKey(WARNING_PREFIX + subject)
                ? this
                : withAttribute(WARNING_PREFIX + subject, warning);
    }
}
