package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.ListRelation.row;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW and DESC. A listing is a relation, so that its LIKE and WHERE are those of any query. */
final class ShowStatements {
    private static final String LISTING = "listing";

    private final Scope scope;
    private final TokenCursor tokens;

    ShowStatements(Scope scope, TokenCursor tokens) {
        this.scope = scope;
        this.tokens = tokens;
    }

    Result.Table run() {
        if (!tokens.next().is("SHOW")) {
            return describe();
        }
        boolean full = tokens.accept("FULL");
        if (acceptAny("DATABASES", "SCHEMAS")) {
            return listing("Database", new InformationSchema(scope).databases().map(name -> row(name)));
        }
        if (tokens.accept("TABLES")) {
            return tables(full);
        }
        if (acceptAny("COLUMNS", "FIELDS")) {
            return columns(tableAfterFrom(), full);
        }
        if (acceptAny("INDEX", "INDEXES", "KEY", "KEYS")) {
            return indexes(tableAfterFrom());
        }
        if (tokens.accept("TABLE", "STATUS")) {
            return status();
        }
        if (tokens.accept("CREATE", "TABLE")) {
            TableDefinition table = definition(scope.tableName(tokens));
            return fixed("Table", table.name().name(), "Create Table", CreateTableText.of(table));
        }
        if (tokens.accept("CREATE", "DATABASE") || tokens.accept("CREATE", "SCHEMA")) {
            String name = existing(Scope.databaseName(tokens));
            return fixed("Database", name, "Create Database", "CREATE DATABASE " + Quoting.name(name));
        }
        throw Refusals.unsupported("SHOW " + Clauses.leadingWords(tokens), "docs/tables.md lists what can be shown.");
    }

    private Result.Table describe() {
        if (EmbeddedSession.isQuery(tokens)) {
            throw Refusals.unsupported("DESC of a query", "Run it with LIMIT 0 to see its columns.");
        }
        TableDefinition table = definition(scope.tableName(tokens));
        tokens.expectEnd();
        String valueExtra = table.model() == TargetTable.Model.MERGE_ON_READ ? "REPLACE" : "NONE";
        return listing(
                "Field, Type, Null, Key, Default, Extra",
                shownColumns(table)
                        .map(column -> row(
                                column.name(),
                                column.typeName(),
                                column.nullable() ? "Yes" : "No",
                                Boolean.toString(table.isKey(column)),
                                column.defaultText(),
                                table.isKey(column) ? "" : valueExtra)));
    }

    private Result.Table tables(boolean full) {
        String database = databaseAfterFrom();
        List<Column> columns = new ArrayList<>(ListRelation.columns("Name, Table_type"));
        columns.set(0, new Column("Tables_in_" + database, columns.get(0).type(), false));
        InformationSchema schema = new InformationSchema(scope);
        return listing(
                columns.subList(0, full ? 2 : 1),
                schema.tablesIn(database).map(table -> row(table.name().name(), InformationSchema.tableType(table))));
    }

    private Result.Table columns(TableDefinition table, boolean full) {
        Stream<List<@Nullable Object>> rows = shownColumns(table).map(column -> {
            String nullable = TableFacts.yesOrNo(column.nullable());
            String key = TableFacts.keyKind(table, column);
            return full
                    ? row(
                            column.name(),
                            column.typeName(),
                            TableFacts.collation(column),
                            nullable,
                            key,
                            column.defaultText(),
                            "",
                            "",
                            column.comment())
                    : row(column.name(), column.typeName(), nullable, key, column.defaultText(), "");
        });
        return listing(
                full
                        ? "Field, Type, Collation, Null, Key, Default, Extra, Privileges, Comment"
                        : "Field, Type, Null, Key, Default, Extra",
                rows);
    }

    private Result.Table indexes(TableDefinition table) {
        return listing(
                "Table, Non_unique INT, Key_name, Seq_in_index INT, Column_name, Collation, Cardinality BIGINT,"
                        + " Sub_part BIGINT, Packed, Null, Index_type, Comment, Properties",
                TableFacts.indexParts(table)
                        .map(part -> row(
                                table.name().name(),
                                part.nonUnique(),
                                part.index().name(),
                                part.position(),
                                part.column().name(),
                                "A",
                                null,
                                null,
                                null,
                                part.nullable(),
                                part.index().method(),
                                part.index().comment(),
                                CreateTableText.properties(part.index().properties(), ", "))));
    }

    private Result.Table status() {
        return listing(
                "Name, Engine, Version BIGINT, Row_format, Rows BIGINT, Avg_row_length BIGINT, Data_length BIGINT,"
                        + " Max_data_length BIGINT, Index_length BIGINT, Data_free BIGINT, Auto_increment BIGINT,"
                        + " Create_time DATETIME, Update_time DATETIME, Check_time DATETIME, Collation,"
                        + " Checksum BIGINT, Create_options, Comment",
                scope.catalog().tables(databaseAfterFrom()).stream()
                        .map(table -> row(
                                table.name().name(),
                                TableFacts.ENGINE,
                                null,
                                null,
                                TableFacts.rowCount(scope, table),
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                TableFacts.created(scope, table),
                                null,
                                null,
                                TableFacts.COLLATION,
                                null,
                                null,
                                table.comment())));
    }

    private Stream<ColumnDefinition> shownColumns(TableDefinition table) {
        Stream<ColumnDefinition> hidden = table.hiddenColumns().stream()
                .filter(column -> scope.showsHiddenColumns())
                .map(column -> new ColumnDefinition(
                        0, column.name(), column.type(), false, new ColumnDefinition.Default("0", false), false, ""));
        return Stream.concat(table.columns().stream(), hidden);
    }

    private Result.Table listing(String columns, Stream<List<@Nullable Object>> rows) {
        return listing(ListRelation.columns(columns), rows);
    }

    /** Reads the LIKE, which is about the first column, or the WHERE. */
    private Result.Table listing(List<Column> columns, Stream<List<@Nullable Object>> rows) {
        String filter = "";
        if (tokens.accept("LIKE")) {
            String first = Quoting.name(columns.get(0).name());
            String pattern = Quoting.string(tokens.string("a pattern in quotes"));
            // Unlike the names of databases and tables, those of columns ignore case.
            filter = columns.get(0).name().equals("Field")
                    ? " WHERE lower(%s) LIKE lower(%s)".formatted(first, pattern)
                    : " WHERE %s LIKE %s".formatted(first, pattern);
        } else if (tokens.accept("WHERE")) {
            filter = " WHERE " + Clauses.expression(tokens);
        }
        tokens.expectEnd();
        return scope.with(LISTING, new ListRelation(columns, rows.toList()))
                .select("SELECT * FROM " + LISTING + filter);
    }

    private Result.Table fixed(String nameColumn, String name, String textColumn, String text) {
        tokens.expectEnd();
        return Result.Table.of(
                List.of(
                        new Column(nameColumn, DataType.varchar(64), false),
                        new Column(textColumn, DataType.STRING, false)),
                List.of(List.of(name, text)));
    }

    private String databaseAfterFrom() {
        return existing(acceptAny("FROM", "IN") ? Scope.databaseName(tokens) : scope.currentDatabase());
    }

    /** Reads {@code FROM table [FROM database]}. */
    private TableDefinition tableAfterFrom() {
        if (!acceptAny("FROM", "IN")) {
            throw tokens.unexpected("FROM");
        }
        if (tokens.peek(1).is("FROM") || tokens.peek(1).is("IN")) {
            String table = tokens.name("a table name");
            return definition(new TableName(databaseAfterFrom(), table));
        }
        return definition(scope.tableName(tokens));
    }

    private TableDefinition definition(TableName name) {
        return InformationSchema.isNamed(name.database())
                ? SystemView.named(name.name()).definition()
                : scope.catalog().table(name);
    }

    private String existing(String database) {
        if (InformationSchema.isNamed(database)) {
            return InformationSchema.NAME;
        }
        scope.catalog().requireDatabase(database);
        return database;
    }

    private boolean acceptAny(String... keywords) {
        return Stream.of(keywords).anyMatch(tokens::accept);
    }
}
