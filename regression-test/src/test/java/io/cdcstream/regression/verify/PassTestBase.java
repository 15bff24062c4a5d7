package io.cdcstream.regression.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.regression.TableDigest;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What holds of VERIFY JOB and RESYNC JOB on any source and target, while the source is written. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PassTestBase {
    /** Rows a second at which a pass takes minutes. */
    private static final int CRAWL = 4;

    ServerProcess server;
    SqlEndpoint sql;
    TestDatabase source;

    abstract ServerProcess newServer() throws IOException;

    abstract TestDatabase newSource();

    abstract List<String> scratchTables() throws SQLException;

    @BeforeAll
    void startServer() throws IOException {
        server = newServer().start();
        server.execute("CREATE DATABASE db1");
        sql = server.in("db1");
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @BeforeEach
    void createTables() {
        source = newSource();
        Churn.createTable(source);
        sql.execute("CREATE TABLE t (k VARCHAR(80), n INT, v INT) UNIQUE KEY (k) DISTRIBUTED BY HASH (k) BUCKETS 1");
    }

    @AfterEach
    void dropTables() {
        if (source != null) {
            sql.execute("DROP JOB IF EXISTS j", "DROP TABLE t");
            source.close();
        }
    }

    @Test
    void findsTheDriftAndNothingElseWhileRowsAreWritten() throws SQLException {
        createJob();
        throttle(600);
        try (Churn churn = new Churn(source, 1)) {
            long before = churn.commits();
            assertThat(counts("VERIFY JOB j")).containsExactly("0", "0", "0");
            assertThat(churn.commits()).isGreaterThan(before);

            drift();
            CompletableFuture<Void> alter = inBackground(() -> {
                until("the REPAIR has begun", () -> server.log().contains("REPAIR of job j has begun"));
                source.execute("ALTER TABLE t ADD COLUMN unused INT");
            });
            assertThat(counts("VERIFY JOB j REPAIR")).containsExactly("2", "1", "1");
            alter.join();
        }
        assertEqualAndHealthy();
    }

    @Test
    void resyncGoesOnAfterAKillAndStillRemovesWhatIsGone() throws Exception {
        int logged = server.log().length();
        createJob();
        drift();
        throttle(CRAWL);
        try (Churn churn = new Churn(source, 2)) {
            sql.execute("RESYNC JOB j NOWAIT");
            until("some rows are copied", () -> hasProgress("resync") && churn.commits() > 0);
            server.kill();
            server.start();
            until("the RESYNC has gone on", () -> hasProgress("resync"));
            assertThat(status("Health")).isEqualTo("may_differ");
            throttle(10_000);
            sql.execute("WAIT JOB j TIMEOUT 120");
        }
        assertThat(server.log().substring(logged)).doesNotContain("begins again");
        assertEqualAndHealthy();
        assertNothingLeft();
    }

    @Test
    @Tag("long")
    void verifyEndsWithItsStatementOrItsJobAndLeavesNothing() throws Exception {
        createJob();
        throttle(CRAWL);
        try (Churn churn = new Churn(source, 3);
                Connection connection = sql.connect();
                Statement statement = connection.createStatement()) {
            CompletableFuture<Void> killed = verifying(() -> execute(statement, "VERIFY JOB j"));
            assertThatThrownBy(() -> sql.execute("VERIFY JOB j")).hasMessageContaining("under way");
            statement.cancel();
            assertFails(killed, "cancelled");
            until("the job is free", () -> status("Phase").equals("log"));
            sql.execute("WAIT JOB j TIMEOUT 120");

            CompletableFuture<Void> paused = verifying(() -> sql.execute("VERIFY JOB j"));
            sql.execute("PAUSE JOB j");
            assertFails(paused, "did not finish");
            sql.execute("RESUME JOB j");

            CompletableFuture<Void> crashed = verifying(() -> sql.execute("VERIFY JOB j"));
            server.kill();
            assertFails(crashed, "");
            server.start();
            sql.execute("WAIT JOB j TIMEOUT 120");
            assertThat(churn.commits()).isPositive();
        }
        assertNothingLeft();

        CompletableFuture<Void> dropped = verifying(() -> sql.execute("VERIFY JOB j"));
        sql.execute("DROP JOB j");
        assertFails(dropped, "did not finish");
        assertNothingLeft();
    }

    void createJob(String... keysAndValues) {
        Stream<String> usual = Stream.of(
                "table", "t", "offset", "initial", "include_delete_sign", "true", "snapshot_split_size", "50");
        String call = SourceParameters.call(
                source, Stream.concat(usual, Stream.of(keysAndValues)).toArray(String[]::new));
        sql.execute(
                "CREATE JOB j ON STREAMING DO INSERT INTO t (k, n, v, __DORIS_DELETE_SIGN__)"
                        + " SELECT k, n, v * 2, __DORIS_DELETE_SIGN__ FROM " + call + " WHERE v > 0",
                "WAIT JOB j TIMEOUT 120");
    }

    void throttle(int rowsPerSecond) {
        sql.execute(
                "PAUSE JOB j",
                "ALTER JOB j PROPERTIES ('max_rows_per_second' = '%d')".formatted(rowsPerSecond),
                "RESUME JOB j");
    }

    /** Two rows missing, one extra and one different, all of which the writer leaves alone. */
    void drift() {
        sql.execute(
                "DELETE FROM t WHERE k = '%s'".formatted(Churn.key(0)),
                "DELETE FROM t WHERE k = '%s'".formatted(Churn.key(590)),
                "INSERT INTO t VALUES ('gone', 0, 2), ('%s', 310, 3)".formatted(Churn.key(310)));
    }

    /** Connector/J's executeQuery refuses a statement whose first word it does not know. */
    List<String> counts(String text) throws SQLException {
        try (Connection connection = sql.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(text);
            return SqlEndpoint.rows(statement.getResultSet()).get(0).subList(2, 5);
        }
    }

    String status(String column) {
        return sql.queryValue("SELECT %s FROM jobs('type' = 'insert')".formatted(column));
    }

    boolean hasProgress(String phase) {
        return status("concat(Phase, ' ', Progress)").matches(phase + " .*[1-9].*");
    }

    void assertEqualAndHealthy() throws SQLException {
        sql.execute("WAIT JOB j TIMEOUT 120");
        assertThat(TableDigest.of(sql, "SELECT k, n, v FROM t"))
                .isEqualTo(TableDigest.of(source, "SELECT k, n, v * 2 FROM t WHERE v > 0"));
        assertThat(status("Health")).isEqualTo("ok");
    }

    void assertNothingLeft() throws IOException, SQLException {
        try (Stream<Path> files = Files.walk(server.dataFolder())) {
            assertThat(files.map(file -> file.getFileName().toString()).toList())
                    .noneMatch(name -> name.matches("resync\\.json|touched-.*|comparison"));
        }
        assertThat(scratchTables()).isEmpty();
    }

    static void until(String state, BooleanSupplier holds) {
        await(state)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(2))
                .until(holds::getAsBoolean);
    }

    static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    private CompletableFuture<Void> verifying(Runnable statement) {
        CompletableFuture<Void> running = inBackground(statement);
        until("the VERIFY is under way", () -> running.isDone() || hasProgress("verify"));
        return running;
    }

    private static void assertFails(CompletableFuture<Void> statement, String fragment) {
        assertThatThrownBy(() -> statement.get(2, TimeUnit.MINUTES))
                .hasCauseInstanceOf(IllegalStateException.class)
                .hasMessageContaining(fragment);
    }

    private static void execute(Statement statement, String text) {
        try {
            statement.execute(text);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
