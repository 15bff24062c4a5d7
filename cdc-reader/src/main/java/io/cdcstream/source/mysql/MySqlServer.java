package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** JDBC access to the server, and what it says about itself. */
final class MySqlServer implements AutoCloseable {
    /** MariaDB has no UUID, and passes over comments for MySQL 5.7 and later. */
    static final String IDENTITY = "SELECT COALESCE(/*!50700 @@server_uuid, */ CONCAT('server_id ', @@server_id))";

    private static final int SYNTAX_ERROR = 1064;

    private final Endpoint endpoint;
    private final Connections connections;
    private final Charsets charsets;
    private final Set<String> unknownStatements = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable String> identity = new AtomicReference<>();

    /** The binlog's end and its filters. */
    record LogStatus(BinlogPoint end, String onlyDatabases, String ignoredDatabases) {}

    record LogFile(String name, long size) {}

    MySqlServer(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.connections = new Connections(this::connect, failure -> MySqlErrors.ofJdbc(endpoint, failure));
        this.charsets = new Charsets(connections);
    }

    static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    static String quote(TableId table) {
        return quote(table.namespace()) + "." + quote(table.name());
    }

    Endpoint endpoint() {
        return endpoint;
    }

    Connections connections() {
        return connections;
    }

    Charsets charsets() {
        return charsets;
    }

    Conventions conventions() {
        return new Conventions(
                charsets,
                endpoint.zone(),
                () -> connections
                        .query("SELECT CAST(JSON_EXTRACT('[1.0]', '$[0]') AS CHAR)", row -> row.getString(1))
                        .contains("1.0"));
    }

    /** The global variables that concern us. Those that this server lacks are missing. */
    Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>();
        connections
                .query("""
                        SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'binlog_format', 'binlog_row_image',
                          'innodb_native_foreign_keys', 'log_slave_updates', 'log_replica_updates',
                          'gtid_mode', 'server_id', 'version', 'binlog_group_commit_sync_delay')
                        """, row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(variable -> variables.put(variable.getKey(), variable.getValue()));
        return variables;
    }

    /** The server that the first connection reached. */
    String identity() {
        String known = identity.get();
        return known != null ? known : connections.call(MySqlServer::identity);
    }

    /** Splits of one server and the log of another do not fit together, so after a failover all starts afresh. */
    void requireSame(String reached) {
        String first = identity.compareAndExchange(null, reached);
        if (first != null && !first.equals(reached)) {
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "%s led to the server %s and now leads to %s.".formatted(endpoint.address(), first, reached),
                    "That is expected once after a failover. An address that spreads connections over several servers cannot be used.");
        }
    }

    boolean usesGtids() {
        return "ON".equals(variables().get("gtid_mode"));
    }

    GtidSet gtids(String variable) {
        return GtidSet.parse(connections
                .query("SELECT @@GLOBAL." + variable, row -> row.getString(1))
                .get(0));
    }

    /** Empty if the binlog is off. */
    Optional<LogStatus> logStatus(Connection connection) throws SQLException {
        Connections.RowReader<LogStatus> reader = row -> new LogStatus(
                new BinlogPoint(row.getString(1), row.getLong(2), null), row.getString(3), row.getString(4));
        return show(connection, "SHOW BINARY LOG STATUS", "SHOW MASTER STATUS", reader);
    }

    boolean isReplica(Connection connection) throws SQLException {
        try {
            return show(connection, "SHOW REPLICA STATUS", "SHOW SLAVE STATUS", row -> true)
                    .isPresent();
        } catch (SQLException e) {
            if (!MySqlErrors.isDenied(e)) {
                throw e;
            }
            // MariaDB wants a privilege of its own for that. Anyone may ask whether replication is running now.
            return Connections.query(connection, "SHOW GLOBAL STATUS LIKE 'Slave_running'", row -> row.getString(2))
                    .contains("ON");
        }
    }

    /** Whether it is a replica that is applying its primary's transactions now. */
    boolean isReplicating(Connection connection) throws SQLException {
        // The name changed with the statement's, and the place stayed.
        int sqlThreadRunning = 12;
        return show(connection, "SHOW REPLICA STATUS", "SHOW SLAVE STATUS", row -> row.getString(sqlThreadRunning))
                .filter("Yes"::equals)
                .isPresent();
    }

    BinlogPoint logEnd() {
        return connections
                .call(this::logStatus)
                .orElseThrow(
                        () -> CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, BinlogChecks.ofSettings(variables())))
                .end()
                .on(identity());
    }

    List<LogFile> logFiles() {
        return connections.query("SHOW BINARY LOGS", row -> new LogFile(row.getString(1), row.getLong(2)));
    }

    /** A connection outside the pool, which the caller closes. */
    Connection connect() throws SQLException {
        Connection connection = new JdbcLogin(endpoint).connect();
        try {
            requireSame(identity(connection));
            return connection;
        } catch (SQLException | CdcException e) {
            Connections.abort(connection);
            throw e;
        }
    }

    @Override
    public void close() {
        connections.close();
    }

    private static String identity(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(IDENTITY)) {
            row.next();
            return row.getString(1);
        }
    }

    /** The first row of a statement that MySQL has renamed. */
    private <T> Optional<T> show(Connection connection, String current, String former, Connections.RowReader<T> reader)
            throws SQLException {
        String sql = unknownStatements.contains(current) ? former : current;
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            return row.next() ? Optional.of(reader.read(row)) : Optional.empty();
        } catch (SQLException e) {
            if (e.getErrorCode() != SYNTAX_ERROR || sql.equals(former)) {
                throw e;
            }
            unknownStatements.add(current);
            return show(connection, current, former, reader);
        }
    }
}
