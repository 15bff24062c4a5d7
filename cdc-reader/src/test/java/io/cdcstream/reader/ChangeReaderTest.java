package io.cdcstream.reader;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static io.cdcstream.source.StartOffset.Keyword.SNAPSHOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableChanges;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ChangeReaderTest {
    private static final int SMALL_BATCH = 64 << 10;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aTransactionLargerThanABatchResumesWhereItWasCut(Engine engine) {
        try (TestDatabase database = withTable(engine);
                TestReader reader = reader(database, LATEST, 100)) {
            database.execute(insert(0, 3000, 100));
            reader.readUntil(() -> reader.checkpoint().position().consumed() > 0);
            reader.restart();
            reader.catchUp();

            assertThat(reader.allLines()).isEqualTo(expected("c", 3000, 100));
            assertThat(reader.checkpoint().position().consumed()).isZero();
            assertBounded(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void smallerTransactionsAreNeverCut(Engine engine) {
        try (TestDatabase database = withTable(engine);
                TestReader reader = reader(database, LATEST, 100)) {
            database.execute(IntStream.range(0, 30)
                    .mapToObj(i -> insert(i * 100, i * 100 + 100, 100))
                    .toArray(String[]::new));

            assertThat(reader.catchUp()).isEqualTo(expected("c", 3000, 100));
            assertThat(reader.batches())
                    .allSatisfy(batch ->
                            assertThat(TestReader.lines(batch).size() % 100).isZero());
            assertBounded(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void wideRowsAreCopiedInSplitsThatFitTheByteLimit(Engine engine) {
        try (TestDatabase database = withTable(engine)) {
            database.execute(insert(0, 200, 5000));
            try (TestReader reader = reader(database, SNAPSHOT, 8096)) {
                assertThat(reader.catchUp()).containsExactlyInAnyOrderElementsOf(expected("r", 200, 5000));
                assertThat(reader.checkpoint().finished()).isTrue();
                assertBounded(reader);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, Flink CDC MySqlChunkSplitter", "POSTGRES, Flink CDC PostgresChunkSplitter"})
    void flinkPlansTheSplitsOfAPlainKey(Engine engine, String planner) {
        try (TestDatabase database = withTable(engine)) {
            database.execute(insert(0, 1000, 1), engine == Engine.MYSQL ? "ANALYZE TABLE t" : "ANALYZE t");
            try (TestReader reader = reader(database, INITIAL, 100)) {
                assertThat(reader.catchUp()).containsExactlyInAnyOrderElementsOf(expected("r", 1000, 1));
                assertThat(reader.copyStatus().planner()).isEqualTo(planner);
                assertThat(reader.copyStatus().splits()).isBetween(9L, 12L);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aTruncationStartsItsBatch(Engine engine) {
        try (TestDatabase database = withTable(engine);
                TestReader reader = reader(database, LATEST, 100)) {
            database.execute(insert(0, 1, 1), "TRUNCATE TABLE t", insert(1, 2, 1));

            assertThat(reader.catchUp()).containsExactly("c 0|x", "truncate", "c 1|x");
            assertThat(reader.batches())
                    .anySatisfy(batch -> assertThat(TestReader.lines(batch)).startsWith("truncate"));
        }
    }

    @Test
    void aSnapshotAloneStopsWhenAColumnChangesItsType() {
        try (TestDatabase database = TestDatabases.mysql().newDatabase()) {
            database.execute("CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(9,2))", "INSERT INTO t VALUES (1, 1.5)");
            try (TestReader reader = reader(database, SNAPSHOT, 100)) {
                database.execute("ALTER TABLE t MODIFY v DECIMAL(9,4)");

                assertThatThrownBy(reader::catchUp).hasMessageContaining("changed during its snapshot");
                assertThat(reader.allLines()).isEmpty();
            }
        }
    }

    @Test
    void closingDoesNotWaitForASplitterThatALockHoldsUp() throws SQLException {
        try (TestDatabase database = withTable(Engine.MYSQL)) {
            database.execute(insert(0, 1000, 1), "ANALYZE TABLE t");
            try (TestReader reader = reader(database, SNAPSHOT, 100);
                    Connection locker = database.connect()) {
                locker.createStatement().execute("LOCK TABLES t WRITE");
                String blocked = "SELECT id FROM information_schema.processlist WHERE state LIKE '%metadata lock'"
                        + " AND info LIKE '%" + database.name() + "%'";
                reader.readUntil(() -> !database.query(blocked).isEmpty());

                assertThat(CompletableFuture.runAsync(reader::restart)).succeedsWithin(Duration.ofSeconds(30));
            }
        }
    }

    @Test
    void theLastRowsOfACopyAreNotHeldBackForMore() {
        try (TestDatabase database = withTable(Engine.POSTGRES)) {
            database.execute(insert(0, 3, 1));
            try (TestReader reader = reader(database, INITIAL, 100)) {
                reader.awaitFull();

                assertThat(reader.readUntil(() -> !reader.batches().isEmpty())).isEqualTo(expected("r", 3, 1));
            }
        }
    }

    private static void assertBounded(TestReader reader) {
        assertThat(reader.batches().stream().flatMap(batch -> batch.entries().stream()))
                .hasSizeGreaterThan(3)
                .allSatisfy(
                        entry -> assertThat(((TableChanges) entry).byteSize()).isLessThan(SMALL_BATCH * 3 / 2));
    }

    private TestReader reader(TestDatabase database, StartOffset offset, int splitRows) {
        ReaderOptions options = new ReaderOptions(splitRows, 2, true, true, SMALL_BATCH, folder);
        return new TestReader(SourceConfigs.of(database), offset, options, SourceConfigs.table(database, "t"));
    }

    private static TestDatabase withTable(Engine engine) {
        TestDatabase database = TestDatabases.shared(engine).newDatabase();
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)");
        return database;
    }

    private static String insert(int from, int to, int width) {
        return IntStream.range(from, to)
                .mapToObj(id -> "(" + id + ", repeat('x', " + width + "))")
                .collect(joining(",", "INSERT INTO t VALUES ", ""));
    }

    private static List<String> expected(String operation, int rows, int width) {
        return IntStream.range(0, rows)
                .mapToObj(id -> operation + " " + id + "|" + "x".repeat(width))
                .toList();
    }
}
