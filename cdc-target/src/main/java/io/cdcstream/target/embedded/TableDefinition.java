package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table as Doris would describe it. {@link CatalogJson} stores it.
 *
 * @param id names it in DuckDB, whose own names ignore case; never changes and is never used again
 * @param keySize how many of the first columns are the key
 * @param truncations how often it was emptied, by which a job notices that its rows are gone
 */
record TableDefinition(
        long id,
        TableName name,
        TargetTable.Model model,
        List<ColumnDefinition> columns,
        int keySize,
        int lastColumnId,
        String comment,
        Layout layout,
        Map<String, String> properties,
        Instant created,
        long truncations) {
    static final Column DELETE_SIGN = new Column(ResultSchema.DELETE_SIGN, DataType.TINYINT, false);

    String physicalName() {
        return "t" + id;
    }

    /** For DuckDB's CREATE TABLE. */
    String physicalColumns() {
        return columns.stream()
                .map(column -> column.physicalName() + " " + DuckSql.type(column.type()))
                .collect(joining(", "));
    }

    List<ColumnDefinition> key() {
        return columns.subList(0, keySize);
    }

    boolean isKey(ColumnDefinition column) {
        return key().stream().anyMatch(key -> key.id() == column.id());
    }

    /** Whether the column is part of what makes a row unique. */
    boolean identifiesBy(ColumnDefinition column) {
        return model.keyed() && isKey(column);
    }

    Optional<ColumnDefinition> find(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(columnName))
                .findFirst();
    }

    Optional<ColumnDefinition> find(int columnId) {
        return columns.stream().filter(column -> column.id() == columnId).findFirst();
    }

    ColumnDefinition column(int columnId) {
        return find(columnId).orElseThrow();
    }

    ColumnDefinition column(String columnName) {
        return find(columnName)
                .orElseThrow(() -> new CdcException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Unknown column '%s' in table %s.".formatted(columnName, name),
                        "Its columns are %s."
                                .formatted(columns.stream()
                                        .map(ColumnDefinition::name)
                                        .collect(joining(", ")))));
    }

    List<Column> visibleColumns() {
        return columns.stream().map(ColumnDefinition::toColumn).toList();
    }

    List<Column> hiddenColumns() {
        return model.keyed() ? List.of(DELETE_SIGN) : List.of();
    }

    /** A DuckDB select list that gives the columns their declared names. Deleted rows are gone, so the sign is 0. */
    String selectList() {
        return Stream.concat(
                        columns.stream()
                                .map(column -> column.physicalName() + " AS " + DuckSql.identifier(column.name())),
                        hiddenColumns().stream()
                                .map(column -> "CAST(0 AS TINYINT) AS " + DuckSql.identifier(column.name())))
                .collect(joining(", "));
    }

    TargetTable toTargetTable() {
        return new TargetTable(
                name,
                model,
                visibleColumns(),
                key().stream().map(ColumnDefinition::name).toList(),
                columns.stream()
                        .filter(column -> column.defaultValue() != null)
                        .map(ColumnDefinition::name)
                        .collect(Collectors.toUnmodifiableSet()));
    }

    /** A new table of this shape. */
    TableDefinition createdAs(long newId, TableName newName) {
        return new TableDefinition(
                newId, newName, model, columns, keySize, lastColumnId, comment, layout, properties, Instant.now(), 0);
    }

    /** As if it had only these columns, which begin with its key. */
    TableDefinition withColumns(List<ColumnDefinition> kept) {
        return new TableDefinition(
                id, name, model, kept, keySize, lastColumnId, comment, layout, properties, created, truncations);
    }

    TableDefinition truncated() {
        return new TableDefinition(
                id, name, model, columns, keySize, lastColumnId, comment, layout, properties, created, truncations + 1);
    }
}
