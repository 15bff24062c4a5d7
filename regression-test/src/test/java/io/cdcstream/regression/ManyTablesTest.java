package io.cdcstream.regression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A database of 500 tables in one job, with a heap of 1 GB. It prints how long each step took, and judges none by that. */
@Tag("long")
@Timeout(3600)
class ManyTablesTest {
    private static final int TABLES = Integer.getInteger("cdc.test.tables", 500);
    private static final int ADDED = 10;
    private static final int ROWS = 200;
    private static final String WAIT = "WAIT JOB j TIMEOUT 1200";

    private TestDatabase source;
    private ServerProcess server;
    private SqlEndpoint target;

    @ParameterizedTest
    @EnumSource
    void intoTheEmbeddedTables(Engine engine) throws Exception {
        run(engine, null);
    }

    @ParameterizedTest
    @EnumSource
    void intoTheStandIn(Engine engine) throws Exception {
        try (DorisStandIn doris = DorisStandIn.start()) {
            run(engine, doris);
            assertThat(doris.unknownCalls()).isEmpty();
        }
    }

    private void run(Engine engine, DorisStandIn doris) throws Exception {
        System.out.printf("%d tables from %s into %s%n", TABLES, engine, doris == null ? "DuckDB" : "the stand-in");
        // A server of its own, so that every reader of its log is the job's.
        try (SourceServer database = TestDatabases.start(engine);
                ServerProcess process = new ServerProcess(Build.launcher(Build.classPath(Build.CHECKOUT), "-Xmx1g"))) {
            source = database.newDatabase();
            server = (doris == null ? process : process.inFrontOf(doris)).start();
            server.execute("CREATE DATABASE d");
            target = server.in("d");
            createTables(0, TABLES);

            step("CREATE JOB", () -> target.execute(createJob()));
            catchUp("the copy", TABLES);

            changeEveryTable(1);
            catchUp("a transaction on all tables", TABLES);

            source.execute(Stream.of(
                            each(0, TABLES / 10, "ALTER TABLE t%d ADD COLUMN plain INT"),
                            each(TABLES / 10, TABLES / 5, "ALTER TABLE t%d ADD COLUMN filled INT DEFAULT 7"),
                            each(TABLES / 5, TABLES / 4, "ALTER TABLE t%d RENAME COLUMN note TO remark"))
                    .flatMap(Stream::of)
                    .toArray(String[]::new));
            createTables(TABLES, TABLES + ADDED);
            changeEveryTable(2);
            catchUp("DDL on a quarter of them, and new tables", TABLES + ADDED);

            target.execute("DELETE FROM t1 WHERE id = 50");
            step(
                    "VERIFY JOB ... REPAIR",
                    () -> assertThat(rows(target, List.of("VERIFY JOB j REPAIR")))
                            .hasSize(TABLES + ADDED)
                            .filteredOn(row -> !row.subList(2, 5).equals(List.of("0", "0", "0")))
                            .containsExactly(List.of("d.t1", "198", "1", "0", "0", "missing (id=50)")));
            step("RESYNC JOB", () -> target.execute("RESYNC JOB j"));
            System.out.println("  " + peakMemory());

            server.kill();
            changeEveryTable(3);
            step("a start after kill -9", server::start);
            catchUp("a transaction that it missed", TABLES + ADDED);

            assertThat(rows(target, List.of("SHOW TABLES"))).hasSize(TABLES + ADDED);
            assertThat(server.log()).doesNotContain("WARN", "ERROR");
        }
    }

    private String createJob() {
        Map<String, String> keys = SourceParameters.of(source);
        String type = keys.remove("type");
        return "CREATE JOB j ON STREAMING FROM %s (%s, 'offset' = 'initial') TO DATABASE d"
                .formatted(type, SourceParameters.asSql(keys));
    }

    private void createTables(int from, int to) {
        String rows = IntStream.range(0, ROWS)
                .mapToObj("(%d, %<d, 1.25, 'row %<d')"::formatted)
                .collect(joining(", "));
        source.execute(each(
                from, to, "CREATE TABLE t%d (id INT PRIMARY KEY, n BIGINT, price DECIMAL(10, 2), note VARCHAR(100))"));
        source.execute(each(from, to, "INSERT INTO t%d VALUES " + rows));
    }

    private void changeEveryTable(int time) {
        List<String> statements = new ArrayList<>(List.of("BEGIN"));
        statements.addAll(List.of(each(0, TABLES, "UPDATE t%d SET n = n + %<d WHERE id < 20")));
        statements.addAll(List.of(each(0, TABLES, "DELETE FROM t%d WHERE id = " + time)));
        statements.add("COMMIT");
        source.execute(statements.toArray(String[]::new));
    }

    private void catchUp(String what, int tables) {
        step(what, () -> target.execute(WAIT));
        List<String> all = List.of(each(0, tables, "SELECT %d, t.* FROM t%<d t ORDER BY id"));
        assertThat(rows(target, all)).isEqualTo(rows(source, all));
        assertThat(target.query("SELECT Status, FailedTaskCount, Warnings FROM jobs('type' = 'insert')"))
                .containsExactly(List.of("RUNNING", "0", ""));
        List<String> readers = source.server().engine() == Engine.MYSQL
                ? List.of("information_schema.processlist WHERE command LIKE 'Binlog Dump%'")
                : List.of("pg_replication_slots", "pg_stat_replication");
        for (String reader : readers) {
            // The source takes a moment to notice that an earlier connection has ended.
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(source.queryValue("SELECT count(*) FROM " + reader))
                            .as(reader)
                            .isEqualTo("1"));
        }
    }

    private String peakMemory() throws IOException {
        Path status = Path.of("/proc", Long.toString(server.pid()), "status");
        return Files.exists(status)
                ? Files.readAllLines(status).stream()
                        .filter(line -> line.startsWith("VmHWM"))
                        .collect(joining("", "Peak resident memory: ", ""))
                : "";
    }

    private static List<List<String>> rows(SqlEndpoint database, List<String> queries) {
        List<List<String>> rows = new ArrayList<>();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            for (String query : queries) {
                statement.execute(query);
                rows.addAll(SqlEndpoint.rows(statement.getResultSet()));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return rows;
    }

    private static String[] each(int from, int to, String statement) {
        return IntStream.range(from, to).mapToObj(statement::formatted).toArray(String[]::new);
    }

    private static void step(String what, Runnable work) {
        long began = System.nanoTime();
        work.run();
        System.out.printf("  %-45s %6.1f s%n", what, (System.nanoTime() - began) / 1e9);
    }
}
