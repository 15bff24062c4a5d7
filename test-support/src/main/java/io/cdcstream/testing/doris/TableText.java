package io.cdcstream.testing.doris;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.Partition;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A table as SHOW CREATE TABLE prints it. */
record TableText(Table table, ClusterOptions options) {
    /** Early builds of 2.1 print types in capitals, and with a blank after the comma. */
    static String spell(ColumnType type, ClusterOptions options) {
        String text = type.toString();
        return options.version().startsWith("2.")
                ? text.toUpperCase(Locale.ROOT).replace(",", ", ")
                : text;
    }

    String createStatement() {
        TableDefinition definition = table.definition();
        StringJoiner lines = new StringJoiner("\n");
        lines.add("CREATE TABLE `" + table.name() + "` (");
        lines.add(definition.columns().stream().map(this::column).collect(joining(",\n")));
        lines.add(") ENGINE=OLAP");
        lines.add(definition.model() + " KEY" + names(definition.keys()));
        if (!definition.comment().isEmpty()) {
            lines.add("COMMENT '" + definition.comment().replace("'", "\\'") + "'");
        }
        definition
                .partitionColumn()
                .ifPresent(column -> lines.add("PARTITION BY RANGE" + names(List.of(column)))
                        .add(definition.partitions().stream()
                                .map(TableText::partition)
                                .collect(joining(",\n", "(", ")"))));
        String distribution = definition.hashColumns().isEmpty() ? "RANDOM" : "HASH" + names(definition.hashColumns());
        lines.add("DISTRIBUTED BY " + distribution + " BUCKETS " + definition.buckets());
        lines.add(properties().entrySet().stream()
                .map(property -> "\"%s\" = \"%s\"".formatted(property.getKey(), property.getValue()))
                .collect(joining(",\n", "PROPERTIES (\n", "\n);")));
        return lines.toString();
    }

    private String column(Column column) {
        String text = "  `%s` %s %s"
                .formatted(column.name(), spell(column.type(), options), column.aggregation())
                .stripTrailing();
        text += column.nullable() ? " NULL" : " NOT NULL";
        String value = column.defaultValue();
        if (value != null) {
            text += " DEFAULT " + (value.equals(Column.CURRENT_TIMESTAMP) ? value : '"' + value + '"');
        }
        return column.comment().isEmpty()
                ? text
                : text + " COMMENT \"" + column.comment().replace("\"", "\\\"") + '"';
    }

    private String names(List<String> columns) {
        return columns.stream()
                .map(name -> table.definition().column(name).name())
                .collect(joining("`, `", "(`", "`)"));
    }

    private static String partition(Partition partition) {
        return "PARTITION %s VALUES [(%s), (%s))"
                .formatted(
                        partition.name(),
                        partition.from() == null ? "MIN_VALUE" : "'" + partition.from() + "'",
                        partition.until() == null ? "MAXVALUE" : "'" + partition.until() + "'");
    }

    private Map<String, String> properties() {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put("replication_allocation", "tag.location.default: 1");
        properties.put("storage_format", "V2");
        if (table.definition().model() == TableDefinition.Model.UNIQUE) {
            properties.put(TableDefinition.MERGE_ON_WRITE, "true");
        }
        properties.put("light_schema_change", "true");
        properties.putAll(table.definition().properties());
        return properties;
    }
}
