package io.cdcstream.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.source.StartOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PostgresBackfillTest extends PostgresTestBase {
    private static final int KEYS = 600;

    @Test
    void largeValuesConvergeUnderAsynchronousCommitsKeyChangesAndRestarts() {
        db.execute("""
                CREATE TABLE t (id text PRIMARY KEY, n int, v text);
                ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
                INSERT INTO t SELECT g, 0, repeat(md5(g::text), 80) FROM generate_series(1, %d) g;
                ANALYZE t""".formatted(KEYS));
        job.splitRows = 25;
        job.batchBytes = 300_000;
        Reading reading = job.start(StartOffset.Keyword.INITIAL);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> db.execute(writes(new Random(7))));

        Map<String, List<String>> target = new HashMap<>();
        for (int restart = 0; restart < 4 && reading.checkpoint.copying(); restart++) {
            reading.nextEntries();
            apply(reading.entries, target);
            reading.confirm();
            reading.close();
            reading = job.resume(reading.checkpoint);
        }
        writer.join();
        reading.catchUp();
        apply(reading.entries, target);

        assertThat(new HashSet<>(target.values())).isEqualTo(new HashSet<>(db.query("SELECT * FROM t")));
    }

    private static String[] writes(Random random) {
        List<String> statements = new ArrayList<>(List.of("SET synchronous_commit = off"));
        for (int step = 0; step < 2000; step++) {
            String shape = switch (random.nextInt(6)) {
                case 0 -> "DELETE FROM t WHERE id = '%d'";
                case 1 ->
                    "INSERT INTO t VALUES ('%d', 0, repeat(md5('%d'), 80)) ON CONFLICT (id) DO UPDATE SET v = excluded.v";
                case 2 -> "UPDATE t SET id = '%1$d' WHERE id = '%2$d' AND NOT EXISTS (SELECT FROM t WHERE id = '%1$d')";
                default -> "UPDATE t SET n = n + 1 WHERE id = '%d'";
            };
            statements.add(shape.formatted(random.nextInt(KEYS), random.nextInt(KEYS)));
        }
        return statements.toArray(String[]::new);
    }

    private static void apply(List<Entry> entries, Map<String, List<String>> target) {
        for (Entry entry : entries) {
            TableChanges changes = (TableChanges) entry;
            for (int change = 0; change < changes.size(); change++) {
                if (changes.oldRow(change) >= 0) {
                    target.remove(changes.oldRows().vector(0).getText(changes.oldRow(change)));
                }
                int row = changes.newRow(change);
                if (row >= 0) {
                    List<String> values = IntStream.range(0, 3)
                            .mapToObj(column -> Reading.value(changes.newRows().vector(column), row))
                            .toList();
                    target.put(values.get(0), values);
                }
            }
        }
    }
}
