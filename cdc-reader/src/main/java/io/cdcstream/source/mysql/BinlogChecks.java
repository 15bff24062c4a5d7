package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that the server logs every change in full, and lets this account read the log. */
final class BinlogChecks {
    private static final Problem SILENT_REPLICA = new Problem(
            "The server is a replica with log_replica_updates=OFF, so replicated changes are not in its binlog.",
            "Restart it with log_replica_updates=ON (log_slave_updates before 8.0.26), or read from its primary.");

    static final Problem SILENT_REPLICA_OF_A_JOB =
            new Problem(SILENT_REPLICA.cause(), SILENT_REPLICA.fix() + " " + Stops.COPY_AGAIN);

    private final MySqlServer server;
    private final String account;
    private final List<Problem> problems;
    private final List<Problem> warnings;

    BinlogChecks(MySqlServer server, String account, List<Problem> problems, List<Problem> warnings) {
        this.server = server;
        this.account = account;
        this.problems = problems;
        this.warnings = warnings;
    }

    /** For a job that resumes, since the server may have been restarted with other settings, or be another. */
    static void requireLogged(MySqlServer server, List<TableId> tables) {
        List<Problem> problems = ofSettings(server.variables());
        filtered(server, tables)
                .forEach(found -> problems.add(new Problem(found.cause(), found.fix() + " " + Stops.COPY_AGAIN)));
        if (isSilentReplica(server)) {
            problems.add(SILENT_REPLICA_OF_A_JOB);
        }
        if (!problems.isEmpty()) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, problems);
        }
    }

    /** A problem for each of the tables' databases that the binlog leaves out. */
    static List<Problem> filtered(MySqlServer server, List<TableId> tables) {
        return server.connections()
                .call(server::logStatus)
                .map(status -> filtered(status, tables))
                .orElse(List.of());
    }

    static boolean isSilentReplica(MySqlServer server) {
        return !logsReplicated(server.variables()) && server.connections().call(server::isReplica);
    }

    static List<Problem> ofSettings(Map<String, String> variables) {
        List<Problem> problems = new ArrayList<>();
        if (!"ON".equals(variables.get("log_bin"))) {
            problems.add(
                    new Problem(
                            "The binlog is off (log_bin=OFF), so changes are not logged.",
                            "Start the server with log_bin and a server_id. On RDS turn automated backups on; on Aurora set"
                                    + " binlog_format=ROW in the cluster's parameter group; on Cloud SQL enable point-in-time recovery."));
        }
        require(variables, "binlog_format", "ROW", "row changes are not logged", problems);
        require(variables, "binlog_row_image", "FULL", "logged rows lack columns", problems);
        return problems;
    }

    /** MariaDB 10.5 split the look at a replica's status off from REPLICATION CLIENT. */
    String grant() {
        String version = server.variables().getOrDefault("version", "");
        boolean split = version.contains("MariaDB") && !version.matches("(5|10\\.[0-4])\\..*");
        return "GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s;"
                .formatted(split ? ", SLAVE MONITOR" : "", account);
    }

    void run(List<TableId> tables, long serverId) {
        Map<String, String> variables = server.variables();
        problems.addAll(ofSettings(variables));
        if (Long.toString(serverId).equals(variables.get("server_id"))) {
            problems.add(new Problem(
                    "server_id %d is the source's own.".formatted(serverId),
                    "Choose another, or leave the parameter out."));
        }
        Optional<BinlogPoint> end = server.connections().call(connection -> {
            try {
                Optional<MySqlServer.LogStatus> status = server.logStatus(connection);
                status.ifPresent(found -> checkFilters(found, tables));
                if (!logsReplicated(variables) && server.isReplica(connection)) {
                    problems.add(SILENT_REPLICA);
                }
                return status.map(MySqlServer.LogStatus::end);
            } catch (SQLException e) {
                if (!MySqlErrors.isDenied(e)) {
                    throw e;
                }
                problems.add(missing("REPLICATION CLIENT", "find the end of the binlog"));
                return Optional.empty();
            }
        });
        checkCanAskForLog(end);
    }

    /** Asking is the only sure test, since the privilege may come through a role. */
    private void checkCanAskForLog(Optional<BinlogPoint> end) {
        BinlogPoint from = new BinlogPoint(end.map(BinlogPoint::file).orElse(""), BinlogPoint.FIRST_OFFSET, null);
        try (BinlogConnection connection = new BinlogConnection(server.endpoint(), Binlogs.TEMPORARY_FOLDER)) {
            connection.open(from, BinlogConnection.ONE_PASS);
            connection.next();
        } catch (IOException e) {
            if (MySqlErrors.isDenied(e)) {
                problems.add(missing("REPLICATION SLAVE", "read the binlog"));
            } else if (end.isPresent()) {
                throw MySqlErrors.ofBinlog(server.endpoint(), from, BinlogConnection.ONE_PASS, e);
            }
        }
    }

    /** The filters hold a statement against the session's database, and not against the table's. */
    private void checkFilters(MySqlServer.LogStatus status, List<TableId> tables) {
        List<Problem> filtered = filtered(status, tables);
        problems.addAll(filtered);
        if (filtered.isEmpty() && !(status.onlyDatabases() + status.ignoredDatabases()).isEmpty()) {
            warnings.add(
                    new Problem(
                            "The server has binlog_do_db or binlog_ignore_db, so TRUNCATE and other DDL on the table go unlogged if the session is in a database that is left out.",
                            "Remove the filter, or run such statements after USE of the table's database. VERIFY JOB tells whether the target differs."));
        }
    }

    private static List<Problem> filtered(MySqlServer.LogStatus status, List<TableId> tables) {
        return tables.stream()
                .map(TableId::namespace)
                .distinct()
                .filter(database -> status.onlyDatabases().isEmpty()
                        ? lists(status.ignoredDatabases(), database)
                        : !lists(status.onlyDatabases(), database))
                .map(database -> new Problem(
                        "binlog_do_db or binlog_ignore_db keeps the database %s out of the binlog.".formatted(database),
                        "Change the filter in the server's options and restart it."))
                .toList();
    }

    private static boolean lists(String databases, String database) {
        return Arrays.asList(databases.split(",")).contains(database);
    }

    private static boolean logsReplicated(Map<String, String> variables) {
        return !"OFF".equals(variables.getOrDefault("log_replica_updates", variables.get("log_slave_updates")));
    }

    private Problem missing(String privilege, String purpose) {
        return new Problem(
                "The account lacks %s, which it needs to %s.".formatted(privilege, purpose),
                "Run GRANT %s ON *.* TO %s; (on RDS, as the master user).".formatted(privilege, account));
    }

    private static void require(
            Map<String, String> variables, String name, String wanted, String harm, List<Problem> problems) {
        String value = variables.getOrDefault(name, wanted);
        if (!value.equals(wanted)) {
            problems.add(new Problem(
                    "The server has %s=%s, so %s.".formatted(name, value, harm),
                    "Run SET PERSIST %s = '%s'; (SET GLOBAL on MariaDB) and reconnect the writers. On RDS or Aurora set it in the parameter group, on Cloud SQL as a flag."
                            .formatted(name, wanted)));
        }
    }
}
