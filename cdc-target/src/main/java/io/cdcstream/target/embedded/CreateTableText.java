package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.Quoting;
import io.cdcstream.tvf.TargetTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A definition as SHOW CREATE TABLE prints it, which creates the same table when it is run. */
final class CreateTableText {
    private CreateTableText() {}

    static String of(TableDefinition table) {
        Layout layout = table.layout();
        StringJoiner lines = new StringJoiner("\n", "", ";");
        lines.add("CREATE TABLE " + Quoting.name(table.name().name()) + " (");
        lines.add(Stream.concat(
                        table.columns().stream().map(CreateTableText::column),
                        layout.indexes().stream().map(index -> index(table, index)))
                .collect(joining(",\n  ", "  ", "")));
        lines.add(") ENGINE=OLAP");
        if (table.keySize() > 0) {
            List<Integer> key = table.key().stream().map(ColumnDefinition::id).toList();
            lines.add((table.model().keyed() ? "UNIQUE KEY" : "DUPLICATE KEY") + names(table, key));
        }
        if (!table.comment().isEmpty()) {
            lines.add("COMMENT " + Quoting.string(table.comment()));
        }
        if (!layout.partitionClause().isEmpty()) {
            lines.add(layout.partitionClause());
        }
        String distribution = layout.hashColumns().isEmpty() ? "RANDOM" : "HASH" + names(table, layout.hashColumns());
        lines.add("DISTRIBUTED BY " + distribution + " BUCKETS " + layout.buckets());

        Map<String, String> properties = new LinkedHashMap<>(table.properties());
        if (table.model().keyed()) {
            properties.put(
                    TableProperties.MERGE_ON_WRITE,
                    Boolean.toString(table.model() == TargetTable.Model.MERGE_ON_WRITE));
        }
        if (!properties.isEmpty()) {
            lines.add("PROPERTIES (\n" + properties(properties, ",\n") + "\n)");
        }
        return lines.toString();
    }

    static String properties(Map<String, String> properties, String separator) {
        return properties.entrySet().stream()
                .map(property -> quoted(property.getKey()) + " = " + quoted(property.getValue()))
                .collect(joining(separator));
    }

    private static String column(ColumnDefinition column) {
        StringJoiner words = new StringJoiner(" ")
                .add(Quoting.name(column.name()))
                .add(column.typeName())
                .add(column.nullable() ? "NULL" : "NOT NULL");
        ColumnDefinition.Default fallback = column.defaultValue();
        if (fallback != null) {
            words.add("DEFAULT").add(fallback.clock() ? fallback.text() : quoted(fallback.text()));
        }
        if (column.refreshed()) {
            int digits = column.type().scale();
            words.add("ON UPDATE CURRENT_TIMESTAMP" + (digits == 0 ? "" : "(" + digits + ")"));
        }
        return words + comment(column.comment());
    }

    private static String index(TableDefinition table, Layout.Index index) {
        String properties =
                index.properties().isEmpty() ? "" : " PROPERTIES(" + properties(index.properties(), ", ") + ")";
        return "INDEX %s %s USING %s%s%s"
                .formatted(
                        Quoting.name(index.name()),
                        names(table, index.columns()),
                        index.method(),
                        properties,
                        comment(index.comment()));
    }

    private static String comment(String comment) {
        return comment.isEmpty() ? "" : " COMMENT " + quoted(comment);
    }

    private static String names(TableDefinition table, List<Integer> columnIds) {
        return columnIds.stream()
                .map(id -> Quoting.name(table.column(id).name()))
                .collect(joining(", ", "(", ")"));
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\0", "\\0") + '"';
    }
}
