package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JobRunnerTest {
    private Bench bench;

    @BeforeEach
    void open(@TempDir Path folder) {
        bench = new Bench(folder);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private void start(String createJob) {
        bench.run(createJob);
        bench.catchUp();
    }

    private void assertPausesWith(String... phrases) {
        assertThatThrownBy(bench::catchUp).hasMessageContaining("is PAUSED");
        assertThat(bench.job("ErrorMsg")).contains(phrases);
        assertThat(bench.job("Health")).isEqualTo("paused");
    }

    @ParameterizedTest
    @EnumSource
    void copiesAndFollows(Engine engine) {
        assertThat(bench.on(engine).run(bench.mirror()))
                .singleElement()
                .asString()
                .contains("bundled driver");
        bench.catchUp();
        bench.source.execute(
                "INSERT INTO t VALUES (3, 'c')", "DELETE FROM t WHERE id = 1", "UPDATE t SET id = 4 WHERE id = 2");
        bench.catchUp();

        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder("3,c", "4,b");
        Map<String, String> job = bench.select("jobs('type'='insert')").get(0);
        assertThat(job)
                .hasSize(28)
                .containsAllEntriesOf(Map.of("Status", "RUNNING", "Health", "ok", "Warnings", "", "ErrorMsg", ""));
        assertThat(job.get("LoadStatistic")).startsWith("{\"scannedRows\":5,");
        assertThat(job.get("CurrentOffset")).startsWith("{\"splitId\":\"binlog-split\"");
        assertThat(job.get("JobRuntimeMsg"))
                .matches("Following the log. The snapshot copied 2 rows, splits planned by .+");
        assertThat(job.get("ExecuteSql")).contains("'password' = '*XXX'");
        assertThat(Long.parseLong(job.get("LagBytes"))).isNotNegative();
        assertThat(bench.select("tasks('type'='insert')"))
                .isNotEmpty()
                .allSatisfy(task -> assertThat(task)
                        .hasSize(14)
                        .containsEntry("Status", "SUCCESS")
                        .containsEntry("Label", job.get("Id") + "_" + task.get("TaskId")));
    }

    @ParameterizedTest
    @EnumSource
    void keepsItsStateAndColumnsAcrossRestarts(Engine engine) {
        start(bench.on(engine).append());
        bench.run("PAUSE JOB j");
        assertThatThrownBy(() -> bench.run("PAUSE JOB j"))
                .hasMessageContaining("Can't change job status to the same status");
        bench.source.execute("ALTER TABLE t ADD extra INT", "INSERT INTO t VALUES (3, 'c', 0)");

        bench.restart();
        assertPausesWith("MANUAL_PAUSE_ERR");
        assertThat(bench.job("LoadStatistic")).contains("\"scannedRows\":2,");
        bench.run("RESUME JOB j");
        bench.catchUp();
        bench.restart();
        bench.source.execute("INSERT INTO t VALUES (4, 'd', 0)");
        bench.catchUp();

        assertThat(bench.target.rows("appended")).containsExactlyInAnyOrder("1,a", "2,b", "3,c", "4,d");
        assertThat(bench.job("JobRuntimeMsg")).contains("column extra was added and is left out", "planned by");
        assertThat(bench.job("Health")).isEqualTo("may_differ");
        assertThat(bench.job("CanceledTaskCount")).isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource
    void aSnapshotFinishes(Engine engine) {
        start(bench.on(engine).append("offset=snapshot"));
        assertThat(bench.job("Status")).isEqualTo("FINISHED");
        bench.restart();
        assertThat(bench.job("Status") + " " + bench.job("Health")).isEqualTo("FINISHED ok");
        assertThat(bench.job("CurrentOffset")).contains("\"splitKey\":[\"id\"]");
        assertThat(bench.target.rows("appended")).containsExactlyInAnyOrder("1,a", "2,b");
        assertThatThrownBy(() -> bench.run("RESUME JOB j")).hasMessageContaining("FINISHED");
    }

    @ParameterizedTest
    @EnumSource
    void retriesFromWhatTheTargetHolds(Engine engine) {
        CdcException lost = new CdcException(ErrorCode.TARGET_UNAVAILABLE, "The answer was lost.", "");
        List<String> healthAtRetry = new CopyOnWriteArrayList<>();
        start(bench.on(engine).append());
        bench.target.aroundNextCommit(commit -> {
            throw lost;
        });
        bench.target.aroundNextCommit(commit -> {
            healthAtRetry.add(bench.job("Health"));
            commit.run();
            throw lost;
        });
        bench.source.execute("INSERT INTO t VALUES (3, 'c')");
        bench.catchUp();

        assertThat(bench.target.rows("appended")).containsExactlyInAnyOrder("1,a", "2,b", "3,c");
        assertThat(healthAtRetry).containsExactly("retrying");
        assertThat(bench.job("LoadStatistic")).contains("\"scannedRows\":3,");
        assertThat(bench.job("ErrorMsg")).isEmpty();
        assertThat(Integer.parseInt(bench.job("FailedTaskCount"))).isGreaterThanOrEqualTo(2);
    }

    @Test
    void otherFailuresPauseAndLoseNothing() {
        bench.target.aroundNextCommit(commit -> {
            throw new CdcException(ErrorCode.BAD_ROW, "Too wide.", "Widen it.");
        });
        bench.target.aroundNextCommit(commit -> {
            throw new OutOfMemoryError();
        });
        bench.run(bench.on(Engine.POSTGRES).append());
        assertPausesWith("TOO_MANY_FAILURE_ROWS_ERR", "Too wide. Widen it.");
        bench.restart();
        assertPausesWith("Too wide.");
        bench.run("RESUME JOB j");
        assertPausesWith("INTERNAL_ERR", "-Xmx");
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("appended")).containsExactlyInAnyOrder("1,a", "2,b");
    }

    @ParameterizedTest
    @EnumSource
    void eachTruncateWaitsForADecision(Engine engine) {
        start(bench.on(engine).mirror());
        bench.source.execute(
                "INSERT INTO t VALUES (3, 'c')",
                "TRUNCATE TABLE t",
                "INSERT INTO t VALUES (4, 'd')",
                "TRUNCATE TABLE t",
                "INSERT INTO t VALUES (5, 'e')");
        assertPausesWith("CANNOT_RESUME_ERR", "TRUNCATE", "RESUME JOB `j` PROPERTIES");
        bench.run("RESUME JOB j");
        assertPausesWith("TRUNCATE");
        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder("1,a", "2,b", "3,c");

        bench.restart();
        bench.run("RESUME JOB j PROPERTIES ('on_truncate' = 'apply')");
        assertPausesWith("TRUNCATE");
        assertThat(bench.target.rows("keyed")).containsExactly("4,d");

        bench.run("RESUME JOB j PROPERTIES ('on_truncate' = 'ignore')");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).containsExactly("4,d", "5,e");
        assertThat(bench.job("Health")).isEqualTo("may_differ");
        assertThat(bench.job("Warnings")).contains("TRUNCATE", "ignored once");
    }

    @ParameterizedTest
    @EnumSource
    void followsALongerVarcharAndStopsAtAnotherType(Engine engine) {
        start(bench.on(engine).mirror());
        String retype = engine == Engine.MYSQL ? "ALTER TABLE t MODIFY name " : "ALTER TABLE t ALTER name TYPE ";
        bench.source.execute(retype + "VARCHAR(20)", "INSERT INTO t VALUES (3, 'fifteen letters')");
        bench.catchUp();
        bench.source.execute(retype + "CHAR(20)", "INSERT INTO t VALUES (4, 'd')");
        assertPausesWith("CANNOT_RESUME_ERR", "name");
        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder("1,a", "2,b", "3,fifteen letters");
    }

    @Test
    void countsValuesThatBecameNull() {
        bench.on(Engine.POSTGRES)
                .source
                .execute(
                        "CREATE TABLE n (id INT PRIMARY KEY, name NUMERIC(5), unused NUMERIC(5))",
                        "INSERT INTO n VALUES (1, 'NaN', 'NaN')");
        start(bench.mirror("table=n"));
        bench.source.execute("INSERT INTO n VALUES (2, 'NaN', 1)");
        bench.catchUp();
        assertThat(bench.job("Warnings"))
                .startsWith("2 unrepresentable values of column name")
                .doesNotContain("unused");
        assertThat(bench.job("Health")).isEqualTo("may_differ");
    }

    @Test
    void anIdleJobKeepsSucceeding() {
        start(bench.on(Engine.POSTGRES)
                .mirror()
                .replace("ON STREAMING", "PROPERTIES ('max_interval' = '1') ON STREAMING"));
        int before = Integer.parseInt(bench.job("SucceedTaskCount"));
        await().atMost(Bench.PATIENCE).until(() -> Integer.parseInt(bench.job("SucceedTaskCount")) > before);
        assertThat(bench.job("Properties")).isEqualTo("{\"max_interval\":\"1\"}");
    }

    @Test
    void waitingEndsOnATimeoutOrAnInterrupt() {
        CompletableFuture<Void> slowCommit = new CompletableFuture<>();
        bench.target.aroundNextCommit(commit -> slowCommit.thenRun(commit).join());
        bench.run(bench.on(Engine.POSTGRES).mirror());
        try {
            assertThatThrownBy(() -> bench.run("WAIT JOB j TIMEOUT 0")).hasMessageContaining("timed out");
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> bench.run("WAIT JOB j")).hasMessageContaining("cancelled");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
            slowCommit.complete(null);
        }
        bench.catchUp();
    }
}
