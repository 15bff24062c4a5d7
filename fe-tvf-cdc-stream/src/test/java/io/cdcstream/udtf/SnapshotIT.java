package io.cdcstream.udtf;

import static io.cdcstream.udtf.Orders.OFFSET;
import static io.cdcstream.udtf.Orders.SIGN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.Engine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SnapshotIT {
    private static final Backend BACKEND = new Backend();

    @AfterAll
    static void close() throws IOException {
        BACKEND.close();
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void followingFromTheSplitsOffsetConverges(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            orders.insert(1, 100, "old");
            Map<String, Object> properties = orders.properties("snapshot_split_size", 30);
            List<String> splits = BACKEND.splits(properties);
            List<Object> offsets = Backend.parse(splits).stream()
                    .map(split -> split.get(OFFSET))
                    .distinct()
                    .toList();
            assertThat(splits).hasSize(4);
            assertThat(offsets).hasSize(1);

            List<Map<String, Object>> rows = new ArrayList<>();
            for (int i = 0; i < splits.size(); i++) {
                // Rows move out of splits that are still to be read, and into them.
                orders.execute(
                        "UPDATE orders SET id = %d WHERE id = %d".formatted(-i, 95 + i),
                        "UPDATE orders SET id = %d WHERE id = %d".formatted(200 + i, 1 + i),
                        "UPDATE orders SET note = 'new %d' WHERE id %% 10 = 0".formatted(i),
                        "DELETE FROM orders WHERE id = " + (41 + i));
                rows.addAll(BACKEND.snapshot(properties, splits.get(i)));
            }
            rows.addAll(BACKEND.changes(orders.from(offsets.get(0)), 1000));

            Map<Object, Object> target = new HashMap<>();
            rows.forEach(row ->
                    target.compute(row.get("id"), (id, old) -> row.get(SIGN).equals("1") ? null : row.get("note")));
            assertThat(target)
                    .isEqualTo(orders.database.query("SELECT id, note FROM orders").stream()
                            .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1))));
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void backendsReadSplitsOfACompositeKeyAtOnce(Engine engine) {
        try (Orders orders = new Orders(engine, "id INT, note VARCHAR(20), PRIMARY KEY (note, id)")) {
            orders.insert(1, 5, "it''s \"é\"");
            orders.insert(1, 5, "B");
            Map<String, Object> properties =
                    orders.properties("snapshot_split_size", 3, "offset", "snapshot", "slot_name", null);
            List<String> splits = BACKEND.splits(properties);

            List<CompletableFuture<List<Map<String, Object>>>> reads = splits.stream()
                    .map(split -> CompletableFuture.supplyAsync(
                            () -> BACKEND.snapshot(properties, split), work -> new Thread(work).start()))
                    .toList();

            assertThat(reads.stream().map(CompletableFuture::join).map(List::size))
                    .containsExactly(3, 3, 3, 1);
            assertThat(reads.stream().flatMap(read -> read.join().stream())).doesNotHaveDuplicates();
            assertThat(splits.get(0)).doesNotContain(OFFSET);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aSplitIsWholeOrAnError(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            String split = BACKEND.splits(orders.properties()).get(0);
            assertThat(BACKEND.snapshot(orders.properties(), split)).isEmpty();
            orders.insert(1, 100, "x".repeat(100));

            // The first is passed while reading, and the second only by the JSON.
            for (int limit : List.of(5_000, 15_000)) {
                Backend.withLimit(
                        "maxBytes",
                        limit,
                        () -> assertThatThrownBy(() -> BACKEND.snapshot(orders.properties(), split))
                                .hasMessageContainingAll("Split 1 of", "snapshot_split_size"));
            }
            assertThatThrownBy(() -> BACKEND.snapshot(orders.properties(), "{}"))
                    .hasMessageContaining("not a split");
            orders.execute("ALTER TABLE orders ADD COLUMN total INT");
            assertThatThrownBy(() -> BACKEND.snapshot(orders.properties(), split))
                    .hasMessageContaining("after its splits were made");
        }
    }

    @Test
    void resultsThatDorisHoldsOnToAreBoundedToo() throws IOException {
        try (Orders orders = new Orders(Engine.MYSQL);
                Backend query = new Backend()) {
            orders.insert(1, 100, "x".repeat(100));
            String properties = Backend.json(orders.properties());
            String split = query.splits(orders.properties()).get(0);
            List<List<String>> block = new ArrayList<>();

            Backend.withLimit("maxBytes", 25_000, () -> {
                assertThatThrownBy(() -> IntStream.range(0, 20)
                                .forEach(i -> block.add(query.evaluate("CdcSnapshot", properties, split))))
                        .hasMessageContaining("Copy fewer splits");
                block.clear();
                IntStream.range(0, 20)
                        .forEach(i -> assertThat(query.evaluate("CdcSnapshot", properties, split)
                                        .size())
                                .isEqualTo(100));
            });
            Backend.withLimit("maxBytes", Runtime.getRuntime().maxMemory(), () -> {
                block.add(query.evaluate("CdcSnapshot", properties, split));
                assertThatThrownBy(() -> query.evaluate("CdcSnapshot", properties, split))
                        .hasMessageContaining("no room");
                assertThat(block).hasSize(1);
            });
        }
    }

    @Test
    void valuesAreTextAndNullIsLeftOut() {
        try (Orders orders = new Orders(
                Engine.POSTGRES,
                "id INT PRIMARY KEY, a TEXT, b TEXT, big NUMERIC(38,10), day DATE, tags TEXT[], 名称 TEXT")) {
            Object start = orders.now(BACKEND);
            orders.execute(
                    "INSERT INTO orders VALUES (1, NULL, 'null', 1234567890123456789012345678.0123456789, 'infinity', ARRAY['a\"b', NULL, 'null'], '值')");

            Map<String, Object> copied = BACKEND.snapshot(
                            orders.properties(),
                            BACKEND.splits(orders.properties()).get(0))
                    .get(0);
            Map<String, Object> logged = BACKEND.changes(
                            orders.properties("offset", start, "include_metadata", true), 1)
                    .get(0);

            assertThat(List.of(copied, logged)).allSatisfy(row -> {
                assertThat(row)
                        .doesNotContainKeys("a", "day")
                        .containsEntry("b", "null")
                        .containsEntry("big", "1234567890123456789012345678.0123456789")
                        .containsEntry("tags", Arrays.asList("a\"b", null, "null"))
                        .containsEntry("名称", "值");
                assertThat(row.get("__CDC_WARNING__")).asString().contains("Column day");
            });
            assertThat(logged).containsKey("__CDC_COMMIT_TIME__");
        }
    }
}
