package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many jobs in one process with a heap of 1 GB, and nothing left of them afterwards. */
class ManyJobsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final String JOBS_TABLE = "jobs('type' = 'insert')";

    /** A Java thread's line in a thread dump. */
    private static final Pattern THREAD = Pattern.compile("(?m)^\"(.*)\" #\\d+");

    @Test
    void aFewOnBothSources() throws IOException {
        try (TestDatabase mysql = TestDatabases.mysql().newDatabase();
                TestDatabase postgres = TestDatabases.postgres().newDatabase()) {
            run(List.of(mysql, postgres), 6, 1);
        }
    }

    /** The copies and the backlog are each larger than the heap. */
    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void fiftyWithMoreDataThanTheHeapHolds(Engine engine) throws IOException {
        try (TestDatabase source = TestDatabases.shared(engine).newDatabase()) {
            run(List.of(source), 50, 128);
        }
    }

    private static void run(List<TestDatabase> sources, int jobs, int hundredsOfRows) throws IOException {
        sources.forEach(source -> fill(source, hundredsOfRows));
        try (ServerProcess server =
                new ServerProcess(Build.launcher(Build.classPath(Build.CHECKOUT), "-Xmx1g")).start()) {
            server.execute("CREATE DATABASE d");
            SqlEndpoint sql = server.in("d");
            forEach(sql, jobs, "CREATE TABLE t%d (id INT, n INT, filler STRING) UNIQUE KEY (id)"::formatted);
            IntFunction<String> create = job -> createJob(job, sources.get(job % sources.size()));

            // Libraries start some threads once, with the first job.
            forEach(sql, sources.size(), create);
            forEach(sql, sources.size(), "WAIT JOB j%d"::formatted);
            forEach(sql, sources.size(), "DROP JOB j%d"::formatted);
            forEach(sql, sources.size(), "TRUNCATE TABLE t%d"::formatted);
            Map<String, Long> before = threads(server);
            before.keySet().removeIf(name -> name.matches("cdc-(job|log|snapshot|source|.*work).*"));

            forEach(sql, jobs, create);
            forEach(sql, jobs, "WAIT JOB j%d TIMEOUT 600"::formatted);
            sources.forEach(source -> source.execute("UPDATE t SET n = n + 1", "DELETE FROM t WHERE id < 10"));
            forEach(sql, jobs, "WAIT JOB j%d TIMEOUT 600"::formatted);

            assertThat(sql.query("SELECT DISTINCT Status, FailedTaskCount, Warnings FROM " + JOBS_TABLE))
                    .containsExactly(List.of("RUNNING", "0", ""));
            String digest = "SELECT count(*), sum(id), sum(n), sum(length(filler)) FROM t";
            List<List<String>> expected = sources.get(0).query(digest);
            for (int job = 0; job < jobs; job++) {
                assertThat(sql.query(digest + job)).isEqualTo(expected);
            }
            assertThat(threads(server)).containsEntry("cdc-log", (long) jobs);
            assertThat(sources.stream().mapToLong(ManyJobsTest::connections).sum())
                    .isGreaterThanOrEqualTo(jobs);

            forEach(sql, jobs / 3, "PAUSE JOB j%d"::formatted);
            forEach(sql, jobs, "DROP JOB j%d"::formatted);
            await().atMost(PATIENCE).untilAsserted(() -> {
                assertThat(sources)
                        .allSatisfy(source -> assertThat(connections(source)).isZero());
                assertThat(threads(server))
                        .allSatisfy((name, count) ->
                                assertThat(count).as(name).isLessThanOrEqualTo(before.getOrDefault(name, 0L)));
            });
            assertThat(server.log()).doesNotContain("WARN", "ERROR");
        }
    }

    private static void fill(TestDatabase source, int hundreds) {
        String user = source.name();
        source.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, filler VARCHAR(2000))",
                IntStream.range(0, 100)
                        .mapToObj("(%d, 0, repeat('x', 2000))"::formatted)
                        .collect(joining(", ", "INSERT INTO t VALUES ", "")));
        for (int rows = 100; rows < 100 * hundreds; rows *= 2) {
            source.execute("INSERT INTO t SELECT id + %d, n, filler FROM t".formatted(rows));
        }
        String password = source.server().password();
        if (source.server().engine() == Engine.MYSQL) {
            source.execute(
                    "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, password),
                    "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
        } else {
            source.execute("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'".formatted(user, password));
        }
    }

    private static String createJob(int job, TestDatabase source) {
        return ("CREATE JOB j%1$d ON STREAMING DO INSERT INTO t%1$d (id, n, filler, __DORIS_DELETE_SIGN__)"
                        + " SELECT id, n, filler, __DORIS_DELETE_SIGN__ FROM %2$s")
                .formatted(
                        job,
                        SourceParameters.call(
                                source,
                                "user",
                                source.name(),
                                "table",
                                "t",
                                "offset",
                                "initial",
                                "include_delete_sign",
                                "true"));
    }

    private static void forEach(SqlEndpoint sql, int jobs, IntFunction<String> statement) {
        sql.execute(IntStream.range(0, jobs).mapToObj(statement).toArray(String[]::new));
    }

    /** Those of the jobs' own account. */
    private static long connections(TestDatabase source) {
        String sessions = source.server().engine() == Engine.MYSQL
                ? "information_schema.processlist WHERE user"
                : "pg_stat_activity WHERE usename";
        return Long.parseLong(source.queryValue("SELECT count(*) FROM %s = '%s'".formatted(sessions, source.name())));
    }

    /** How many of each name, without the number at its end. */
    private static Map<String, Long> threads(ServerProcess server) throws IOException {
        Process jcmd = new ProcessBuilder(ChildJvm.program("jcmd"), Long.toString(server.pid()), "Thread.print")
                .redirectErrorStream(true)
                .start();
        String dump = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        assertThat(dump).contains("\"main\"");
        return THREAD.matcher(dump)
                .results()
                .map(thread -> thread.group(1).replaceAll("-?\\d+", ""))
                .filter(name -> !name.contains("CompilerThread"))
                .collect(groupingBy(name -> name, HashMap::new, counting()));
    }
}
