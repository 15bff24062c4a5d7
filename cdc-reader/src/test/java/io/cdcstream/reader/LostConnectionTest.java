package io.cdcstream.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.TableScanner;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.FaultProxy.Harm;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A connection that is cut or goes silent, at any point, gives a failure after which a job tries again. */
class LostConnectionTest {
    /** Far above the limit that the test sets, and below the default one. */
    private static final Duration NOTICED_WITHIN = Duration.ofSeconds(50);

    private enum Use {
        LOGIN,
        QUERY,
        SPLIT,
        LOG_LOGIN,
        LOG
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void silenceIsNoticedOnEveryKindOfConnection(Engine engine) {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            Map<Use, Future<?>> trials = new EnumMap<>(Use.class);
            for (Use use : Use.values()) {
                trials.put(
                        use,
                        threads.submit(() -> withJob(engine, StartOffset.Keyword.LATEST, job -> goSilent(use, job))));
            }
            trials.forEach((use, trial) -> assertThat(trial).as("%s", use).succeedsWithin(Duration.ofMinutes(3)));
        } finally {
            threads.shutdownNow();
        }
    }

    private void goSilent(Use use, Job job) {
        TableSchema table = job.checkpoint().tables().get(0).schema();
        try (Source source = job.open("2")) {
            if (use == Use.LOGIN || use == Use.LOG_LOGIN) {
                if (use == Use.LOG_LOGIN) {
                    source.logEnd();
                }
                job.link().silenceNewConnections();
            }
            long began = System.nanoTime();
            assertThatThrownBy(() -> {
                        try (TableScanner scanner = source.scanner(table);
                                ChangeReader log = use == Use.LOG || use == Use.LOG_LOGIN ? read(source, job) : null) {
                            Interloper.until(() -> {
                                switch (use) {
                                    case LOGIN, QUERY -> source.logEnd();
                                    case SPLIT -> scanner.read(KeyRange.ALL, table.newRows(), 1 << 20);
                                    case LOG, LOG_LOGIN -> {
                                        job.database().execute("UPDATE t SET n = n + 1 WHERE id = 1");
                                        if (log.poll(Duration.ofMillis(200)) == null) {
                                            return false;
                                        }
                                    }
                                }
                                job.link().harmAll(Harm.SILENCE);
                                return false;
                            });
                        }
                    })
                    .satisfies(LostConnectionTest::assertRetried);
            assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(NOTICED_WITHIN);
        }
    }

    /** The first bytes are those of the login. */
    @ParameterizedTest
    @EnumSource
    void aCutAtSomeBytesIsRetried(Engine engine) throws Exception {
        cutAfter(engine, IntStream.range(0, 24).map(i -> i * i * 3 + 2));
    }

    @Tag("long")
    @Timeout(1200)
    @ParameterizedTest
    @EnumSource
    void aCutAtAnyStageIsRetried(Engine engine) throws Exception {
        cutAfter(engine, IntStream.iterate(0, bytes -> bytes < 8000, bytes -> bytes + 5 + bytes / 30));
    }

    private void cutAfter(Engine engine, IntStream byteCounts) throws Exception {
        List<CdcException> failures = new ArrayList<>();
        withJob(engine, StartOffset.Keyword.INITIAL, job -> {
            job.database().execute("UPDATE t SET n = 1");
            byteCounts.forEach(bytes -> {
                job.link().harmNewConnections(Harm.CUT, bytes);
                try (Source source = job.open("60");
                        ChangeReader reader = read(source, job)) {
                    Interloper.until(() -> {
                        Batch batch = reader.poll(Duration.ofMillis(20));
                        return batch != null && !batch.checkpoint().copying();
                    });
                } catch (CdcException e) {
                    failures.add(e);
                }
            });
        });
        assertThat(failures)
                .isNotEmpty()
                .filteredOn(failure -> failure.code() != ErrorCode.SOURCE_UNAVAILABLE)
                .map(failure -> failure.getMessage() + " " + failure.getCause())
                .isEmpty();
    }

    private static void assertRetried(Throwable failure) {
        assertThat(CdcException.from(failure).code()).as("%s", failure).isEqualTo(ErrorCode.SOURCE_UNAVAILABLE);
    }

    private ChangeReader read(Source source, Job job) {
        return ChangeReader.open(
                source,
                job.checkpoint(),
                TestReader.options(folder.resolve(job.database().name())));
    }

    private record Job(TestDatabase database, FaultProxy link, Checkpoint checkpoint) {
        /** Through the proxy. */
        Source open(String silenceSeconds) {
            SourceConfig direct = SourceConfigs.of(database);
            Endpoint at = ((SourceConfig.Jdbc) direct).endpoint();
            String limit = silenceSeconds + (direct instanceof SourceConfig.MySql ? "000" : "");
            Endpoint proxied = new Endpoint(
                    at.host(),
                    link.port(),
                    Map.of("socketTimeout", limit),
                    at.driver(),
                    at.user(),
                    at.password(),
                    at.tls(),
                    SourceConfigs.ZONE);
            return Sources.open(
                    direct instanceof SourceConfig.Postgres postgres
                            ? new SourceConfig.Postgres(
                                    proxied, postgres.database(), postgres.slot(), postgres.publication())
                            : new SourceConfig.MySql(proxied, ((SourceConfig.MySql) direct).serverId()));
        }
    }

    private static Void withJob(Engine engine, StartOffset offset, Consumer<Job> work) throws Exception {
        try (TestDatabase database = TestDatabases.shared(engine).newDatabase();
                FaultProxy link = new FaultProxy(database.server());
                Source direct = Sources.open(SourceConfigs.of(database))) {
            database.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0), (2, 0)");
            Checkpoint start =
                    direct.start(new ReadRequest(List.of(SourceConfigs.table(database, "t")), offset, false));
            work.accept(new Job(database, link, start));
            return null;
        }
    }
}
