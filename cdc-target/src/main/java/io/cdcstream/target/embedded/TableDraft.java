package io.cdcstream.target.embedded;

import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.TargetTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table's definition while a CREATE or an ALTER is being read. {@link TableRules} judges the result. */
final class TableDraft {
    final List<ColumnDefinition> columns;
    final List<Layout.Index> indexes;
    final Map<String, String> properties;
    TableName name;
    TargetTable.Model model;
    int keySize;
    String comment;
    Layout layout;

    private final TableDefinition original;
    private int lastColumnId;

    TableDraft(TableDefinition original) {
        this.original = original;
        this.columns = new ArrayList<>(original.columns());
        this.indexes = new ArrayList<>(original.layout().indexes());
        this.properties = new LinkedHashMap<>(original.properties());
        this.name = original.name();
        this.model = original.model();
        this.keySize = original.keySize();
        this.comment = original.comment();
        this.layout = original.layout();
        this.lastColumnId = original.lastColumnId();
    }

    static TableDraft empty(TableName name) {
        Layout none = new Layout("", List.of(), List.of(), "AUTO", List.of());
        return new TableDraft(new TableDefinition(
                0, name, TargetTable.Model.DUPLICATE, List.of(), 0, 0, "", none, Map.of(), Instant.EPOCH, 0));
    }

    ColumnDefinition newColumn(ColumnClause clause) {
        return clause.toNewColumn(++lastColumnId);
    }

    ColumnDefinition column(String columnName) {
        return build().column(columnName);
    }

    List<Integer> columnIds(List<String> names) {
        return names.stream().map(columnName -> column(columnName).id()).toList();
    }

    TableDefinition build() {
        return new TableDefinition(
                original.id(),
                name,
                model,
                List.copyOf(columns),
                keySize,
                lastColumnId,
                comment,
                layout.withIndexes(indexes),
                Collections.unmodifiableMap(new LinkedHashMap<>(properties)),
                original.created(),
                original.truncations());
    }
}
