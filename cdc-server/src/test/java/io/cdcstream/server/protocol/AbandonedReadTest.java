package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However an ad-hoc read ends early, the source is left with none of its connections, slots or publications. */
@ExtendWith(TestServer.Shared.class)
class AbandonedReadTest {
    private static final Duration DEADLINE = Duration.ofMinutes(1);

    enum Ending {
        KILL_QUERY,
        KILL,
        HANGS_UP,
        SAYS_GOODBYE,
        SENDS_MORE_AND_HANGS_UP,
        STOPS_READING,
        STOPS_IN_MID_REQUEST
    }

    @ParameterizedTest
    @EnumSource
    void onPostgres(Ending ending) throws Exception {
        abandon(Engine.POSTGRES, ending);
    }

    @ParameterizedTest
    @EnumSource(names = {"KILL_QUERY", "HANGS_UP"})
    void onMySql(Ending ending) throws Exception {
        abandon(Engine.MYSQL, ending);
    }

    private static void abandon(Engine engine, Ending ending) throws Exception {
        SourceServer server = TestDatabases.shared(engine);
        try (TestDatabase source = server.newDatabase();
                Connection observer = TestServer.connect("");
                RawClient client = RawClient.loggedIn(TestServer.shared())) {
            source.execute("CREATE TABLE t (n INT PRIMARY KEY)");
            List<String> before = held(source);
            String limit = ending == Ending.STOPS_READING
                    ? "net_write_timeout = 1"
                    : ending == Ending.STOPS_IN_MID_REQUEST ? "net_read_timeout = 1" : "autocommit = 1";
            assertThat(client.ask(RawClient.command(3, "SET " + limit))).isEqualTo(RawClient.OK);
            client.send(RawClient.command(3, waitingRead(source)));
            await().atMost(DEADLINE)
                    .until(() -> held(source).stream()
                            .anyMatch(thing -> thing.startsWith("log") && !before.contains(thing)));
            String running = "SHOW PROCESSLIST WHERE Info LIKE 'SELECT repeat%'";
            String id = query(observer, running).get(0).split("\\|")[0];

            switch (ending) {
                case KILL_QUERY -> execute(observer, "KILL QUERY " + id);
                case KILL -> execute(observer, "KILL " + id);
                case HANGS_UP -> client.close();
                case SAYS_GOODBYE -> client.send(new Payload().int1(Commands.QUIT));
                case SENDS_MORE_AND_HANGS_UP -> {
                    client.send(RawClient.command(3, "SELECT 1"));
                    client.send(RawClient.command(3, "SELECT 2"));
                    client.close();
                }
                case STOPS_READING -> source.execute("INSERT INTO t SELECT generate_series(1, 20000)");
                case STOPS_IN_MID_REQUEST -> client.sendRaw(new byte[] {100, 0, 0, 0, 3, 'S'});
            }

            await().atMost(DEADLINE)
                    .untilAsserted(() -> assertThat(held(source)).isSubsetOf(before));
            await().atMost(DEADLINE).until(() -> query(observer, running).isEmpty());
        }
    }

    private static String waitingRead(TestDatabase source) {
        SourceServer server = source.server();
        boolean mysql = server.engine() == Engine.MYSQL;
        return """
                SELECT repeat('x', 2000), n FROM cdc_stream("type" = "%s", "jdbc_url" = "%s", "driver_url" = "absent.jar",
                  "driver_class" = "%s", "user" = "%s", "password" = "%s", "database" = "%s", %s "table" = "t",
                  "offset" = "latest", "max_wait" = "600")""".formatted(
                        server.engine().type(),
                        source.jdbcUrl(),
                        mysql ? "com.mysql.cj.jdbc.Driver" : "org.postgresql.Driver",
                        server.user(),
                        server.password(),
                        source.name(),
                        mysql ? "" : "'schema' = 'public',");
    }

    /** What reads the log begins with "log". */
    private static List<String> held(TestDatabase source) {
        String sql = source.server().engine() == Engine.MYSQL ? """
                SELECT concat(IF(command LIKE 'Binlog Dump%', 'log ', 'connection '), id) FROM information_schema.processlist
                WHERE id <> connection_id()""" : """
                SELECT CASE WHEN active THEN 'log slot ' ELSE 'slot ' END || slot_name FROM pg_replication_slots WHERE database = current_database()
                UNION ALL SELECT 'publication ' || pubname FROM pg_publication
                UNION ALL SELECT 'connection ' || pid FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'cdc-stream'""";
        return source.query(sql).stream().map(row -> row.get(0)).toList();
    }
}
