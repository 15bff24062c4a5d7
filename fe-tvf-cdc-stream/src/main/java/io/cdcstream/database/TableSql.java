package io.cdcstream.database;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.TargetKeys;
import io.cdcstream.tvf.TargetTable;
import java.util.LinkedHashMap;
import java.util.Map;

/** DDL that both Doris, from 2.1 on, and the embedded target take. Doris mixes few actions, so each has a statement. */
record TableSql(TableName table) {
    /** {@code comments} is by column name. */
    String create(TargetTable shape, String comment, Map<String, String> comments, Map<String, String> given) {
        Map<String, String> properties = new LinkedHashMap<>(given);
        properties.put(TargetKeys.MERGE_ON_WRITE, "true");
        String key = shape.key().stream().map(Quoting::name).collect(joining(", "));
        return "CREATE TABLE IF NOT EXISTS %s (\n  %s\n) UNIQUE KEY (%s)%s\nDISTRIBUTED BY HASH (%s) BUCKETS AUTO\nPROPERTIES (%s)"
                .formatted(
                        Quoting.name(table),
                        shape.columns().stream()
                                .map(column -> definition(column, false, comments.getOrDefault(column.name(), "")))
                                .collect(joining(",\n  ")),
                        key,
                        commented(comment),
                        key,
                        properties.entrySet().stream()
                                .map(entry -> Quoting.string(entry.getKey()) + " = " + Quoting.string(entry.getValue()))
                                .collect(joining(", ")));
    }

    String dropTable() {
        return "DROP TABLE " + Quoting.name(table);
    }

    String add(Column column, String comment) {
        return alter("ADD COLUMN " + definition(column, false, comment));
    }

    String drop(String column) {
        return alter("DROP COLUMN " + Quoting.name(column));
    }

    String rename(String from, String to) {
        return alter("RENAME COLUMN " + Quoting.name(from) + " " + Quoting.name(to));
    }

    String modify(Column column, boolean key, String comment) {
        return alter("MODIFY COLUMN " + definition(column, key, comment));
    }

    private String alter(String action) {
        return "ALTER TABLE " + Quoting.name(table) + " " + action;
    }

    private static String definition(Column column, boolean key, String comment) {
        return "%s %s%s %s%s"
                .formatted(
                        Quoting.name(column.name()),
                        column.type(),
                        key ? " KEY" : "",
                        column.nullable() ? "NULL" : "NOT NULL",
                        commented(comment));
    }

    private static String commented(String comment) {
        return comment.isEmpty() ? "" : " COMMENT " + Quoting.string(comment);
    }
}
