package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that the server logs every change in full, and lets this account read the log. */
final class BinlogChecks {
    private final MySqlServer server;
    private final String account;

    BinlogChecks(MySqlServer server, String account) {
        this.server = server;
        this.account = account;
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
        require(variables, "binlog_row_value_options", "", "JSON updates are logged in part", problems);
        require(variables, "log_bin_compress", "OFF", "events are in a form that cannot be read", problems);
        return problems;
    }

    List<Problem> run(List<TableId> tables, long serverId) {
        Map<String, String> variables = server.variables();
        List<Problem> problems = ofSettings(variables);
        if (Long.toString(serverId).equals(variables.get("server_id"))) {
            problems.add(new Problem(
                    "server_id %d is the source's own.".formatted(serverId),
                    "Choose another, or leave the parameter out."));
        }
        Optional<BinlogPoint> end = server.connections().call(connection -> {
            try {
                Optional<MySqlServer.LogStatus> status = server.logStatus(connection);
                status.ifPresent(found -> checkFilters(found, tables, problems));
                checkReplica(connection, variables, problems);
                return status.map(MySqlServer.LogStatus::end);
            } catch (SQLException e) {
                if (!MySqlErrors.isDenied(e)) {
                    throw e;
                }
                problems.add(missing("REPLICATION CLIENT", "find the end of the binlog"));
                return Optional.empty();
            }
        });
        checkCanAskForLog(end, problems);
        return problems;
    }

    /** Asking is the only sure test, since the privilege may come through a role. */
    private void checkCanAskForLog(Optional<BinlogPoint> end, List<Problem> problems) {
        BinlogPoint from = end.orElse(new BinlogPoint("", BinlogPoint.FIRST_OFFSET, null));
        try (BinlogConnection connection = new BinlogConnection(server.endpoint())) {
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

    private static void checkFilters(MySqlServer.LogStatus status, List<TableId> tables, List<Problem> problems) {
        tables.stream().map(TableId::namespace).distinct().forEach(database -> {
            boolean logged = status.onlyDatabases().isEmpty()
                    ? !List.of(status.ignoredDatabases().split(",")).contains(database)
                    : List.of(status.onlyDatabases().split(",")).contains(database);
            if (!logged) {
                problems.add(new Problem(
                        "binlog_do_db or binlog_ignore_db keeps the database %s out of the binlog.".formatted(database),
                        "Change the filter in the server's options and restart it."));
            }
        });
    }

    private void checkReplica(Connection connection, Map<String, String> variables, List<Problem> problems)
            throws SQLException {
        try {
            if ("OFF".equals(variables.getOrDefault("log_replica_updates", variables.get("log_slave_updates")))
                    && server.isReplica(connection)) {
                problems.add(
                        new Problem(
                                "The server is a replica with log_replica_updates=OFF, so replicated changes are not in its binlog.",
                                "Restart it with log_replica_updates=ON (log_slave_updates before 8.0.26), or read from its primary."));
            }
        } catch (SQLException e) {
            if (!MySqlErrors.isDenied(e)) {
                throw e;
            }
            // Only MariaDB gets here, where REPLICATION CLIENT does not cover the replica's status.
            problems.add(missing("SLAVE MONITOR", "tell whether the server is a replica, as log_slave_updates is OFF"));
        }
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
