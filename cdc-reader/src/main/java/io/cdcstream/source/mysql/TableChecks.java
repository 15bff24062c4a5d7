package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.jdbc.Connections;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Checks that a table can be read, and that the binlog tells all that happens to it. */
final class TableChecks {
    /** They lose or change rows without row events. */
    private static final Set<String> UNLOGGED_ENGINES = Set.of("BLACKHOLE", "MEMORY", "FEDERATED", "MRG_MYISAM");

    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final String account;
    private final List<Problem> problems;
    private final List<Problem> warnings;

    TableChecks(
            MySqlServer server, MySqlCatalog catalog, String account, List<Problem> problems, List<Problem> warnings) {
        this.server = server;
        this.catalog = catalog;
        this.account = account;
        this.problems = problems;
        this.warnings = warnings;
    }

    void run(TableId table, boolean readsLog) {
        // Grants on single columns allow the SELECT, but not a look at the table's foreign keys.
        if (!mayRun("SELECT * FROM " + MySqlServer.quote(table) + " LIMIT 0")
                || (readsLog && !mayRun(showCreate(table)))) {
            problems.add(new Problem(
                    "The account lacks SELECT on %s, or that table does not exist.".formatted(table),
                    "Run GRANT SELECT ON %s TO %s;".formatted(MySqlServer.quote(table), account)));
            return;
        }
        TableSchema schema;
        try {
            String engine = catalog.info(table).engine();
            if (engine == null || (readsLog && UNLOGGED_ENGINES.contains(engine.toUpperCase(Locale.ROOT)))) {
                problems.add(new Problem(
                        "%s is a %s, whose changes the binlog does not show."
                                .formatted(table, engine == null ? "view" : engine + " table"),
                        "Read from an InnoDB table."));
                return;
            }
            schema = catalog.describe(table);
        } catch (CdcException e) {
            if (e.code().isTransient()) {
                throw e;
            }
            problems.add(new Problem(e.getMessage(), ""));
            return;
        }
        if (schema.key().isEmpty()) {
            problems.add(new Problem(
                    "The following tables do not have primary key defined: %s.".formatted(table),
                    "Add one with ALTER TABLE %s ADD PRIMARY KEY (...);".formatted(MySqlServer.quote(table))));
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
        warnings.addAll(
                Cascades.declaredIn(new LoggedStatement(table.namespace(), definition, 0, false), table, server));
        Words words = new Words(new LoggedStatement(table.namespace(), definition, 0, false));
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
