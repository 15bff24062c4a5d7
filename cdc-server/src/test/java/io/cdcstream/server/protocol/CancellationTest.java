package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.ENDLESS_QUERY;
import static io.cdcstream.server.protocol.TestServer.assertFails;
import static io.cdcstream.server.protocol.TestServer.connect;
import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServer.Shared.class)
class CancellationTest {
    private static final Duration DEADLINE = Duration.ofMinutes(1);
    private static final String RUNNING = "SHOW FULL PROCESSLIST WHERE Info LIKE 'SELECT sum(a.n%'";

    private Connection observer;

    @BeforeEach
    void observe() throws SQLException {
        observer = connect("");
    }

    @AfterEach
    void nothingIsLeftRunning() throws SQLException {
        await().atMost(DEADLINE).until(() -> query(observer, RUNNING).isEmpty());
        observer.close();
    }

    @Test
    void killQueryLeavesTheConnection() throws Exception {
        try (Connection victim = connect("")) {
            FutureTask<List<String>> running = start(victim, ENDLESS_QUERY);
            execute(observer, "KILL QUERY " + runningId());
            assertThatThrownBy(running::get)
                    .cause()
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            e -> assertThat(e.getErrorCode()).isEqualTo(1317));
            assertThat(query(victim, "SELECT count(*) FROM numbers")).containsExactly("1000");
        }
    }

    @Test
    void killDropsTheConnection() throws Exception {
        try (Connection victim = connect("")) {
            FutureTask<List<String>> running = start(victim, ENDLESS_QUERY);
            execute(observer, "KILL " + runningId());
            assertThatThrownBy(running::get).hasCauseInstanceOf(SQLException.class);
            assertThat(victim.isValid(0)).isFalse();
        }
    }

    @Test
    void killingAnIdleSessionsQuerySparesItsNextOne() throws SQLException {
        try (Connection idle = connect("")) {
            execute(
                    observer,
                    "KILL QUERY " + query(idle, "SELECT connection_id()").get(0));
            assertThat(query(idle, "SELECT count(*) FROM numbers")).containsExactly("1000");
            assertFails(observer, "KILL 999999", 1094, "999999");
        }
    }

    @Test
    void aClientThatVanishesTakesItsQueryAlong() throws Exception {
        try (RawClient client = RawClient.loggedIn(TestServer.shared())) {
            client.send(RawClient.command(3, ENDLESS_QUERY));
            runningId();
        }
        await().atMost(DEADLINE).until(() -> query(observer, RUNNING).isEmpty());
    }

    @Test
    void timeoutsOnEitherSideCancel() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute(ENDLESS_QUERY)).isInstanceOf(SQLTimeoutException.class);
            execute(connection, "SET max_execution_time = 1");
            assertFails(connection, ENDLESS_QUERY, 3024, "max_execution_time");
        }
    }

    @Test
    void aQueryThatWaitsForItsSourceIsCancelledToo() throws Exception {
        SourceServer mysql = TestDatabases.mysql();
        try (TestDatabase source = mysql.newDatabase();
                Connection victim = connect("")) {
            source.execute("CREATE TABLE t (n INT PRIMARY KEY)");
            String readers = "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'";
            List<List<String>> others = mysql.query(readers);
            FutureTask<List<String>> running =
                    start(victim, """
                    SELECT sum(a.n) FROM cdc_stream("type" = "mysql", "jdbc_url" = "%s", "driver_url" = "absent.jar",
                      "driver_class" = "com.mysql.cj.jdbc.Driver", "user" = "%s", "password" = "%s",
                      "database" = "%s", "table" = "t", "offset" = "latest", "max_wait" = "600") a""".formatted(source.jdbcUrl(), mysql.user(), mysql.password(), source.name()));
            await().atMost(DEADLINE).until(() -> !others.containsAll(mysql.query(readers)));
            execute(observer, "KILL QUERY " + runningId());
            assertThatThrownBy(running::get).hasMessageContaining("interrupted");
        }
    }

    @Test
    void aQueryWhoseSourceNeverAnswersIsCancelledToo() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Connection victim = connect("")) {
            FutureTask<List<String>> running = start(victim, """
                    SELECT sum(a.n) FROM cdc_stream("type" = "mysql", "driver_url" = "absent.jar",
                      "jdbc_url" = "jdbc:mysql://127.0.0.1:%d?connectTimeout=600000&socketTimeout=600000",
                      "driver_class" = "com.mysql.cj.jdbc.Driver", "user" = "u", "password" = "p",
                      "database" = "d", "table" = "t", "offset" = "latest") a""".formatted(silent.getLocalPort()));
            try (Socket waiting = silent.accept()) {
                execute(observer, "KILL QUERY " + runningId());

                await().atMost(DEADLINE).until(running::isDone);
                assertThatThrownBy(running::get).hasMessageContaining("interrupted");
            }
        }
    }

    @Test
    void theProcessListMasksPasswords() throws Exception {
        try (RawClient client = RawClient.loggedIn(TestServer.shared())) {
            client.send(RawClient.command(3, ENDLESS_QUERY + " WHERE NOT 'password' = 'hunter2'"));
            runningId();
            assertThat(query(observer, RUNNING))
                    .singleElement()
                    .asString()
                    .contains("'password'")
                    .doesNotContain("hunter2");
        }
    }

    private static FutureTask<List<String>> start(Connection connection, String sql) {
        FutureTask<List<String>> task = new FutureTask<>(() -> query(connection, sql));
        new Thread(task).start();
        return task;
    }

    private String runningId() {
        return await().atMost(DEADLINE)
                .until(() -> query(observer, RUNNING), rows -> !rows.isEmpty())
                .get(0)
                .split("\\|")[0];
    }
}
