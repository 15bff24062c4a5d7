package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.batchOf;
import static io.cdcstream.target.embedded.Changes.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.job.target.Sink;
import io.cdcstream.tvf.InsertPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class WideTablesTest {
    private static final int TABLES = 500;
    private static final int BATCHES = 2;

    /** DuckDB's buffers for one such batch take more than half of its limit. */
    @Test
    void batchAfterBatchChangesEveryTable(@TempDir Path folder) {
        List<String> names = IntStream.range(0, 20).mapToObj(i -> "c" + i).toList();
        String columns = names.stream().map(name -> name + " STRING").collect(joining(", "));
        String[] mappings = Stream.concat(Stream.of("id"), names.stream().map(name -> name + "=name"))
                .toArray(String[]::new);
        try (Tables tables = new Tables(folder)) {
            List<InsertPlan> plans = IntStream.range(0, TABLES)
                    .mapToObj(i -> {
                        tables.run("CREATE TABLE t%d (id BIGINT, %s) UNIQUE KEY(id)".formatted(i, columns));
                        return Changes.from("t" + i, Changes.plan(tables, "t" + i, true, null, mappings));
                    })
                    .toList();
            try (Sink sink = tables.database.open(1, plans)) {
                for (int id = 0; id < BATCHES; id++) {
                    Object[] row = row(id, 0, "x");
                    sink.apply(
                            batchOf(IntStream.range(0, TABLES)
                                    .mapToObj(i -> new Changes("t" + i).insert(row))
                                    .toArray(Changes[]::new)),
                            "state");
                }
            }
            assertThat(tables.query("SELECT count(*), min(c19) FROM t499")).containsExactly(BATCHES + "|x");
        }
    }
}
