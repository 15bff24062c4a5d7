package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Keyless;
import io.cdcstream.source.jdbc.Connections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that a table can be read, and that the binlog tells all that happens to it. */
final class TableChecks {
    /** They lose or change rows without row events. */
    private static final Set<String> UNLOGGED_ENGINES = Set.of("BLACKHOLE", "MEMORY", "FEDERATED", "MRG_MYISAM");

    private static final Set<ColumnType.Kind> UNSORTABLE = Set.of(ColumnType.Kind.JSON, ColumnType.Kind.SPATIAL);

    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final String account;
    private final List<Problem> problems;
    private final List<Problem> warnings;
    private final List<TableSchema> keyless = new ArrayList<>();

    TableChecks(
            MySqlServer server, MySqlCatalog catalog, String account, List<Problem> problems, List<Problem> warnings) {
        this.server = server;
        this.catalog = catalog;
        this.account = account;
        this.problems = problems;
        this.warnings = warnings;
    }

    /** For a single table no more than it needs. A grant on the database also covers the tables that it gets later. */
    static List<String> grants(List<TableId> tables, String account) {
        return byDatabase(tables).stream()
                .map(same -> "GRANT SELECT ON %s TO %s;"
                        .formatted(
                                same.size() == 1
                                        ? MySqlServer.quote(same.get(0))
                                        : MySqlServer.quote(same.get(0).namespace()) + ".*",
                                account))
                .toList();
    }

    /** @param splitKey as in {@link io.cdcstream.source.ReadRequest} */
    void run(List<TableId> tables, boolean readsLog, @Nullable String splitKey) {
        Map<TableId, MySqlCatalog.Definition> definitions = catalog.definitions(tables);
        List<TableId> denied = new ArrayList<>();
        for (TableId table : tables) {
            MySqlCatalog.Definition definition = definitions.get(table);
            // Grants on single columns allow the SELECT, but not a look at the table's foreign keys.
            if (!mayRun("SELECT * FROM " + MySqlServer.quote(table) + " LIMIT 0")
                    || (readsLog && !mayRun(showCreate(table)))) {
                denied.add(table);
            } else if (definition == null) {
                problems.add(new Problem(MySqlCatalog.unknown(table).getMessage(), ""));
            } else {
                check(definition, readsLog);
            }
        }
        problems.addAll(Keyless.problems(
                keyless,
                splitKey,
                column -> !UNSORTABLE.contains(ColumnType.of(column).kind())));
        for (List<TableId> same : byDatabase(denied)) {
            String others = same.size() == 1 ? "" : " and %d more of its database".formatted(same.size() - 1);
            problems.add(new Problem(
                    "The account lacks SELECT on %s%s, or that table does not exist.".formatted(same.get(0), others),
                    "Run " + grants(same, account).get(0)));
        }
    }

    private static Collection<List<TableId>> byDatabase(List<TableId> tables) {
        return tables.stream()
                .collect(groupingBy(TableId::namespace, LinkedHashMap::new, toList()))
                .values();
    }

    private void check(MySqlCatalog.Definition definition, boolean readsLog) {
        TableId table = definition.table();
        TableSchema schema;
        try {
            String engine = definition.info().engine();
            if (engine == null || (readsLog && UNLOGGED_ENGINES.contains(engine.toUpperCase(Locale.ROOT)))) {
                problems.add(new Problem(
                        "%s is a %s, whose changes the binlog does not show."
                                .formatted(table, engine == null ? "view" : engine + " table"),
                        "Read from an InnoDB table."));
                return;
            }
            schema = catalog.schema(definition);
        } catch (CdcException e) {
            if (e.code().isTransient()) {
                throw e;
            }
            problems.add(new Problem(e.getMessage(), ""));
            return;
        }
        if (schema.key().isEmpty()) {
            keyless.add(schema);
        }
        warnings.addAll(ValueWarnings.ofKey(schema, server.endpoint().zone()));
        if (readsLog) {
            checkDefinition(table);
            warnings.addAll(ValueWarnings.ofLabels(schema));
        }
    }

    private boolean mayRun(String query) {
        return server.connections().call(connection -> {
            try {
                Connections.query(connection, query, row -> true);
                return true;
            } catch (SQLException e) {
                // Any other failure is told better by describing the table.
                return !MySqlErrors.isDenied(e);
            }
        });
    }

    /** MariaDB's {@code information_schema} hides foreign keys from an account that may only SELECT. */
    private void checkDefinition(TableId table) {
        String definition = server.connections()
                .query(showCreate(table), row -> row.getString(2))
                .get(0);
        LoggedStatement create = LoggedStatement.ofDefinition(table.namespace(), definition, "");
        warnings.addAll(Cascades.declaredIn(create, table, server));
        Words words = new Words(create);
        while (!words.atEnd() && !(words.accept("WITH") && words.accept("SYSTEM"))) {
            words.skipTerm();
        }
        if (!words.atEnd()) {
            problems.add(new Problem(
                    "%s is system-versioned, so the binlog shows its history as rows and its deletes as updates."
                            .formatted(table),
                    "Read from a table without system versioning."));
        }
    }

    private static String showCreate(TableId table) {
        return "SHOW CREATE TABLE " + MySqlServer.quote(table);
    }
}
