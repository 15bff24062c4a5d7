package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.ABSENT;
import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.job.target.Sink;
import io.cdcstream.tvf.InsertPlan;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random histories of a small table, cut into random batches, against what the job's SELECT gives over a map. */
class SinkModelTest extends SharedTables {
    private static final int KEYS = 8;
    private static final int BATCHES = 30;

    @ParameterizedTest
    @CsvSource({
        "1, 'id', true, false, true",
        "2, 'id', true, true, true",
        "3, 'id', true, true, false",
        "4, 'id', true, false, false",
        "5, 'id, grp', true, false, true",
        "6, 'id, grp', true, true, true",
        "7, 'id', false, false, false",
        "8, 'id', false, true, true",
        "9, 'id, grp', false, true, true"
    })
    void theTargetEqualsTheModelAfterEveryBatch(
            long seed, String key, boolean deletes, boolean filtered, boolean wholeOldRows) {
        tables.run("CREATE TABLE t (id BIGINT, grp INT, name VARCHAR(9)) UNIQUE KEY(%s)".formatted(key));
        InsertPlan plan = Changes.plan(tables, "t", deletes, filtered ? "grp <> 0" : null, "id", "grp", "name");
        Predicate<Object[]> passes = row -> !filtered || (row[1] != null && !row[1].equals(0));
        Random random = new Random(seed);
        Map<Integer, Object[]> source = new HashMap<>();
        // Without the sign, the target holds the last image that passed under each of its keys.
        Map<String, Object[]> everWritten = new HashMap<>();

        try (Sink sink = tables.database.open(seed, List.of(plan))) {
            for (int batch = 0; batch < BATCHES; batch++) {
                Changes changes = new Changes();
                for (int left = random.nextInt(14); left > 0; left--) {
                    Object[] written = changeOneRow(random, source, changes, wholeOldRows);
                    if (written != null && passes.test(written)) {
                        everWritten.put(written[0] + (key.contains("grp") ? "," + written[1] : ""), written);
                    }
                }
                sink.apply(changes.batch(), "batch " + batch);

                Collection<Object[]> expected = deletes ? source.values() : everWritten.values();
                assertThat(tables.query("SELECT * FROM t"))
                        .as("batch %d", batch)
                        .containsExactlyInAnyOrderElementsOf(expected.stream()
                                .filter(passes)
                                .map(row -> row[0] + "|" + (row[1] == null ? "NULL" : row[1]) + "|" + row[2])
                                .toList());
            }
        }
    }

    /** Gives the new image, if the change has one. */
    private static Object[] changeOneRow(Random random, Map<Integer, Object[]> source, Changes changes, boolean whole) {
        int id = random.nextInt(KEYS);
        Object[] before = source.remove(id);
        Object[] logged = whole ? before : row(id, ABSENT, ABSENT);
        if (before != null && random.nextInt(4) == 0) {
            changes.delete(logged);
            return null;
        }
        int other = random.nextInt(KEYS);
        int newId = source.containsKey(other) ? id : other;
        Object[] after = row(newId, random.nextInt(5) == 0 ? null : random.nextInt(3), "v" + random.nextInt(1000));
        source.put(newId, after);
        if (before != null) {
            changes.update(logged, after);
        } else if (random.nextInt(4) == 0) {
            changes.copy(after);
        } else {
            changes.insert(after);
        }
        return after;
    }
}
