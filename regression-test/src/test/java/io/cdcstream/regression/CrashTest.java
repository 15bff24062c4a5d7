package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.ChurnedTable.Key;
import io.cdcstream.regression.ChurnedTable.RowState;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills the server during the copy and during the log, under writes, and expects exact targets. */
class CrashTest {
    private static final int ROWS = 10_000;
    private static final int KILLS_IN_EACH_PHASE = 2;
    private static final String COPIED = "op = 'r'";
    private static final String LOGGED = "op <> 'r'";

    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private ServerProcess server;
    private SqlEndpoint target;

    @BeforeEach
    void startServer() throws IOException {
        server = new ServerProcess(Build.launcher()).start();
        server.execute("CREATE DATABASE db1");
        target = server.in("db1");
    }

    @AfterEach
    void stopAll() {
        writer.shutdownNow();
        server.close();
    }

    @ParameterizedTest
    @EnumSource
    void targetsAreExactAfterKills(Engine engine) throws Exception {
        try (TestDatabase source = TestDatabases.shared(engine).newDatabase();
                FaultProxy link = new FaultProxy(source.server());
                ChurnedTable integers = new ChurnedTable(source, Key.INTEGER, ROWS);
                ChurnedTable texts = new ChurnedTable(source, Key.TEXT, ROWS)) {
            List<ChurnedTable> tables = List.of(integers, texts);
            // With 200 splits for each job, the slow link keeps every copy going for far longer than the kills take.
            link.setLatency(Duration.ofMillis(40));
            tables.parallelStream().forEach(table -> createJobs(table, source, link));
            Future<?> writes = writer.scheduleWithFixedDelay(
                    () -> tables.forEach(ChurnedTable::commitSomeChanges), 0, 15, TimeUnit.MILLISECONDS);

            for (int kill = 0; kill < KILLS_IN_EACH_PHASE; kill++) {
                killOnceThereAreMore(COPIED, tables);
                assertThat(offsets()).as("copies under way").hasSize(4).allMatch(offset -> offset.startsWith("["));
            }
            link.setLatency(Duration.ZERO);
            waitForJobs(tables);
            for (int kill = 0; kill < KILLS_IN_EACH_PHASE; kill++) {
                killOnceThereAreMore(LOGGED, tables);
                assertThat(offsets())
                        .as("logs followed")
                        .hasSize(4)
                        .allMatch(offset -> offset.contains("binlog-split"));
            }

            if (writes.isDone()) {
                writes.get();
            }
            writer.shutdown();
            assertThat(writer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            waitForJobs(tables);
            for (ChurnedTable table : tables) {
                checkKeyed(table, source);
                checkAppending(table);
            }
            server.kill();
        }
    }

    private void createJobs(ChurnedTable table, TestDatabase source, FaultProxy link) {
        Function<String, String> call = option -> SourceParameters.call(
                source,
                "jdbc_url",
                link.jdbcUrl(source),
                "table",
                table.name(),
                "offset",
                "initial",
                "snapshot_split_size",
                "50",
                "snapshot_parallelism",
                table.name().startsWith("text") ? "2" : "1",
                option,
                "true");
        target.execute(
                "CREATE TABLE %s_keyed (id %s, version INT) UNIQUE KEY (id)"
                        .formatted(table.name(), table.targetKeyType()),
                "CREATE TABLE %s_appending (id %s, version INT, op CHAR(1)) DUPLICATE KEY (id)"
                        .formatted(table.name(), table.targetKeyType()),
                """
                CREATE JOB %1$s_keyed ON STREAMING DO INSERT INTO %1$s_keyed (id, version, __DORIS_DELETE_SIGN__)
                SELECT id, version, __DORIS_DELETE_SIGN__ FROM %2$s
                """.formatted(table.name(), call.apply("include_delete_sign")),
                """
                CREATE JOB %1$s_appending ON STREAMING DO INSERT INTO %1$s_appending
                SELECT id, version, __CDC_OP__ FROM %2$s
                """.formatted(table.name(), call.apply("include_metadata")));
    }

    private void killOnceThereAreMore(String kind, List<ChurnedTable> tables) {
        Supplier<List<Long>> counts = () -> tables.stream()
                .map(table -> "SELECT count(*) FROM %s_appending WHERE %s".formatted(table.name(), kind))
                .map(sql -> Long.parseLong(target.queryValue(sql)))
                .toList();
        List<Long> before = counts.get();
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(counts.get())
                        .as(server::log)
                        .zipSatisfy(before, (now, earlier) -> assertThat(now).isGreaterThan(earlier)));
        server.kill();
        server.start();
    }

    private List<String> offsets() {
        return target.query("SELECT CurrentOffset FROM jobs('type' = 'insert')").stream()
                .map(row -> row.get(0))
                .toList();
    }

    private void waitForJobs(List<ChurnedTable> tables) {
        for (ChurnedTable table : tables) {
            target.execute(
                    "WAIT JOB %s_keyed TIMEOUT 120".formatted(table.name()),
                    "WAIT JOB %s_appending TIMEOUT 120".formatted(table.name()));
        }
    }

    private void checkKeyed(ChurnedTable table, TestDatabase source) {
        List<RowState> wanted = states(source, table.name());
        List<RowState> actual = states(target, table.name() + "_keyed");
        assertThat(surplus(wanted, actual))
                .as("missing from %s_keyed", table.name())
                .isEmpty();
        assertThat(surplus(actual, wanted))
                .as("too many in %s_keyed", table.name())
                .isEmpty();
    }

    private void checkAppending(ChurnedTable table) {
        String name = table.name() + "_appending";
        List<RowState> logged = states(target, name + " WHERE " + LOGGED);
        assertThat(surplus(table.loggedRows(), logged))
                .as("changes missing from " + name)
                .isEmpty();
        assertThat(surplus(logged, table.loggedRows()))
                .as("changes too many in " + name)
                .isEmpty();
        // A first row that was changed later may have been copied before that, or not at all.
        List<RowState> copied = states(target, name + " WHERE " + COPIED);
        assertThat(surplus(table.untouchedRows(), copied))
                .as("rows not copied to " + name)
                .isEmpty();
        assertThat(surplus(copied, table.initialRows()))
                .as("states twice in " + name)
                .isEmpty();
    }

    private static List<RowState> states(SqlEndpoint database, String from) {
        return database.query("SELECT id, version FROM " + from).stream()
                .map(row -> new RowState(row.get(0), row.get(1)))
                .toList();
    }

    /** What is left of {@code rows} after taking each of {@code others} out once. */
    private static List<RowState> surplus(Collection<RowState> rows, Collection<RowState> others) {
        Map<RowState, Integer> allowance = new HashMap<>();
        others.forEach(row -> allowance.merge(row, 1, Integer::sum));
        return rows.stream()
                .filter(row -> allowance.merge(row, -1, Integer::sum) < 0)
                .toList();
    }
}
