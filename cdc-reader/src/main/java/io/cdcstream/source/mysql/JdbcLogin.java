package io.cdcstream.source.mysql;

import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Tls;
import io.cdcstream.source.TrustStoreFile;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;

/** Opens JDBC connections whose driver options and session are as reading needs them. */
final class JdbcLogin {
    /** What reading depends on, whatever the URL says. */
    private static final Map<String, String> FIXED_OPTIONS = Map.of(
            "useServerPrepStmts", "true",
            "useCursorFetch", "false",
            "characterEncoding", "UTF-8",
            "characterSetResults", "UTF-8",
            "tinyInt1isBit", "false",
            "autoReconnect", "false",
            "maxRows", "-1",
            "allowLoadLocalInfile", "false",
            "maxAllowedPacket", Integer.toString(1 << 30));

    private static final Map<String, String> DEFAULT_OPTIONS = Map.of(
            "connectTimeout", "10000",
            // MySQL 8's default login needs it without TLS, and the binlog connection does the same.
            "allowPublicKeyRetrieval", "true");

    private static final String SESSION = """
            SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_select_limit = 18446744073709551615,
              sql_big_selects = 1, autocommit = 1, character_set_results = utf8mb4
              /*!80030 , show_gipk_in_create_table_and_information_schema = 1 */
            """;
    private static final int DEFAULT_SILENCE_MILLIS = 60_000;
    /** The binlog's heartbeats come a second apart. */
    private static final int SHORTEST_SILENCE_MILLIS = 2_000;

    private final Endpoint endpoint;

    JdbcLogin(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** How long the server may say nothing before a connection counts as lost. There is no "for ever". */
    static int silenceMillis(Endpoint endpoint) {
        String millis = endpoint.options().getOrDefault("socketTimeout", "");
        return millis.matches("[1-9][0-9]{0,8}")
                ? Math.max(SHORTEST_SILENCE_MILLIS, Integer.parseInt(millis))
                : DEFAULT_SILENCE_MILLIS;
    }

    Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(DEFAULT_OPTIONS);
        properties.putAll(endpoint.options());
        properties.putAll(FIXED_OPTIONS);
        properties.setProperty("socketTimeout", Integer.toString(silenceMillis(endpoint)));
        properties.setProperty("user", endpoint.user());
        properties.setProperty("password", endpoint.password().reveal());
        Connection connection = connectWithTls(properties);
        try (Statement statement = connection.createStatement()) {
            statement.execute(SESSION);
            // Each split then sees what was committed when it began, and never what may be rolled back.
            statement.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            return connection;
        } catch (SQLException e) {
            Connections.abort(connection);
            throw e;
        }
    }

    private Connection connectWithTls(Properties properties) throws SQLException {
        Tls.Mode mode = endpoint.tls().mode();
        properties.setProperty(
                "sslMode", mode == Tls.Mode.DISABLE ? "DISABLED" : mode == Tls.Mode.REQUIRE ? "REQUIRED" : "VERIFY_CA");
        // The same for a driver_url older than sslMode.
        properties.setProperty("useSSL", Boolean.toString(mode != Tls.Mode.DISABLE));
        properties.setProperty("requireSSL", Boolean.toString(mode != Tls.Mode.DISABLE));
        properties.setProperty("verifyServerCertificate", Boolean.toString(mode == Tls.Mode.VERIFY_CA));
        if (mode != Tls.Mode.VERIFY_CA) {
            return open(properties);
        }
        try (TrustStoreFile roots = new TrustStoreFile(endpoint.tls().roots())) {
            roots.addTo(properties);
            return open(properties);
        }
    }

    private Connection open(Properties properties) throws SQLException {
        Connection connection = endpoint.driver().connect("jdbc:mysql://" + endpoint.address() + "/", properties);
        if (connection == null) {
            throw new SQLException("driver_class is not a driver for jdbc:mysql URLs");
        }
        return connection;
    }
}
