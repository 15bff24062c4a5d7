package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Wide tables under the lowest limit that the server takes. */
class LowMemoryTest {
    private static final long LIMIT = 64L << 20;

    @TempDir
    Path folder;

    /**
     * The rows fit while they are the transaction's own, and no longer once the commit adds them to the table. For the
     * wider table a checkpoint does not fit either.
     */
    @ParameterizedTest
    @CsvSource({"100, 3000, false", "60, 40000, true"})
    void aCommitThatRunsOutOfItLeavesNothingInLaterRows(int width, int rows, boolean checkpointFits) {
        String values = IntStream.range(0, width).mapToObj(i -> "range c" + i).collect(joining(", "));
        String insert = "INSERT INTO t SELECT " + values + " FROM range(%s, %s)";
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            engine.connect().execute("CREATE TABLE t AS SELECT %s FROM range(10)".formatted(values));
        }
        try (Engine engine = Engine.open(folder, LIMIT)) {
            EngineConnection failing = engine.connect();
            EngineConnection other = engine.connect();
            failing.execute(insert.formatted(10, 11));

            assertThatThrownBy(() -> failing.transaction(() -> failing.execute(insert.formatted(100, 100 + rows))))
                    .hasMessageContaining("--memory-limit")
                    .hasStackTraceContaining("Failed to commit");
            assertThatThrownBy(() -> other.execute(insert.formatted(11, 12))).hasMessageContaining("opened again");

            other.renew();
            other.reset();
            assertThat(other.value("SELECT wal_size FROM pragma_database_size()")
                            .equals("0 bytes"))
                    .isEqualTo(checkpointFits);
            other.execute(insert.formatted(11, 12));
        }
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            assertThat(engine.connect().list("SELECT count(*), max(c0), max(c%s) FROM t".formatted(width - 1)))
                    .hasToString("[[12, 11, 11]]");
        }
    }

    @Test
    void aTableThatCouldNotBeFoldedInItGetsNoOverlay() {
        String columns = IntStream.range(0, 20).mapToObj(i -> "v" + i + " INT").collect(joining(", "));
        try (Tables tables = new Tables(folder)) {
            tables.run("CREATE TABLE t (id BIGINT, %s) UNIQUE KEY (id)".formatted(columns));
        }
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            engine.connect().execute("INSERT INTO t1 (c1) FROM range(%s)".formatted(Overlays.LARGE_TABLE_ROWS));
        }
        assertThat(writesToOverlay(LIMIT)).isFalse();
        assertThat(writesToOverlay(2 * LIMIT)).isTrue();
        assertThat(writesToOverlay(LIMIT)).as("though it has one").isFalse();
    }

    private boolean writesToOverlay(long limit) {
        try (Engine engine = Engine.open(folder, limit);
                EngineConnection connection = engine.connect()) {
            Catalog catalog = Catalog.load(connection);
            return catalog.overlays()
                    .prepare(connection, catalog.tables("db").get(0), new Overlay.Load(1, 1))
                    .isOverlay();
        }
    }
}
