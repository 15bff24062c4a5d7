package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.assertFails;
import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.server.session.Session;
import io.cdcstream.source.Secret;
import io.cdcstream.target.doris.DorisConfig;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Frontend;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InFrontOfDorisTest {
    private static final String TABLE =
            "CREATE TABLE %s (id INT NOT NULL, v DECIMAL(5,2), at DATETIME(3)) UNIQUE KEY(id) DISTRIBUTED BY HASH(id) BUCKETS 1";

    private static DorisStandIn doris;
    private static TestServer server;

    @BeforeAll
    static void start() throws IOException {
        doris = DorisStandIn.start();
        doris.execute("CREATE DATABASE shop", "CREATE DATABASE other");
        Frontend frontend = doris.frontend(0);
        server = new TestServer(
                ServerLimits.forHeap(Long.MAX_VALUE),
                new DorisConfig(
                        List.of(URI.create("mysql://" + doris.host() + ":" + frontend.queryPort())),
                        List.of(URI.create(frontend.httpUrl())),
                        List.of(),
                        doris.user(),
                        new Secret(doris.password()),
                        "",
                        false));
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
        doris.close();
    }

    @Test
    void theTimeLimitsOfAConnectionAreSetHere() throws SQLException {
        try (Connection client = server.connect("", "")) {
            execute(client, "SET net_write_timeout = 3601, net_read_timeout = 7");

            assertThat(query(client, "SELECT @@net_write_timeout")).containsExactly("3601");
            assertThat(doris.statements()).noneMatch(sql -> sql.contains("3601"));
        }
    }

    @Test
    void nothingThatTheMonitorAccountSendsReachesDoris() throws SQLException {
        doris.execute(TABLE.formatted("shop.hidden"));
        List<String> before = doris.statements();

        MonitorAccountTest.assertConfined(server, "shop.hidden");

        assertThat(doris.statements()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void answersComeBackFromDoris(boolean prepared) throws SQLException {
        String table = "answers_" + prepared;
        try (Connection client = server.connect("shop", "useServerPrepStmts=" + prepared);
                Statement statement = client.createStatement();
                PreparedStatement select = client.prepareStatement("SELECT * FROM " + table + " WHERE id = ?")) {
            statement.execute(TABLE.formatted(table));
            assertThat(statement.executeUpdate(
                            "INSERT INTO " + table + " VALUES (1, 2.5, '2024-01-02 03:04:05.120'), (2, NULL, NULL)"))
                    .isEqualTo(2);
            assertThat(doris.queryValue("SELECT count(*) FROM shop." + table)).isEqualTo("2");
            select.setInt(1, 1);
            try (ResultSet row = select.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getMetaData().getColumnTypeName(3)).isEqualTo("DATETIME");
                assertThat(row.getString(3)).isEqualTo("2024-01-02 03:04:05.120");
                assertThat(List.of(row.getObject(1), row.getObject(2), row.getObject(3)))
                        .containsExactly(1, new BigDecimal("2.50"), LocalDateTime.parse("2024-01-02T03:04:05.120"));
            }
        }
    }

    @Test
    void errorsKeepDorisNumberAndText() throws SQLException {
        try (Connection direct = doris.connect();
                Connection client = server.connect("", "")) {
            assertThatThrownBy(() -> execute(direct, "SELECT * FROM shop.absent"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            e -> assertFails(client, "SELECT * FROM shop.absent", e.getErrorCode(), e.getMessage()));
        }
        assertThatThrownBy(() -> server.connect("absent", "")).hasMessageContaining("absent");
    }

    @Test
    void eachClientHasItsOwnSession() throws SQLException {
        try (Connection one = server.connect("shop", "");
                Connection two = server.connect("shop", "")) {
            execute(one, "USE other", "SET time_zone = '+05:00'");
            assertThat(query(one, "SELECT concat(DATABASE(), @@time_zone)")).containsExactly("other+05:00");
            assertThat(query(two, "SELECT concat(DATABASE(), @@time_zone)"))
                    .singleElement()
                    .asString()
                    .startsWith("shop")
                    .doesNotContain("+05");
            assertThat(query(one, "SHOW VARIABLES LIKE 'version_comment'").toString())
                    .doesNotContainIgnoringCase("doris");
        }
    }

    @Test
    void aSetForBothServersIsRefusedRatherThanHalfDone() throws SQLException {
        try (Connection client = server.connect("shop", "")) {
            execute(client, "SET NAMES utf8mb4, character_set_results = utf8mb4");
            assertThatThrownBy(() -> execute(client, "SET NAMES utf8mb4, time_zone = '+05:00'"))
                    .hasMessageContaining("separate statements");
        }
    }

    @Test
    void takesWhatAJdbcCatalogSendsAroundAQuery() throws SQLException {
        try (Connection client = server.connect("", "");
                PreparedStatement query = client.prepareStatement("SELECT Name FROM jobs('type' = 'insert')")) {
            assertThat(query.getMetaData().getColumnLabel(1)).isEqualTo("Name");
            client.setAutoCommit(false);
            assertThat(query.executeQuery().next()).isFalse();
            client.rollback();
            client.setAutoCommit(true);
        }
    }

    @Test
    void ownFunctionsNeverReachDoris() throws SQLException {
        try (Connection client = server.connect("shop", "")) {
            assertFails(
                    client,
                    "INSERT INTO t SELECT Name FROM jobs('type' = 'insert')",
                    1105,
                    "cannot use Doris's tables");
            assertFails(
                    client,
                    "SELECT * FROM jobs('type' = 'insert') j JOIN shop.t ON true",
                    1049,
                    "cannot use Doris's tables");
            assertThatThrownBy(
                            () -> execute(client, "SELECT * FROM cdc_stream('table' = 'mv', 'password' = 'hunter2')"))
                    .isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> execute(client, "SELCT * FROM cdc_stream('password' = 'hunter2')"))
                    .isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> execute(client, "SELECT * FROM cdc_stream('password' = 'hunter2)"))
                    .isInstanceOf(SQLException.class);
        }
        assertThat(doris.statements()).noneMatch(sql -> sql.contains("hunter2") || sql.contains("jobs("));
    }

    @Test
    void jobsCanBeSeenWhileDorisIsAway() throws SQLException {
        try (Connection earlier = server.connect("shop", "")) {
            doris.frontend(0).stop();
            try (Connection client = server.connect("shop", "")) {
                assertThat(query(client, "SELECT count(*) FROM jobs('type' = 'insert')"))
                        .containsExactly("0");
                assertFails(client, "SHOW TABLES", 1030, "Cannot reach Doris");
            } finally {
                doris.frontend(0).start();
            }
            assertThat(query(earlier, "SELECT DATABASE()")).containsExactly("shop");
        }
    }

    @Test
    void cancelReachesDoris() throws SQLException {
        Hold hold = doris.holdAt(Step.BEFORE_STATEMENT, "SELECT 4711");
        try (Connection client = server.connect("", "");
                Statement statement = client.createStatement()) {
            CompletableFuture<Void> cancelling = CompletableFuture.runAsync(
                    () -> {
                        try {
                            hold.awaitArrival();
                            statement.cancel();
                            await().until(() ->
                                    doris.statements().stream().anyMatch(sql -> sql.startsWith("KILL QUERY")));
                        } catch (SQLException e) {
                            throw new IllegalStateException(e);
                        } finally {
                            hold.release();
                        }
                    },
                    task -> new Thread(task).start());
            assertThatThrownBy(() -> statement.execute("SELECT 4711")).isInstanceOf(SQLException.class);
            cancelling.join();
            assertThat(query(client, "SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void fileOfStatementsCanBeRunAgain() throws IOException {
        try (Session session = server.newSession()) {
            session.acceptRepeats(job -> {});
            for (int run = 0; run < 2; run++) {
                session.execute("CREATE DATABASE again", result -> {});
                session.execute(TABLE.formatted("again.t"), result -> {});
            }
            assertThatThrownBy(() -> session.execute(TABLE.formatted("again.t").replace("5,2", "6,2"), result -> {}))
                    .hasMessageContaining("different statement");
        }
    }

    @Test
    void smallBatchesGatherForASecond() throws SQLException {
        SourceServer mysql = TestDatabases.mysql();
        try (TestDatabase source = mysql.newDatabase();
                Connection client = server.connect("shop", "")) {
            source.execute("CREATE TABLE s (id INT PRIMARY KEY)");
            execute(client, TABLE.formatted("paced"), """
                    CREATE JOB paced ON STREAMING DO INSERT INTO paced (id) SELECT id FROM cdc_stream("type" = "mysql",
                      "jdbc_url" = "%s", "driver_url" = "mysql.jar", "driver_class" = "com.mysql.cj.jdbc.Driver",
                      "user" = "%s", "password" = "%s", "database" = "%s", "table" = "s", "offset" = "latest")
                    """.formatted(
                            source.jdbcUrl(), mysql.user(), mysql.password(), source.name()));
            try {
                AtomicInteger rows = new AtomicInteger();
                long began = System.nanoTime();
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> {
                            source.execute("INSERT INTO s VALUES (" + rows.incrementAndGet() + ")");
                            return doris.writes().stream()
                                            .filter(write -> write.table().equals("shop.paced"))
                                            .count()
                                    >= 4;
                        });
                assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(Duration.ofSeconds(3));
                execute(client, "WAIT JOB paced");
                assertThat(query(client, "SELECT count(*) FROM paced")).containsExactly(rows.toString());
            } finally {
                execute(client, "DROP JOB paced");
            }
        }
    }
}
