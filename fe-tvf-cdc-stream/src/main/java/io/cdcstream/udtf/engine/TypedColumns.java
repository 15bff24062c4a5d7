package io.cdcstream.udtf.engine;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import java.util.List;
import java.util.stream.Stream;

/** The SQL that gives a table's columns their names and types again, from a parsed {@link RowJson} called {@code r}. */
record TypedColumns(TableSchema schema) {
    private static final int LONGEST_VARCHAR = 65_533;
    private static final int BYTES_PER_CHARACTER = 4;

    /** The text under a key, which never needs quoting, or NULL. */
    static String text(String json, String key) {
        return "json_extract_string(%s, '$.%s')".formatted(json, key);
    }

    List<String> selectList() {
        return schema.columns().stream()
                .map(column -> value(column) + " AS " + Quoting.name(column.name()))
                .toList();
    }

    String names() {
        return names(schema.columns());
    }

    String keyNames() {
        return names(schema.keyColumns());
    }

    String keyValues() {
        return schema.keyColumns().stream().map(TypedColumns::value).collect(joining(", "));
    }

    /** Doris wants the key's columns first. */
    List<String> definitions() {
        List<SourceColumn> key = schema.keyColumns();
        return Stream.concat(key.stream(), schema.columns().stream().filter(column -> !key.contains(column)))
                .map(column -> Quoting.name(column.name()) + " " + storedType(column.type(), key.contains(column)))
                .toList();
    }

    private static String names(List<SourceColumn> columns) {
        return columns.stream().map(column -> Quoting.name(column.name())).collect(joining(", "));
    }

    private static String storedType(DataType type, boolean inKey) {
        if (RowJson.isTextArray(type)) {
            return "ARRAY<STRING>";
        }
        if (!RowJson.isText(type)) {
            return type + (inKey ? " NOT NULL" : "");
        }
        long bytes = type.precision() == 0 ? LONGEST_VARCHAR : (long) BYTES_PER_CHARACTER * type.precision();
        return inKey ? "VARCHAR(%d) NOT NULL".formatted(Math.min(bytes, LONGEST_VARCHAR)) : "STRING";
    }

    private static String value(SourceColumn column) {
        String key = RowJson.keyOf(column.name());
        DataType type = column.type();
        if (RowJson.isTextArray(type)) {
            String element = "r, concat('$.%s[', i, ']')".formatted(key);
            return "array_map(i -> if(json_extract_isnull(%1$s), NULL, json_extract_string(%1$s)), array_range(json_length(r, '$.%2$s')))"
                    .formatted(element, key);
        }
        // A cast to VARCHAR would cut long text, and one to JSON would turn what Doris cannot parse into NULL.
        if (RowJson.isText(type)) {
            return text("r", key);
        }
        return type.kind() == DataType.Kind.JSON
                ? "json_parse(%s)".formatted(text("r", key))
                : "CAST(%s AS %s)".formatted(text("r", key), type);
    }
}
