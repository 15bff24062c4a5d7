package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Checks a request: the server here, its tables in {@link TableChecks} and its log objects in {@link LogObjectChecks}. */
final class Checks {
    private static final int OLDEST_VERSION = 14;
    private static final String TOO_MANY_CONNECTIONS = "53300";

    private static final String SERVER = """
            SELECT current_setting('wal_level'), pg_is_in_recovery(),
                current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots),
                current_setting('max_slot_wal_keep_size')""";

    private record Server(String walLevel, boolean standby, int freeSlots, String walLimit) {}

    private final SourceConfig.Postgres config;
    private final Connector connector;
    private final ReadRequest request;
    private final Connection connection;
    private final String role;
    private final Findings findings =
            new Findings(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    Checks(SourceConfig.Postgres config, Connector connector, ReadRequest request, Connection connection) {
        this.config = config;
        this.connector = connector;
        this.request = request;
        this.connection = connection;
        this.role = Sql.name(config.endpoint().user());
    }

    Findings run() throws SQLException {
        int version = Catalog.version(connection);
        if (version < OLDEST_VERSION) {
            problem(
                    "The server is PostgreSQL %d.".formatted(version),
                    "Upgrade it to version %d or later.".formatted(OLDEST_VERSION));
            return findings;
        }
        findings.grants().add("GRANT CONNECT ON DATABASE %s TO %s".formatted(Sql.name(config.database()), role));
        Server server = Connections.query(
                        connection,
                        SERVER,
                        row -> new Server(row.getString(1), row.getBoolean(2), row.getInt(3), row.getString(4)))
                .get(0);
        if (request.offset().readsLog()) {
            checkServer(server);
            checkReplicationLogin();
        }
        List<Description> tables = new TableChecks(config, request, connection, findings).run();
        if (request.adHoc()) {
            // A job's INSERT is refused if it needs such a column.
            tables.forEach(table -> table.schema()
                    .leftOut()
                    .values()
                    .forEach(reason -> findings.warnings().add(new Problem(reason, ""))));
        }
        if (request.offset().readsLog()) {
            new LogObjectChecks(config, request, connection, findings).run(tables, server.standby());
        }
        describeSteps(server);
        return result();
    }

    /** The server and the slot are those of a job that runs, so only the tables are in question. */
    Findings runForJoining() throws SQLException {
        new LogObjectChecks(config, request, connection, findings)
                .runForJoining(new TableChecks(config, request, connection, findings).run());
        return result();
    }

    private Findings result() {
        return new Findings(
                List.copyOf(findings.problems()),
                List.copyOf(findings.warnings()),
                findings.grants().stream().distinct().toList(),
                List.copyOf(findings.steps()));
    }

    private void checkServer(Server server) {
        if (!server.walLevel().equals("logical")) {
            problem(
                    "The server has wal_level=%s, so its log does not hold row changes.".formatted(server.walLevel()),
                    "Run ALTER SYSTEM SET wal_level = logical and restart the server. On RDS and Aurora set"
                            + " rds.logical_replication=1 in the parameter group and reboot; on Cloud SQL turn on the"
                            + " flag cloudsql.logical_decoding.");
        }
        if (server.standby()) {
            problem(
                    "The server is a standby.",
                    "Point jdbc_url at the primary. Only offset 'snapshot' can be read from a standby.");
        }
        if (server.freeSlots() <= 0 && !request.again() && (config.slot().ours() || request.adHoc())) {
            problem(
                    "The server has no free replication slot.",
                    "Drop one that pg_replication_slots shows as unused. Or: " + Advice.raise("max_replication_slots"));
        }
    }

    /** Trying is the one test that also holds on managed services, where a role membership stands for the attribute. */
    private void checkReplicationLogin() throws SQLException {
        findings.grants()
                .add(
                        Sql.firstRow(connection, "SELECT 1 FROM pg_roles WHERE rolname = 'rds_replication'")
                                        .isEmpty()
                                ? "ALTER ROLE " + role + " REPLICATION"
                                : "GRANT rds_replication TO " + role);
        try (Connection replication = connector.openReplication()) {
            Catalog.identity(replication);
        } catch (CdcException e) {
            String cause = e.getCause() instanceof SQLException origin ? Connector.words(origin) : e.getMessage();
            if (Connector.hasState(e.getCause(), TOO_MANY_CONNECTIONS)) {
                if (!request.again()) {
                    problem("The server has no free WAL sender: " + cause, Advice.raise("max_wal_senders"));
                }
            } else if (Connector.hasState(e.getCause(), Connector.NO_PRIVILEGE)) {
                problem(
                        "The role %s lacks REPLICATION.".formatted(role),
                        "Run ALTER ROLE %1$s REPLICATION, also on Cloud SQL; on RDS and Aurora, GRANT rds_replication TO %1$s."
                                .formatted(role));
            } else {
                noReplication(cause);
            }
        } catch (SQLException e) {
            noReplication(Connector.words(e));
        }
    }

    private void noReplication(String cause) {
        problem(
                "The server refuses a replication connection: " + cause,
                "Connect to PostgreSQL itself rather than a connection pooler, as a role with REPLICATION.");
    }

    private void describeSteps(Server server) {
        String tables = Advice.some(request.tables());
        String slot = config.slot().name();
        String publication = config.publication().name();
        List<String> steps = findings.steps();
        if (request.offset().readsLog()) {
            steps.add(
                    config.publication().ours()
                            ? "Create publication %s for %s, and drop it with the job.".formatted(publication, tables)
                            : "Use publication %s, and never change or drop it.".formatted(publication));
            steps.add(
                    config.slot().ours()
                            ? "Create replication slot %s with pgoutput, and drop it with the job.".formatted(slot)
                            : "Advance replication slot %s, and never drop it.".formatted(slot));
        }
        if (request.offset().copiesTables()) {
            steps.add("Copy %s in splits with COPY, each in a short read-only transaction.".formatted(tables));
        }
        if (request.offset().readsLog()) {
            steps.add("Follow the write-ahead log over one replication connection.");
            steps.add(
                    server.walLimit().equals("-1")
                            ? "While the job is paused its slot holds WAL back without limit, unless max_slot_wal_keep_size is set."
                            : "While the job is paused its slot holds back up to %s of WAL (max_slot_wal_keep_size), and is lost beyond that."
                                    .formatted(server.walLimit()));
        }
    }

    private void problem(String cause, String fix) {
        findings.problems().add(new Problem(cause, fix));
    }
}
