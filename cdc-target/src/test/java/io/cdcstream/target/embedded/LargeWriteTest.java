package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.sql.Result;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeWriteTest {
    private static final String UPSERT = """
            INSERT INTO t SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n + 100000 * f.n, f.n
            FROM digits a, digits b, digits c, digits d, digits e, digits f WHERE f.n < 3""";

    @Test
    void readerNeverSeesRowsBesideThoseThatTheyReplace(@TempDir Path folder) {
        try (Tables tables = new Tables(folder)) {
            tables.run(
                    "CREATE TABLE digits (n INT) DUPLICATE KEY (n)",
                    "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                    "CREATE TABLE t (id INT, v INT) UNIQUE KEY (id)",
                    UPSERT);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(
                    () -> tables.run(UPSERT, UPSERT, UPSERT), work -> new Thread(work).start());
            Set<String> counts = new HashSet<>();
            try (EmbeddedSession reader = tables.newSession()) {
                do {
                    try (Result.Cursor rows =
                            ((Result.Table) reader.execute("SELECT count(*) FROM db.t", Map.of())).cursor()) {
                        counts.add(rows.next().get(0));
                    }
                } while (!writer.isDone());
            }
            writer.join();
            assertThat(counts).containsExactly("300000");

            tables.run(UPSERT.replace("100000 * f.n", "0"));
            assertThat(tables.query("SELECT count(*), count(DISTINCT id) FROM t"))
                    .containsExactly("300000|300000");
        }
    }

    /** DuckDB accepts the setting as a property of the connection too, and then ignores it. */
    @Test
    void textIsCompressedWithZstandard(@TempDir Path folder) {
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT);
                EngineConnection connection = engine.connect()) {
            connection.execute("CREATE TABLE t AS SELECT repeat(md5(range::VARCHAR), 4) AS body FROM range(10000)");
            connection.execute("CHECKPOINT");

            assertThat(connection.list(
                            "SELECT DISTINCT compression FROM pragma_storage_info('t') WHERE segment_type = 'VARCHAR'"))
                    .hasToString("[[ZSTD]]");
        }
    }
}
