package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.runner.JobLifecycle;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.FailureCode;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a job shows and does while it is held up. */
class JobHealthTest {
    private Bench bench;

    @BeforeEach
    void open(@TempDir Path folder) {
        bench = new Bench(folder);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private void start(String createJob, String properties) {
        bench.run(createJob.replace("ON STREAMING", "PROPERTIES (" + properties + ") ON STREAMING"));
    }

    private JobStatus status() {
        return bench.scheduler().jobs().get(0);
    }

    /** Every commit of rows fails so, while the flag is set. */
    private void failWhile(AtomicBoolean broken, ErrorCode code, Runnable before) {
        bench.target.aroundNextCommit(new Consumer<>() {
            @Override
            public void accept(Runnable commit) {
                before.run();
                if (broken.get()) {
                    bench.target.aroundNextCommit(this);
                    throw new CdcException(code, "The target is broken.", "");
                }
                commit.run();
            }
        });
    }

    @Test
    void aJobThatIsStuckAtItsTargetIsLagging() {
        start(bench.on(Engine.POSTGRES).mirror(), "'max_interval' = '1', 'max_lag' = '1'");
        bench.catchUp();
        CompletableFuture<Void> slowCommit = new CompletableFuture<>();
        bench.target.aroundNextCommit(commit -> slowCommit.thenRun(commit).join());
        try {
            bench.source.execute("INSERT INTO t VALUES (3, 'c')");
            bench.awaitJob("Health", "lagging");
            assertThat(status().lag().bytes()).isPositive();
            assertThat(status().cautions()).singleElement().asString().contains("until the job catches up");
        } finally {
            slowCommit.complete(null);
        }
        bench.awaitJob("Health", "ok");
    }

    @Test
    void aFirstCopyThatStallsIsLagging() {
        CompletableFuture<Void> slowCommit = new CompletableFuture<>();
        bench.target.aroundNextCommit(commit -> slowCommit.thenRun(commit).join());
        try {
            start(bench.on(Engine.MYSQL).mirror("offset=snapshot"), "'max_lag' = '1'");
            await().atMost(Duration.ofSeconds(30)).until(() -> status().health() == JobStatus.Health.LAGGING);
            assertThat(status().cautions()).singleElement().asString().contains("The copy has not moved for");
        } finally {
            slowCommit.complete(null);
        }
        bench.awaitJob("Status", "FINISHED");
        assertThat(bench.job("Health")).isEqualTo("ok");
    }

    @Test
    void aJobStaysRetryingUntilItGetsPastTheFailure() {
        start(bench.on(Engine.MYSQL).mirror(), "'max_interval' = '1'");
        bench.catchUp();
        bench.run("PAUSE JOB j");
        // Each attempt first commits a position alone, somewhere in these.
        bench.source.execute("CREATE TABLE other (id INT PRIMARY KEY)");
        bench.source.execute(IntStream.range(0, 300)
                .mapToObj("INSERT INTO other VALUES (%d)"::formatted)
                .toArray(String[]::new));
        bench.source.execute("INSERT INTO t VALUES (3, 'c')");
        AtomicBoolean broken = new AtomicBoolean(true);
        List<String> health = new CopyOnWriteArrayList<>();
        failWhile(broken, ErrorCode.TARGET_UNAVAILABLE, () -> health.add(bench.job("Health")));
        bench.run("RESUME JOB j");
        await().atMost(Bench.PATIENCE).until(() -> health.size() >= 3);
        broken.set(false);
        bench.catchUp();

        assertThat(health.subList(1, health.size())).containsOnly("retrying");
        assertThat(status().health()).isEqualTo(JobStatus.Health.OK);
        assertThat(status().lastFailure().message()).isEqualTo("The target is broken.");
    }

    @Test
    void aPausedJobTriesTenTimesWithGrowingDelays() {
        AtomicBoolean broken = new AtomicBoolean(true);
        failWhile(broken, ErrorCode.INVALID_STATEMENT, () -> {});
        bench.run(bench.on(Engine.POSTGRES).mirror());
        for (int number = 1; number <= 10; number++) {
            Failure pause = awaitTry(number);
            assertThat(pause.autoResume().dueMillis() - pause.millis())
                    .isEqualTo(Math.min(300_000, 10_000L << (number - 1)));
            assertThat(bench.job("JobRuntimeMsg")).contains("resume by itself");
            if (number == 3) {
                bench.restart();
            }
            tryNow(number);
        }
        await().atMost(Bench.PATIENCE).until(() -> status().trouble().code() == FailureCode.CANNOT_RESUME_ERR);
        assertThat(status().error()).contains("The target is broken.", "tried 10 times");

        bench.run("RESUME JOB j");
        awaitTry(1);
        broken.set(false);
        tryNow(1);
        bench.awaitJob("Health", "ok");
        assertThat(bench.run("RESUME JOB j"))
                .as("it lost the race with the job")
                .isEmpty();
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).hasSize(2);
    }

    @Test
    void pauseAndAlterEndTheTries() {
        failWhile(new AtomicBoolean(true), ErrorCode.INVALID_STATEMENT, () -> {});
        bench.run(bench.on(Engine.POSTGRES).mirror());
        for (String statement : List.of("PAUSE JOB j", "ALTER JOB j COMMENT 'looking into it'")) {
            awaitTry(1);
            bench.run(statement);
            assertThat(bench.scheduler().lifecycle("j").job().pauses().isTryDue(Long.MAX_VALUE))
                    .isFalse();
            assertThat(status().error()).isEqualTo("The target is broken.");
            bench.run("RESUME JOB j");
        }
    }

    private Failure pause() {
        return bench.scheduler().lifecycle("j").job().control().pause();
    }

    private int tryNumber() {
        Failure pause = pause();
        return pause == null
                ? 0
                : pause.autoResume() == null ? 11 : pause.autoResume().number();
    }

    private Failure awaitTry(int number) {
        await().pollInterval(Duration.ofMillis(10)).atMost(Bench.PATIENCE).until(() -> tryNumber() == number);
        return pause();
    }

    /** The failed attempt's thread may take a moment to end. */
    private void tryNow(int number) {
        JobLifecycle job = bench.scheduler().lifecycle("j");
        long due = pause().autoResume().dueMillis();
        await().pollInterval(Duration.ofMillis(10)).atMost(Bench.PATIENCE).until(() -> {
            job.autoResume(due);
            return tryNumber() != number;
        });
    }

    @ParameterizedTest
    @EnumSource
    void theLogFlowsWhileTheSnapshotIsThrottled(Engine engine) {
        bench.on(engine)
                .source
                .execute(
                        "INSERT INTO t VALUES "
                                + String.join(
                                        ", ",
                                        IntStream.range(3, 5000)
                                                .mapToObj("(%d, 'x')"::formatted)
                                                .toList()),
                        engine == Engine.MYSQL ? "ANALYZE TABLE t" : "ANALYZE t");
        long began = System.nanoTime();
        start(bench.mirror("snapshot_parallelism=2"), "'max_rows_per_second' = '10'");
        await().atMost(Bench.PATIENCE).until(() -> !bench.job("SecondsLeft").isEmpty());
        bench.source.execute("UPDATE t SET name = 'logged' WHERE id = 4999");
        await().atMost(Bench.PATIENCE).until(() -> bench.target.rows("keyed").contains("4999,logged"));

        assertThat(status().copiedRows()).isLessThanOrEqualTo(10 * (3 + (System.nanoTime() - began) / 1_000_000_000));
        assertThat(bench.job("Phase")).isEqualTo("snapshot");
        assertThat(bench.job("Progress")).matches("\\d+%");
        bench.run("PAUSE JOB j");
        bench.run("ALTER JOB j PROPERTIES ('max_rows_per_second' = '0') "
                + bench.mirror("snapshot_split_size=5000").replaceFirst(".* DO ", ""));
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).hasSize(4999).contains("4999,logged");
        assertThat(bench.job("Health")).isEqualTo("ok");
    }

    @ParameterizedTest
    @EnumSource
    void aSilentSourceHoldsUpNoOtherJobAndAlterJobLeadsAroundIt(Engine engine) throws IOException {
        FaultProxy proxy = new FaultProxy(bench.on(engine).source.server());
        try (proxy) {
            bench.run(bench.mirror("jdbc_url=" + proxy.jdbcUrl(bench.source)));
            bench.catchUp();
            bench.run(bench.append().replace("JOB j", "JOB k"));
            bench.stop();
            proxy.silenceNewConnections();
            bench.start();
            bench.source.execute("INSERT INTO t VALUES (3, 'c')");
            bench.run("WAIT JOB k TIMEOUT 90");
            assertThat(bench.target.rows("appended")).contains("3,c");
        }
        bench.awaitJob("Health", "retrying");
        assertThat(status().lag()).isEqualTo(JobStatus.Lag.UNKNOWN);
        bench.run("PAUSE JOB j");
        bench.run("ALTER JOB j " + bench.mirror().replaceFirst(".* DO ", ""));
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder("1,a", "2,b", "3,c");
        assertThat(bench.job("Health")).isEqualTo("ok");
    }
}
