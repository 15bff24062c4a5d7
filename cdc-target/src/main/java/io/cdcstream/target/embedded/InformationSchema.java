package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.ListRelation.row;
import static io.cdcstream.target.embedded.Scope.CATALOG_NAME;
import static io.cdcstream.target.embedded.TableFacts.CHARACTER_SET;
import static io.cdcstream.target.embedded.TableFacts.COLLATION;
import static io.cdcstream.target.embedded.TableFacts.PRIMARY;

import io.cdcstream.data.DataType;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.TableName;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of information_schema, made from the catalog for each query. */
final class InformationSchema {
    static final String NAME = "information_schema";

    private static final int COLLATION_ID = 309;

    private final Scope scope;

    InformationSchema(Scope scope) {
        this.scope = scope;
    }

    static boolean isNamed(String database) {
        return NAME.equalsIgnoreCase(database);
    }

    static void refuseChange(String database) {
        if (isNamed(database)) {
            throw Refusals.invalid(NAME + " is read-only.", "Use a database of your own.");
        }
    }

    static String tableType(TableDefinition table) {
        return isNamed(table.name().database()) ? "SYSTEM VIEW" : "BASE TABLE";
    }

    Stream<String> databases() {
        return Stream.concat(Stream.of(NAME), scope.catalog().databases().stream())
                .sorted();
    }

    Stream<TableDefinition> tablesIn(String database) {
        return isNamed(database)
                ? Stream.of(SystemView.values()).map(SystemView::definition)
                : scope.catalog().tables(database).stream();
    }

    Relation table(String name) {
        SystemView view = SystemView.named(name);
        return new ListRelation(view.columns(), rows(view).toList());
    }

    private Stream<List<@Nullable Object>> rows(SystemView view) {
        Stream<TableDefinition> tables = databases().flatMap(this::tablesIn);
        return switch (view) {
            case SCHEMATA -> databases().map(name -> row(CATALOG_NAME, name, CHARACTER_SET, COLLATION, null, "NO"));
            case TABLES -> tables.map(this::tableRow);
            case COLUMNS -> tables.flatMap(table -> table.columns().stream().map(column -> columnRow(table, column)));
            case STATISTICS ->
                tables.flatMap(table -> TableFacts.indexParts(table).map(part -> indexRow(table.name(), part)));
            case KEY_COLUMN_USAGE ->
                tables.flatMap(table -> TableFacts.indexParts(table)
                        .filter(part -> part.nonUnique() == 0)
                        .map(part -> keyRow(table.name(), part)));
            case TABLE_CONSTRAINTS ->
                tables.filter(table -> table.model().keyed())
                        .map(TableDefinition::name)
                        .map(name -> row(
                                CATALOG_NAME,
                                name.database(),
                                PRIMARY,
                                name.database(),
                                name.name(),
                                "PRIMARY KEY",
                                "YES"));
            case CHARACTER_SETS -> Stream.of(row(CHARACTER_SET, COLLATION, "UTF-8 Unicode", 4));
            case COLLATIONS -> Stream.of(row(COLLATION, CHARACTER_SET, COLLATION_ID, "Yes", "Yes", 1));
            case ENGINES ->
                Stream.of(row(TableFacts.ENGINE, "DEFAULT", "Doris's table models on DuckDB", "NO", "NO", "NO"));
            default -> Stream.empty();
        };
    }

    private List<@Nullable Object> tableRow(TableDefinition table) {
        boolean stored = !isNamed(table.name().database());
        return row(
                CATALOG_NAME,
                table.name().database(),
                table.name().name(),
                tableType(table),
                stored ? TableFacts.ENGINE : null,
                null,
                null,
                stored ? TableFacts.rowCount(scope, table) : null,
                null,
                null,
                null,
                null,
                null,
                null,
                stored ? TableFacts.created(scope, table) : null,
                null,
                null,
                COLLATION,
                null,
                "",
                table.comment());
    }

    private static List<@Nullable Object> columnRow(TableDefinition table, ColumnDefinition column) {
        DataType type = column.type();
        Integer length = length(type);
        Integer digits = digits(type);
        return row(
                CATALOG_NAME,
                table.name().database(),
                table.name().name(),
                column.name(),
                table.columns().indexOf(column) + 1,
                column.defaultText(),
                TableFacts.yesOrNo(column.nullable()),
                mysqlType(type),
                length,
                length,
                digits,
                digits == null || type.storage() == DataType.Storage.DOUBLE ? null : type.scale(),
                type.kind() == DataType.Kind.DATETIME ? type.scale() : null,
                TypeChanges.isText(type) ? CHARACTER_SET : null,
                TableFacts.collation(column),
                type.kind() == DataType.Kind.BOOLEAN ? "tinyint(1)" : column.typeName(),
                TableFacts.keyKind(table, column),
                "",
                "",
                column.comment(),
                "",
                null);
    }

    private static List<@Nullable Object> indexRow(TableName table, TableFacts.IndexPart part) {
        return row(
                CATALOG_NAME,
                table.database(),
                table.name(),
                part.nonUnique(),
                table.database(),
                part.index().name(),
                part.position(),
                part.column().name(),
                "A",
                null,
                null,
                null,
                part.nullable(),
                part.index().method(),
                "",
                part.index().comment(),
                "YES",
                null);
    }

    private static List<@Nullable Object> keyRow(TableName table, TableFacts.IndexPart part) {
        return row(
                CATALOG_NAME,
                table.database(),
                PRIMARY,
                CATALOG_NAME,
                table.database(),
                table.name(),
                part.column().name(),
                part.position(),
                null,
                null,
                null,
                null);
    }

    /** The nearest type that a MySQL driver knows. */
    private static String mysqlType(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "tinyint";
            case LARGEINT -> "decimal";
            case STRING, ARRAY -> "text";
            default -> type.kind().name().toLowerCase(Locale.ROOT);
        };
    }

    private static @Nullable Integer length(DataType type) {
        return switch (type.kind()) {
            case CHAR, VARCHAR -> type.precision();
            case STRING, ARRAY -> Integer.MAX_VALUE;
            default -> null;
        };
    }

    private static @Nullable Integer digits(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT -> 3;
            case SMALLINT -> 5;
            case FLOAT -> 7;
            case INT -> 10;
            case DOUBLE -> 15;
            case BIGINT -> 19;
            case LARGEINT -> 39;
            case DECIMAL -> type.precision();
            default -> null;
        };
    }
}
