package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.ABSENT;
import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.job.target.Comparison;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.target.Sink;
import io.cdcstream.target.Plans;
import io.cdcstream.tvf.InsertPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that is just large enough to get an overlay, with the ids from 0 and the group 1 in each row. */
class OverlayTest {
    private static final int ROWS = Overlays.LARGE_TABLE_ROWS;
    private static final String FIRST_ROWS = "SELECT id, grp FROM t WHERE id < 3 OR id IS NULL ORDER BY id";

    @TempDir
    Path folder;

    private Tables tables;

    @BeforeEach
    void fill() {
        try (Tables empty = new Tables(folder)) {
            empty.run("CREATE TABLE t (id BIGINT, grp INT, name VARCHAR(9)) UNIQUE KEY (id)");
        }
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            engine.connect().execute("INSERT INTO t1 SELECT range, 1, NULL FROM range(%s)".formatted(ROWS));
        }
        tables = new Tables(folder);
    }

    @AfterEach
    void close() {
        tables.close();
    }

    /** A filter takes the rows through a stage. */
    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "grp > 0")
    void queriesSeeEveryBatchWhileFoldsComeAndGo(String filter) {
        int[] groups = new int[ROWS];
        Arrays.fill(groups, 1);
        Random random = new Random(1);
        try (Sink sink = open(filter)) {
            for (int batch = 0; batch < 16; batch++) {
                int size = (int) (batch == 12 ? 2 * Overlay.FULL.rows() : Overlay.FULL.rows() / 4);
                sink.apply(randomChanges(random, groups, size).batch(), "batch " + batch);

                long count = Arrays.stream(groups).filter(group -> group > 0).count();
                long sum = 0;
                for (int id = 0; id < ROWS; id++) {
                    sum += (long) id * groups[id];
                }
                assertThat(tables.query("SELECT count(*), sum(id * grp) FROM t"))
                        .as("batch %d", batch)
                        .containsExactly(count + "|" + sum);
            }
        }
    }

    @Test
    void aSmallBatchLeavesTheLargeTableAloneAndTheFileToThisRelease() {
        changeFirstRows();
        tables.close();

        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            assertThat(engine.connect().value("SELECT count(*) FROM t1 WHERE c2 = 1"))
                    .isEqualTo("" + ROWS);
            assertThat(engine.connect().value("SELECT format FROM catalog")).isEqualTo("2");
        }
        tables = new Tables(folder);
    }

    @Test
    void itsRowsSurviveACrashWithThePosition(@TempDir Path copy) throws IOException {
        changeFirstRows();

        try (Tables crashed = tables.afterCrash(copy);
                Sink sink = crashed.database.open(1, List.of(plan(null)))) {
            assertThat(crashed.database.recover(1)).contains("changed");
            assertThat(crashed.query(FIRST_ROWS)).containsExactly("NULL|7", "0|5", "2|1");

            sink.apply(
                    new Changes()
                            .delete(row(null, 7, null))
                            .insert(row(1, 9, null))
                            .batch(),
                    "again");
            assertThat(crashed.query(FIRST_ROWS)).containsExactly("0|5", "1|9", "2|1");
        }
    }

    @Test
    void statementsWorkOnItsRowsToo() {
        changeFirstRows();
        assertThat(tables.query("SELECT table_rows FROM information_schema.tables WHERE table_name = 't'"))
                .containsExactly("" + ROWS);
        assertThat(tables.run("UPDATE t SET grp = grp + 1 WHERE id < 2").affectedRows())
                .isEqualTo(1);
        assertThat(tables.query(FIRST_ROWS)).containsExactly("NULL|7", "0|6", "2|1");

        changeFirstRows();
        tables.run("INSERT INTO t VALUES (1, 3, 'a')");
        assertThat(tables.query(FIRST_ROWS)).containsExactly("NULL|7", "0|5", "1|3", "2|1");

        changeFirstRows();
        tables.run("DELETE FROM t WHERE grp = 5");
        assertThat(tables.query(FIRST_ROWS)).containsExactly("NULL|7", "2|1");

        for (String change : List.of("ADD COLUMN more INT DEFAULT 4", "MODIFY COLUMN grp BIGINT")) {
            changeFirstRows();
            tables.run("ALTER TABLE t " + change);
            assertThat(tables.query("SELECT grp, more FROM t WHERE id IN (0, 1)"))
                    .containsExactly("5|4");
        }

        changeFirstRows();
        tables.run("TRUNCATE TABLE t");
        assertThat(tables.query(FIRST_ROWS)).isEmpty();
        assertThat(tables.database.holdsRows(plan(null))).isFalse();
        try (Sink sink = tables.database.open(2, List.of(plan(null)))) {
            sink.apply(new Changes().insert(row(1, 1, null)).batch(), "another job");
        }
        assertThat(tables.database.holdsRows(plan(null))).isTrue();

        tables.run("DROP TABLE t");
        tables.close();
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            assertThat(engine.connect().list("FROM duckdb_tables() WHERE starts_with(table_name, 't1')"))
                    .isEmpty();
        }
        tables = new Tables(folder);
    }

    @Test
    void aTruncationOfTheSourceRemovesItsRowsToo() {
        changeFirstRows();
        try (Sink sink = open(null)) {
            sink.apply(new Changes().truncate().insert(row(1, 2, null)).batch(), "truncated");
        }
        assertThat(tables.query("SELECT id, grp FROM t")).containsExactly("1|2");
    }

    @Test
    void aComparisonSeesItsRows() {
        changeFirstRows();
        try (Comparisons comparisons = tables.database.compare(1)) {
            Comparison comparison = comparisons.of(plan(null), new Comparison.Extent(1, "id < 3", List.of("grp")));
            comparison.begin();

            Comparison.Verdicts verdicts = comparison.compare(new Changes()
                    .copy(row(0, 5, null), row(1, 1, null), row(2, 2, null))
                    .batch());

            assertThat(verdicts.missing().stream()).containsExactly(1);
            assertThat(verdicts.different().stream()).containsExactly(2);
        }
    }

    @Test
    void aStatementThatBeganBeforeItExistedMissesNoRow() {
        tables.close();
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT);
                EngineConnection connection = engine.connect()) {
            Catalog catalog = Catalog.load(connection);
            Overlays overlays = catalog.overlays();
            TableDefinition table = catalog.tables("db").get(0);
            Overlay.Load batch = new Overlay.Load(1, 1);

            assertThat(overlays.reading(() -> overlays.prepare(connection, table, batch))
                            .isOverlay())
                    .isFalse();
            assertThat(overlays.reading(() -> overlays.prepare(connection, table, batch))
                            .isOverlay())
                    .isTrue();
        }
        tables = new Tables(folder);
    }

    @Test
    void aFoldThatFailsInTheBackgroundLosesNoRow() {
        tables.close();
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT);
                EngineConnection connection = engine.connect();
                EngineConnection obstacle = engine.connect()) {
            Catalog catalog = Catalog.load(connection);
            Overlays overlays = catalog.overlays();
            TableDefinition table = catalog.tables("db").get(0);
            overlays.prepare(connection, table, Overlay.FULL).insert(connection, "(SELECT 0 c1, 5 c2, NULL c3)");
            obstacle.execute("BEGIN");
            obstacle.execute("DELETE FROM t1 WHERE c1 = 0");

            // The second finds it overfull, and begins the fold.
            overlays.prepare(connection, table, Overlay.FULL);
            overlays.prepare(connection, table, Overlay.FULL);
            assertThatThrownBy(() -> overlays.fold(connection, table)).hasStackTraceContaining("Conflict on tuple");

            obstacle.execute("ROLLBACK");
            overlays.fold(connection, table);
            assertThat(connection.list("SELECT c2 FROM t1 WHERE c1 = 0")).hasToString("[[5]]");
        }
        tables = new Tables(folder);
    }

    @Test
    void anIdleJobFoldsIt() {
        Plans plans = new Plans(List.of(plan(null)));
        tables.close();
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT);
                EngineConnection connection = engine.connect();
                Sink sink = new EmbeddedSink(Catalog.load(connection), engine.connect(), 1, plans)) {
            sink.apply(new Changes().update(row(0, 1, null), row(0, 5, null)).batch(), "changed");
            assertThat(connection.value("SELECT count(*) FROM t1_overlay")).isEqualTo("1");

            await().atMost(Duration.ofMinutes(1)).until(() -> {
                sink.apply(new Changes().batch(), "idle");
                return connection.value("SELECT count(*) FROM t1_overlay").equals("0");
            });
            assertThat(connection.list("SELECT c2 FROM t1 WHERE c1 = 0")).hasToString("[[5]]");
        }
        tables = new Tables(folder);
    }

    private void changeFirstRows() {
        try (Sink sink = open(null)) {
            sink.apply(new Changes().insert(row(null, 7, null)).batch(), "inserted");
            sink.apply(
                    new Changes()
                            .update(row(0, 1, null), row(0, 5, null))
                            .delete(row(1, ABSENT, ABSENT))
                            .batch(),
                    "changed");
        }
    }

    /** Among few enough ids for many to change again while they are being folded. A group of 0 is a missing row. */
    private static Changes randomChanges(Random random, int[] groups, int size) {
        Changes changes = new Changes();
        for (int i = 0; i < size; i++) {
            int id = random.nextInt(ROWS / 10) * 10;
            Object[] before = row(id, groups[id], null);
            boolean existed = groups[id] > 0;
            groups[id] = existed && random.nextInt(4) == 0 ? 0 : 1 + random.nextInt(1000);
            if (groups[id] == 0) {
                changes.delete(before);
            } else if (existed) {
                changes.update(before, row(id, groups[id], "a"));
            } else {
                changes.insert(row(id, groups[id], "b"));
            }
        }
        return changes;
    }

    private Sink open(String filter) {
        return tables.database.open(1, List.of(plan(filter)));
    }

    private InsertPlan plan(String filter) {
        return Changes.plan(tables, "t", true, filter, "id", "grp", "name");
    }
}
