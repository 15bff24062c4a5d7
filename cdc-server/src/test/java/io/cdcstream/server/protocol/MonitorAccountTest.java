package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.assertFails;
import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.server.session.ServerLimits;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServer.Shared.class)
class MonitorAccountTest {
    private static final int NOT_PERMITTED = 1227;

    /** Each names the table as %s. The list is also run in front of Doris. */
    private static final List<String> REFUSED = List.of(
            "SELECT * FROM %s",
            "SELECT * FROM internal.%s",
            "SELECT * FROM absent.absent",
            "(SELECT count(*) FROM %s)",
            "SELECT (SELECT count(*) FROM %s)",
            "SELECT Name FROM jobs('type' = 'insert') WHERE EXISTS (SELECT 1 FROM %s)",
            "SELECT * FROM jobs('type' = 'insert') j CROSS JOIN %s",
            "SELECT 1 UNION ALL SELECT count(*) FROM %s",
            "WITH jobs AS (SELECT * FROM %s) SELECT * FROM jobs",
            "SELECT * FROM information_schema.tables",
            "SET time_zone = (SELECT count(*) FROM %s)",
            "SHOW VARIABLES WHERE EXISTS (SELECT 1 FROM %s)",
            "SELECT * FROM cdc_stream('type' = 'mysql')",
            "SELECT * FROM jobs('type' = 'insert'), `CDC_Stream` /* */ ('type' = 'mysql')",
            "DESC FUNCTION cdc_stream('type' = 'mysql')",
            "WITH one AS (SELECT 1) INSERT INTO %s SELECT * FROM one",
            "INSERT INTO %s VALUES (0)",
            "DELETE FROM %s WHERE false",
            "DROP TABLE %s",
            "CREATE DATABASE mine",
            "DESC %s",
            "SHOW CREATE TABLE %s",
            "SHOW DATABASES",
            "SHOW FILE",
            "EXPLAIN SELECT 1",
            "USE information_schema",
            "PAUSE JOB j",
            "RESUME JOB j",
            "DROP JOB IF EXISTS j",
            "WAIT JOB j",
            "SHOW CREATE JOB j",
            "VERIFY JOB j",
            "RESYNC JOB j",
            "ALTER JOB j PROPERTIES ('max_interval' = '1')",
            "A STATEMENT OF A LATER RELEASE");

    static void assertConfined(TestServer server, String table) throws SQLException {
        try (Connection monitor = server.connectAsMonitor("useServerPrepStmts=true&emulateUnsupportedPstmts=false")) {
            for (String template : REFUSED) {
                String sql = template.formatted(table);
                assertFails(monitor, sql, NOT_PERMITTED, "the account monitor may not", "log in as root");
                assertThatThrownBy(() -> monitor.prepareStatement(sql).execute())
                        .as(sql)
                        .hasMessageContaining("the account monitor may not");
            }
            assertThatThrownBy(() -> monitor.setCatalog("test")).hasMessageContaining("the account monitor may not");

            assertThat(query(
                            monitor,
                            "SELECT count(*), current_user() FROM jobs('type' = 'insert') WHERE Name = 'cdc_stream'"))
                    .containsExactly("0|monitor");
            try (PreparedStatement tasks =
                    monitor.prepareStatement("SELECT count(*) FROM tasks('type' = 'insert') WHERE JobName = ?")) {
                tasks.setString(1, "absent");
                assertThat(TestServer.rows(tasks.executeQuery())).containsExactly("0");
            }
        }
    }

    @Test
    void queriesTheStatusOfJobsAndNothingElse() throws SQLException {
        assertConfined(TestServer.shared(), "test.numbers");
    }

    @Test
    void learnsNothingFromTheProtocolsOwnCommands() throws Exception {
        try (RawClient monitor = RawClient.loggedIn(TestServer.shared(), "monitor", TestServer.MONITOR_PASSWORD);
                Connection root = TestServer.connect("")) {
            assertThat(monitor.ask(RawClient.command(0x02, "test"))).isEqualTo(NOT_PERMITTED);
            assertThat(monitor.ask(RawClient.command(0x04, "numbers\0"))).isEqualTo(NOT_PERMITTED);
            assertThat(monitor.ask(RawClient.command(0x16, "SELECT * FROM test.numbers WHERE n = ?")))
                    .isEqualTo(NOT_PERMITTED);
            long id = Long.parseLong(query(root, "SELECT connection_id()").get(0));
            assertThat(monitor.ask(new Payload().int1(0x0C).int4(id))).isEqualTo(1094);
            assertThat(monitor.ask(new Payload().int1(0x1F))).isEqualTo(RawClient.OK);
            assertThat(monitor.ask(RawClient.command(0x03, "SELECT * FROM test.numbers")))
                    .isEqualTo(NOT_PERMITTED);
            assertThat(root.isValid(0)).isTrue();
        }
    }

    @Test
    void listsAndKillsOnlyItsOwnConnections() throws SQLException {
        try (Connection root = TestServer.connect("");
                Connection monitor = TestServer.shared().connectAsMonitor("");
                Connection second = TestServer.shared().connectAsMonitor("")) {
            assertThat(query(monitor, "SHOW FULL PROCESSLIST")).isNotEmpty().allMatch(row -> row.contains("|monitor|"));
            assertThat(query(root, "SHOW PROCESSLIST"))
                    .anyMatch(row -> row.contains("|monitor|"))
                    .anyMatch(row -> row.contains("|root|"));
            assertThat(query(monitor, "SHOW GRANTS")).containsExactly("GRANT USAGE ON *.* TO `monitor`@`%`");

            String rootId = query(root, "SELECT connection_id()").get(0);
            assertFails(monitor, "KILL " + rootId, 1094, "Unknown thread id");
            assertFails(monitor, "KILL QUERY " + rootId, 1094, "Unknown thread id");
            execute(monitor, "KILL " + query(second, "SELECT connection_id()").get(0));
            assertThat(second.isValid(0)).isFalse();
            assertThat(root.isValid(0)).isTrue();
        }
    }

    @Test
    void eachPasswordOpensOnlyItsOwnAccount() {
        String url = TestServer.shared().url("", "");
        assertThatThrownBy(() -> DriverManager.getConnection(url, "root", TestServer.MONITOR_PASSWORD))
                .hasMessageContaining("Access denied");
        assertThatThrownBy(() -> DriverManager.getConnection(url, "monitor", TestServer.PASSWORD))
                .hasMessageContaining("Access denied");
        assertThatThrownBy(() -> DriverManager.getConnection(
                        TestServer.shared().url("test", ""), "monitor", TestServer.MONITOR_PASSWORD))
                .hasMessageContaining("may not use a database");
    }

    @Test
    void cannotCrowdRootOut() throws Exception {
        List<RawClient> clients = new ArrayList<>();
        try (TestServer server = new TestServer(ServerLimits.forHeap(Long.MAX_VALUE))) {
            while (clients.size() < 16) {
                clients.add(RawClient.loggedIn(server, "monitor", TestServer.MONITOR_PASSWORD));
            }
            assertThatThrownBy(() -> server.connectAsMonitor("")).hasMessageContaining("monitor may have 16");
            assertThat(clients.get(0).ask(RawClient.command(3, "COMMIT" + " ".repeat(64 << 10))))
                    .isEqualTo(1153);
            server.connect("", "").close();
        } finally {
            for (RawClient client : clients) {
                client.close();
            }
        }
    }
}
