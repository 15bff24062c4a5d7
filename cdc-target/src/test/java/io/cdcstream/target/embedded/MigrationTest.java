package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.job.Scheduler;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job that is far behind follows its tables through DDL. */
class MigrationTest {
    @TempDir
    Path root;

    private TestDatabase source;
    private Tables tables;
    private CrashingTarget target;
    private DataFolder folder;
    private Scheduler scheduler;

    /** On this source the checkpoint's schema lags behind the target too, within a transaction. */
    @Test
    void aCrashBetweenAlteringTheTargetAndRecordingItDoesNoHarm() {
        assertThat(followCrashing(Engine.POSTGRES, false)).isGreaterThanOrEqualTo(6);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void norDoesOneAroundAnyCommitThatRecordsAChange(Engine engine) {
        assertThat(followCrashing(engine, true)).isGreaterThanOrEqualTo(20);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "POSTGRES"})
    void aMigrationOfManyTablesTakesFewConnections(Engine engine) {
        source = TestDatabases.shared(engine).newDatabase();
        forEach(0, 60, "CREATE TABLE t# (id INT PRIMARY KEY)", "INSERT INTO t# VALUES (1)");
        createAndPause();
        forEach(0, 30, "ALTER TABLE t# ADD COLUMN v INT DEFAULT 11");
        forEach(
                30,
                60,
                "CREATE TABLE _t#_new (id INT PRIMARY KEY, v INT)",
                "INSERT INTO _t#_new VALUES (2, 11)",
                "ALTER TABLE t# RENAME TO _t#_old",
                "ALTER TABLE _t#_new RENAME TO t#");
        int before = target.attempts();
        run("RESUME JOB j");
        run("WAIT JOB j TIMEOUT 200");
        assertThat(target.attempts() - before).isLessThan(15);
        for (int table = 0; table < 60; table++) {
            assertThat(tables.query("SELECT * FROM t" + table)).containsExactly(table < 30 ? "1|11" : "2|11");
        }
    }

    private void forEach(int from, int to, String... statements) {
        source.execute(IntStream.range(from, to)
                .boxed()
                .flatMap(table -> Stream.of(statements).map(sql -> sql.replace("#", table.toString())))
                .toArray(String[]::new));
    }

    /** Gives the number of crashes. */
    private int followCrashing(Engine engine, boolean atCommits) {
        source = TestDatabases.shared(engine).newDatabase();
        source.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT, spare INT)",
                "CREATE TABLE s (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 1, 0)",
                "INSERT INTO s VALUES (1), (2)");
        createAndPause();

        // On PostgreSQL this is one transaction, whose start the checkpoint keeps while the target moves on.
        source.execute(
                "BEGIN",
                "INSERT INTO t VALUES (2, 2, 0)",
                "ALTER TABLE t ADD COLUMN b INT DEFAULT 11",
                "INSERT INTO t VALUES (3, 3, 0, 3)",
                "ALTER TABLE t RENAME COLUMN b TO c",
                "INSERT INTO t VALUES (4, 4, 0, 4)",
                "ALTER TABLE t RENAME COLUMN id TO k",
                "ALTER TABLE t DROP COLUMN spare",
                "INSERT INTO t VALUES (5, 5, 5)",
                "COMMIT",
                "CREATE TABLE _s_new (id INT PRIMARY KEY, v INT)",
                "INSERT INTO _s_new VALUES (2, 2)",
                "ALTER TABLE s RENAME TO _s_old",
                "ALTER TABLE _s_new RENAME TO s",
                "CREATE TABLE late (id INT PRIMARY KEY)",
                "INSERT INTO late VALUES (7)");
        target.arm(atCommits);
        run("RESUME JOB j");
        int crashes = 0;
        while (!catchesUp()) {
            assertThat(++crashes).isLessThan(100);
            scheduler.close();
            target.revive();
            start();
        }

        assertThat(tables.query("SELECT k, a, c FROM t ORDER BY k"))
                .containsExactly("1|1|11", "2|2|11", "3|3|3", "4|4|4", "5|5|5");
        assertThat(tables.query("SELECT * FROM t, s, late WHERE k = 5")).containsExactly("5|5|5|2|2|7");
        assertThat(scheduler.jobs().get(0).health()).isEqualTo(JobStatus.Health.OK);
        return crashes;
    }

    private void createAndPause() {
        tables = new Tables(root.resolve("tables"));
        target = new CrashingTarget(tables.database);
        folder = DataFolder.open(root.resolve("data"));
        start();
        run(createJob(source.server()));
        run("WAIT JOB j TIMEOUT 90");
        run("PAUSE JOB j");
    }

    private boolean catchesUp() {
        CompletableFuture<Void> waiting = CompletableFuture.runAsync(() -> run("WAIT JOB j"));
        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> waiting.isDone() || target.isDead());
        if (target.isDead()) {
            return false;
        }
        waiting.join();
        return true;
    }

    private String createJob(SourceServer server) {
        boolean mysql = server.engine() == Engine.MYSQL;
        return """
                CREATE JOB j ON STREAMING FROM %s ("jdbc_url" = "jdbc:%s://%s:%d/%s%s", "driver_url" = "absent.jar",
                "driver_class" = "%s", "user" = "%s", "password" = "%s", %s, "offset" = "initial") TO DATABASE db
                """.formatted(
                        server.engine().type(),
                        mysql ? "mysql" : "postgresql",
                        server.host(),
                        server.port(),
                        source.name(),
                        mysql ? "?allowPublicKeyRetrieval=true" : "",
                        mysql ? "com.mysql.cj.jdbc.Driver" : "org.postgresql.Driver",
                        server.user(),
                        server.password(),
                        mysql ? "'database' = '" + source.name() + "'" : "'schema' = 'public'");
    }

    private void start() {
        scheduler = Scheduler.start(folder, target.target(), null, List.of());
    }

    private void run(String sql) {
        scheduler.execute(sql, "root", "db");
    }

    @AfterEach
    void close() {
        scheduler.close();
        folder.close();
        tables.close();
        source.close();
    }
}
