package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.Environment;
import io.cdcstream.target.embedded.dialect.Query;
import io.cdcstream.target.embedded.dialect.Table;
import io.cdcstream.tvf.InsertPlan;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one statement runs with, and what the names in it mean. */
record Scope(
        Catalog catalog,
        EngineConnection connection,
        SessionSettings settings,
        @Nullable String database,
        Map<String, Relation> relations)
        implements Environment {
    /** Doris's name for the catalog of its own tables. */
    static final String CATALOG_NAME = "internal";

    private record JobSettings(ZoneId timeZone) implements SessionSettings {
        @Override
        public String user() {
            return "root";
        }

        @Override
        public long connectionId() {
            return 0;
        }

        @Override
        public @Nullable String variable(String name) {
            return null;
        }
    }

    static Scope ofJob(Catalog catalog, EngineConnection connection, InsertPlan plan) {
        return new Scope(
                catalog,
                connection,
                new JobSettings(plan.input().zone()),
                plan.target().name().database(),
                Map.of());
    }

    /** For a statement of a job that names its database. */
    static Scope ofJob(Catalog catalog, EngineConnection connection) {
        return new Scope(catalog, connection, new JobSettings(ZoneOffset.UTC), null, Map.of());
    }

    Dialect dialect() {
        return new Dialect(this);
    }

    Scope with(String name, Relation relation) {
        return new Scope(catalog, connection, settings, database, Map.of(name, relation));
    }

    Result.Table select(String sql) {
        Query query = dialect().query(sql);
        return new Result.Table(query.columns(), connection.stream(query.textSql()), List.of());
    }

    @Override
    public Table table(@Nullable String qualifier, String name) {
        Relation relation = qualifier == null ? relations.get(name) : null;
        if (relation != null) {
            return tableOf(relation);
        }
        settings.checkMayReadTables();
        String owner = qualifier == null ? currentDatabase() : qualifier;
        if (InformationSchema.isNamed(owner)) {
            return tableOf(new InformationSchema(this).table(name));
        }
        TableDefinition table = catalog.table(new TableName(owner, name));
        String from = "(SELECT %s FROM %s)"
                .formatted(table.selectList(), catalog.overlays().rowsOf(table));
        return showsHiddenColumns()
                ? new Table(
                        from,
                        Stream.concat(table.visibleColumns().stream(), table.hiddenColumns().stream())
                                .toList(),
                        List.of())
                : new Table(from, table.visibleColumns(), table.hiddenColumns());
    }

    @Override
    public String user() {
        return settings.user();
    }

    @Override
    public long connectionId() {
        return settings.connectionId();
    }

    @Override
    public ZoneId zone() {
        return settings.timeZone();
    }

    @Override
    public @Nullable String variable(String name) {
        return settings.variable(name);
    }

    boolean showsHiddenColumns() {
        return String.valueOf(variable("show_hidden_columns")).matches("(?i)true|on|1");
    }

    String currentDatabase() {
        if (database == null) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "No database selected.",
                    "Run USE first, or write the table's name as database.table.");
        }
        return database;
    }

    /** Reads {@code [internal.]database}. */
    static String databaseName(TokenCursor tokens) {
        List<String> parts = dottedName(tokens, "a database name", 1);
        return parts.get(0);
    }

    /** Reads {@code [[internal.]database.]table}. */
    TableName tableName(TokenCursor tokens) {
        List<String> parts = dottedName(tokens, "a table name", 2);
        return parts.size() == 1
                ? new TableName(currentDatabase(), parts.get(0))
                : new TableName(parts.get(0), parts.get(1));
    }

    /** Reads the name of a table that the statement changes. */
    TableName writableName(TokenCursor tokens) {
        TableName name = tableName(tokens);
        InformationSchema.refuseChange(name.database());
        return name;
    }

    private static List<String> dottedName(TokenCursor tokens, String what, int partsWithoutCatalog) {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(tokens.name(what));
        } while (parts.size() <= partsWithoutCatalog && tokens.accept("."));
        if (parts.size() > partsWithoutCatalog && !parts.remove(0).equals(CATALOG_NAME)) {
            throw Refusals.unsupported("A catalog other than " + CATALOG_NAME, "Leave the catalog out.");
        }
        return parts;
    }

    private Table tableOf(Relation relation) {
        return new Table(
                Transfer.typed(connection.attach(relation), relation.columns(), dialect()),
                relation.columns(),
                List.of());
    }
}
