package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs on PostgreSQL, in situations that need more than a suite's one connection to each side. */
class PostgresJobTest {
    private static ServerProcess server;
    private TestDatabase source;
    private SqlEndpoint target;

    @BeforeAll
    static void startServer() throws IOException {
        server = new ServerProcess(Build.launcher()).start();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void createTables() {
        source = TestDatabases.postgres().newDatabase();
        source.execute("CREATE TABLE t (id int PRIMARY KEY, n int, v text)");
        server.execute("CREATE DATABASE " + source.name());
        target = server.in(source.name());
        target.execute("CREATE TABLE t (id INT, n INT, v STRING) UNIQUE KEY (id)");
    }

    @AfterEach
    void nothingOfOursIsLeft() {
        if (source == null) {
            return;
        }
        try (TestDatabase closing = source) {
            target.execute("DROP JOB IF EXISTS j");
            eventually(() -> assertThat(slotsAndPublications()).isEmpty());
        }
    }

    @Test
    void aJobThatWaitsForItsSlotNamesTheBlockerAndCanBeDropped() throws SQLException {
        try (Connection blocker = source.connect()) {
            CompletableFuture<Void> create = createBehind(blocker);
            assertThat(status("Status, Health")).containsExactly("PENDING", "lagging");

            target.execute("DROP JOB j");
            assertThatThrownBy(create::join).hasMessageContaining("DROP JOB ended the creation of job j");
            assertThat(status("Status")).isEmpty();
            assertThat(slotsAndPublications()).isEmpty();

            create = createBehind(blocker);
            blocker.commit();
            create.join();
            target.execute("WAIT JOB j TIMEOUT 60");
            assertThat(target.query("SELECT id FROM t")).containsExactly(List.of("1"));
        }
    }

    @Test
    @Tag("long")
    void aKillDuringCreationOrTheCopyLeavesNoOrphan() throws SQLException {
        try (Connection blocker = source.connect()) {
            CompletableFuture<Void> create = createBehind(blocker);
            assertThat(slotsAndPublications()).isNotEmpty();
            server.kill();
            assertThatThrownBy(create::join).hasCauseInstanceOf(IllegalStateException.class);
            server.start();
            eventually(() -> assertThat(slotsAndPublications()).isEmpty());
            blocker.rollback();
        }

        source.execute("INSERT INTO t SELECT generate_series(1, 20000)");
        target.execute(job("initial").replace("JOB j", "JOB j PROPERTIES ('max_rows_per_second' = '100')"));
        eventually(() -> assertThat(target.query("SELECT id FROM t LIMIT 1")).isNotEmpty());
        server.kill();
        server.start();
        assertThat(status("Phase")).containsExactly("snapshot");
        assertThat(slotsAndPublications()).hasSize(2);
    }

    @Test
    void aJobThatOnlyCopiesMakesNothing() {
        source.execute("INSERT INTO t VALUES (1)");
        target.execute(job("snapshot"), "WAIT JOB j TIMEOUT 60");
        assertThat(status("Status")).containsExactly("FINISHED");
        assertThat(slotsAndPublications()).isEmpty();
    }

    @Test
    void largeValuesThatUpdatesLeaveOutSurviveMovesAndDeletes() {
        source.execute(
                "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
                "INSERT INTO t SELECT g, 0, repeat(md5(g::text), 3200) FROM generate_series(1, 4) g");
        target.execute(job("initial"), "WAIT JOB j TIMEOUT 60", "PAUSE JOB j");
        source.execute(
                "INSERT INTO t VALUES (5, 0, repeat('x', 100000)); UPDATE t SET n = n + 1",
                "DELETE FROM t WHERE id = 1",
                "UPDATE t SET id = 12 WHERE id = 2; UPDATE t SET id = 2 WHERE id = 3; UPDATE t SET id = 3 WHERE id = 12",
                "UPDATE t SET id = 1 WHERE id = 4; UPDATE t SET n = n + 1 WHERE id = 1");
        target.execute("RESUME JOB j", "WAIT JOB j TIMEOUT 60");
        String rows = "SELECT id, n, md5(v) FROM t ORDER BY id";
        assertThat(target.query(rows)).hasSize(4).isEqualTo(source.query(rows));
    }

    @Test
    @Tag("long")
    void aPausedJobStillGivesWayToTheApplication() {
        target.execute(
                job("initial").replace("JOB j", "JOB j PROPERTIES ('max_interval' = '1')"),
                "WAIT JOB j TIMEOUT 60",
                "PAUSE JOB j");
        source.execute("INSERT INTO t VALUES (1)", "ALTER TABLE t REPLICA IDENTITY NOTHING");
        eventually(() -> source.execute("UPDATE t SET n = 7"));
        assertThatThrownBy(() -> target.execute("RESUME JOB j", "WAIT JOB j TIMEOUT 60"))
                .hasMessageContainingAll("stopped publishing public.t", "RESYNC JOB");

        source.execute("ALTER TABLE t REPLICA IDENTITY DEFAULT");
        target.execute("RESYNC JOB j");
        source.execute("UPDATE t SET n = n + 1");
        target.execute("WAIT JOB j TIMEOUT 60");
        assertThat(target.queryValue("SELECT n FROM t")).isEqualTo("8");
    }

    @Test
    void aGeneratedColumnIsCarriedOrItsExpressionIsGiven() {
        source.execute("ALTER TABLE t DROP v, ADD v text GENERATED ALWAYS AS (repeat('x', n)) STORED");
        if (source.server().supports(Feature.POSTGRES_18)) {
            target.execute(job("initial"));
            source.execute("INSERT INTO t (id, n) VALUES (1, 2)");
            target.execute("WAIT JOB j TIMEOUT 60");
            assertThat(target.queryValue("SELECT v FROM t")).isEqualTo("xx");
        } else {
            for (String sql : List.of(job("initial"), job("initial").replace("*", "id, n, v, __DORIS_DELETE_SIGN__"))) {
                assertThatThrownBy(() -> target.execute(sql))
                        .hasMessageContainingAll("does not log the generated column v", "repeat('x'::text, n)");
            }
        }
    }

    private CompletableFuture<Void> createBehind(Connection blocker) throws SQLException {
        blocker.setAutoCommit(false);
        String process;
        try (Statement statement = blocker.createStatement()) {
            statement.execute("INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING");
            process = SqlEndpoint.rows(statement.executeQuery("SELECT pg_backend_pid()"))
                    .get(0)
                    .get(0);
        }
        CompletableFuture<Void> create = CompletableFuture.runAsync(() -> target.execute(job("initial")));
        eventually(() -> assertThat(status("JobRuntimeMsg").toString())
                .contains("Creating a replication slot waits for the open transaction of process " + process));
        return create;
    }

    private String job(String offset) {
        return "CREATE JOB j ON STREAMING DO INSERT INTO t (id, n, v, __DORIS_DELETE_SIGN__) SELECT * FROM "
                + SourceParameters.call(
                        source,
                        "table",
                        "t",
                        "offset",
                        offset,
                        "include_delete_sign",
                        "true",
                        "snapshot_split_size",
                        "100");
    }

    private List<String> status(String columns) {
        return target.query("SELECT " + columns + " FROM jobs('type' = 'insert')").stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<List<String>> slotsAndPublications() {
        return source.query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"
                + " UNION ALL SELECT pubname FROM pg_publication");
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(2))
                .ignoreException(IllegalStateException.class)
                .untilAsserted(assertion);
    }
}
