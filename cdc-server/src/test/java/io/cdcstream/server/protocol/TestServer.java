package io.cdcstream.server.protocol;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.Client;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.server.session.Session;
import io.cdcstream.source.Secret;
import io.cdcstream.target.doris.DorisConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A whole server inside the test's JVM. */
final class TestServer implements AutoCloseable {
    static final String PASSWORD = "pé55 'word'";
    static final String MONITOR_PASSWORD = "only looking";

    /** Runs for hours, unless cancelled. */
    static final String ENDLESS_QUERY =
            "SELECT sum(a.n * b.n + c.n * d.n) FROM test.numbers a, test.numbers b, test.numbers c, test.numbers d";

    private static TestServer shared;

    private final Path root;
    private final DataFolder folder;
    private final Engine engine;
    private final Listener listener;

    /** Starts the server that all test classes share, and stops it after the last. */
    static final class Shared implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) {
            shared = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(TestServer.class, unused -> startShared(), TestServer.class);
        }
    }

    TestServer(ServerLimits limits) throws IOException {
        this(limits, null);
    }

    TestServer(ServerLimits limits, DorisConfig doris) throws IOException {
        this(limits, doris, null);
    }

    TestServer(ServerLimits limits, DorisConfig doris, ServerCertificate certificate) throws IOException {
        root = Files.createTempDirectory("cdc-server-test");
        folder = DataFolder.open(root);
        engine = Engine.start(folder, 512 << 20, List.of(), limits, doris);
        listener = Listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Passwords passwords = new Passwords(
                Map.of(Account.ROOT, new Secret(PASSWORD), Account.MONITOR, new Secret(MONITOR_PASSWORD)));
        listener.serve(new MySqlProtocol(engine, passwords, certificate));
    }

    static TestServer shared() {
        return shared;
    }

    private static TestServer startShared() {
        try {
            TestServer server = new TestServer(ServerLimits.forHeap(Long.MAX_VALUE));
            try (Connection connection = server.connect("", "")) {
                execute(
                        connection,
                        "CREATE DATABASE test",
                        "CREATE TABLE test.numbers (n BIGINT NOT NULL) UNIQUE KEY (n)",
                        IntStream.rangeClosed(1, 1000)
                                .mapToObj(n -> "(" + n + ")")
                                .collect(joining(",", "INSERT INTO test.numbers VALUES ", "")));
            }
            return server;
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A connection to the shared server's database {@code test}, with these URL options. */
    static Connection connect(String options) throws SQLException {
        return shared.connect("test", options);
    }

    Connection connect(String database, String options) throws SQLException {
        return DriverManager.getConnection(url(database, options), "root", PASSWORD);
    }

    Connection connectAsMonitor(String options) throws SQLException {
        return DriverManager.getConnection(url("", options), "monitor", MONITOR_PASSWORD);
    }

    String url(String database, String options) {
        return "jdbc:mysql://127.0.0.1:" + port() + "/" + database + "?" + options;
    }

    Session newSession() {
        return engine.newSession(Client.local(engine.nextClientId(), "test"));
    }

    int port() {
        return listener.port();
    }

    static void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Each row's values, joined by |. */
    static List<String> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(sql));
        }
    }

    /** The named columns of each row, or all of them, joined by |. */
    static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (result) {
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (String column : columns) {
                    row.add(result.getString(column));
                }
                for (int i = 1; columns.length == 0 && i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }

    static void assertFails(Connection connection, String sql, int number, String... phrases) {
        assertThatThrownBy(() -> execute(connection, sql))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(number))
                .hasMessageContainingAll(phrases);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        engine.close();
        folder.close();
        try (Stream<Path> files = Files.walk(root)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }
}
