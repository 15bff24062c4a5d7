package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Rows;
import io.cdcstream.reader.TestReader;
import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Boundary and random values of every type: the snapshot, each image in the log and the server's own SELECT agree. */
class AnyValueTest {
    private static final List<String> ZONES =
            List.of("Australia/Lord_Howe", "America/New_York", "Asia/Kathmandu", "America/St_Johns", "Pacific/Chatham");
    private static final int LOGGED = 1_000_000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void arrivesAsTheServerHasIt(Engine engine) throws SQLException {
        run(engine, Map.of(), Workload.SEED, Workload.RANDOM_ROWS);
    }

    /** A compressed connection is read as any other driver's is. */
    @Test
    void arrivesThroughTheMySqlDriversGetters() throws SQLException {
        run(Engine.MYSQL, Map.of("useCompression", "true"), Workload.SEED, Workload.RANDOM_ROWS);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void arrivesAsTheServerHasItInEveryZone(Engine engine) throws SQLException {
        for (int i = 1; i <= ZONES.size(); i++) {
            run(engine, Map.of(), Workload.SEED + i, 20 * Workload.RANDOM_ROWS);
        }
    }

    private void run(Engine engine, Map<String, String> urlOptions, long seed, int randomRows) throws SQLException {
        try (Workload workload = new Workload(engine, ZoneId.of(zone(seed)), seed);
                OddSettings unused = new OddSettings(workload, zone(seed + 1))) {
            workload.urlOptions.putAll(urlOptions);
            WideTables tables = new WideTables(workload, workload.defineTypes(), randomRows);
            tables.insert(0);
            try (TestReader reader =
                    workload.read(INITIAL, TestReader.options(folder.resolve("" + seed)), tables.names())) {
                reader.catchUp();
                tables.insert(LOGGED);
                Map<String, Map<String, List<String>>> expected = tables.expected();
                for (String table : tables.names()) {
                    workload.execute("UPDATE %s SET id = -id - 1".formatted(table));
                    workload.execute("DELETE FROM " + table);
                }
                reader.catchUp();

                Mismatches mismatches = new Mismatches();
                Map<Operation, Integer> counts = new EnumMap<>(Operation.class);
                for (TableChanges changes : Workload.changes(reader)) {
                    String table = changes.table().name();
                    for (Rows rows : List.of(changes.oldRows(), changes.newRows())) {
                        for (int row = 0; row < rows.size(); row++) {
                            long id = rows.vector(rows.columns().size() - 1).getLong(row);
                            List<String> values = expected.get(table).get("" + (id < 0 ? -id - 1 : id));
                            mismatches.compare(
                                    changes.isSnapshot() ? "the snapshot" : "the log",
                                    tables.columns(table),
                                    rows,
                                    row,
                                    values);
                        }
                    }
                    for (int change = 0; change < changes.size(); change++) {
                        counts.merge(changes.operation(change), 1, Integer::sum);
                    }
                }
                mismatches.assertNone("seed " + seed);
                int each = tables.rows() * tables.names().size();
                assertThat(counts)
                        .isEqualTo(Map.of(
                                Operation.READ,
                                each,
                                Operation.INSERT,
                                each,
                                Operation.UPDATE,
                                2 * each,
                                Operation.DELETE,
                                2 * each));
            }
        }
    }

    private static String zone(long seed) {
        return ZONES.get(Math.floorMod(seed, ZONES.size()));
    }
}
