package io.cdcstream.udtf;

import static io.cdcstream.udtf.Orders.OFFSET;
import static io.cdcstream.udtf.Orders.brief;
import static io.cdcstream.udtf.Orders.lastOffset;
import static io.cdcstream.udtf.Orders.offsetIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangesIT {
    private static final Backend BACKEND = new Backend();

    @AfterAll
    static void close() throws IOException {
        BACKEND.close();
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void offsetsChainWhereverMaxRowsFalls(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            Object start = orders.now(BACKEND);
            orders.execute(
                    "BEGIN",
                    "INSERT INTO orders VALUES (1, 'a'), (2, 'b')",
                    "UPDATE orders SET id = 3 WHERE id = 1",
                    "UPDATE orders SET note = 'c' WHERE id = 2",
                    "COMMIT",
                    "DELETE FROM orders WHERE id = 2");
            List<String> all = List.of("c +1", "c +2", "u -1", "u +3", "u +2", "d -2");

            List<Map<String, Object>> whole = BACKEND.changes(orders.from(start), 100);
            assertThat(brief(whole)).isEqualTo(all);
            assertThat(whole)
                    .extracting(row -> row.get("__CDC_NUMBER__"))
                    .containsExactly("1", "2", "3", "4", "5", "6");
            assertThat(brief(BACKEND.changes(orders.from(whole.get(2).get(OFFSET)), 100)))
                    .isEqualTo(all.subList(2, 6));
            assertThat(pages(orders, start, 1)).containsExactly("c +1", "c +2", "u -1,u +3", "u +2", "d -2");
            assertThat(pages(orders, start, 3)).containsExactly("c +1,c +2", "u -1,u +3,u +2", "d -2");
        }
    }

    private static List<String> pages(Orders orders, Object start, int maxRows) {
        List<String> pages = new ArrayList<>();
        List<Map<String, Object>> rows = BACKEND.changes(orders.from(start), maxRows);
        while (!brief(rows).equals(List.of("p")) && pages.size() < 100) {
            pages.add(String.join(",", brief(rows)));
            rows = BACKEND.changes(orders.from(lastOffset(rows)), maxRows);
        }
        return pages;
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void anIdleTableStillMovesTheOffset(Engine engine) throws IOException {
        try (Orders orders = new Orders(engine)) {
            Object start = lastOffset(BACKEND.changes(orders.properties("offset", "latest", "max_wait", 0), 10));
            orders.execute("CREATE TABLE other (id INT PRIMARY KEY)", "INSERT INTO other VALUES (1)");

            List<Map<String, Object>> idle = BACKEND.changes(orders.from(start), 10);
            assertThat(brief(idle)).containsExactly("p");
            assertThat(lastOffset(idle)).isNotEqualTo(start);

            orders.insert(1, 1, "a");
            Object asObject = Backend.JSON.readTree((String) lastOffset(idle));
            assertThat(brief(BACKEND.changes(orders.from(asObject), 10))).containsExactly("c +1");
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void theByteLimitEndsAResultAndLosesNothing(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            Object start = orders.now(BACKEND);
            orders.insert(1, 5, "x".repeat(1000));

            Backend.withLimit(
                    "maxBytes",
                    3000,
                    () -> assertThat(pages(orders, start, 100)).containsExactly("c +1,c +2", "c +3,c +4", "c +5"));
            Backend.withLimit(
                    "maxBytes",
                    1000,
                    () -> assertThatThrownBy(() -> BACKEND.changes(orders.from(start), 100))
                            .hasMessageContainingAll("The next change", "1000 bytes", "maxBytes"));
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aTruncationIsReportedAfterTheRowsBeforeIt(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            Object start = orders.now(BACKEND);
            orders.execute(
                    "INSERT INTO orders VALUES (1, 'a')", "TRUNCATE orders", "INSERT INTO orders VALUES (2, 'b')");

            List<Map<String, Object>> before = BACKEND.changes(orders.from(start), 100);
            assertThat(brief(before)).containsExactly("c +1");
            Throwable stop = catchThrowable(() -> BACKEND.changes(orders.from(lastOffset(before)), 100));
            assertThat(stop).hasMessageContaining("emptied by TRUNCATE");
            assertThat(brief(BACKEND.changes(orders.from(offsetIn(stop)), 100))).containsExactly("c +2");

            List<Map<String, Object>> ignored =
                    BACKEND.changes(orders.properties("offset", lastOffset(before), "on_truncate", "ignore"), 100);
            assertThat(brief(ignored)).containsExactly("c +2");
            assertThat(ignored.get(0).get("__CDC_WARNING__")).asString().contains("TRUNCATE");
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aChangeOfColumnsIsReportedEvenIfNoRowFollows(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            Object start = orders.now(BACKEND);
            orders.execute("ALTER TABLE orders ADD COLUMN total INT DEFAULT 5");

            Throwable stop = catchThrowable(() -> BACKEND.changes(orders.from(start), 100));
            assertThat(stop).hasMessageContainingAll("The columns of", "changed", "read on from");

            orders.execute("INSERT INTO orders (id) VALUES (1)");
            assertThat(BACKEND.changes(orders.from(offsetIn(stop)), 100).get(0)).containsEntry("total", "5");
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void anOffsetOfTheUsersOwnDoesNotPassAChangeOfColumnsEither(Engine engine) {
        try (Orders orders = new Orders(engine)) {
            String start = orders.now(BACKEND).toString().replaceFirst(",\"columns\":\"\\w+\"", "");
            if (engine == Engine.POSTGRES) {
                orders.insert(1, 1, "a");
            }
            orders.execute("ALTER TABLE orders RENAME COLUMN note TO remark");

            assertThat(start).doesNotContain("columns");
            assertThatThrownBy(() -> BACKEND.changes(orders.from(start), 100))
                    .hasMessageContainingAll("columns", "copy the table again");
        }
    }

    @Test
    void aReplacedPostgresTableIsReported() {
        try (Orders orders = new Orders(Engine.POSTGRES)) {
            Object start = orders.now(BACKEND);
            orders.execute("DROP TABLE orders", "CREATE TABLE orders (id INT PRIMARY KEY, note TEXT)");

            assertThatThrownBy(() -> BACKEND.changes(orders.from(start), 100)).hasMessageContaining("replaced");
        }
    }

    /** This is what runs Debezium's parser, and so our ANTLR under the backend's. */
    @Test
    void aChangeOfColumnsDuringTheCallIsReported() {
        try (Orders orders = new Orders(Engine.MYSQL)) {
            String readers = "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'";
            List<List<String>> earlier = orders.server.query(readers);
            CompletableFuture<Throwable> call = CompletableFuture.supplyAsync(() ->
                    catchThrowable(() -> BACKEND.changes(orders.properties("offset", "latest", "max_wait", 50), 100)));
            await().atMost(Duration.ofMinutes(1)).until(() -> !earlier.containsAll(orders.server.query(readers)));
            orders.execute(
                    "ALTER TABLE orders ADD COLUMN total DECIMAL(10,2) DEFAULT 1.5 AFTER id, ADD kind ENUM('a','b'), ADD at DATETIME(3), ADD doc JSON");

            assertThat(call.join()).hasMessageContaining("other columns");
        }
    }

    @Test
    void nothingIsAcknowledged() {
        try (Orders orders = new Orders(Engine.POSTGRES)) {
            String slots =
                    "SELECT slot_name, confirmed_flush_lsn, restart_lsn, active FROM pg_replication_slots WHERE database = current_database()";
            List<List<String>> before = orders.database.query(slots);
            Object start = orders.now(BACKEND);
            orders.insert(1, 1, "a");

            assertThat(BACKEND.changes(orders.from(start), 100))
                    .isEqualTo(BACKEND.changes(orders.from(start), 100))
                    .hasSize(1);
            assertThat(orders.database.query(slots)).isEqualTo(before).hasSize(1);
        }
    }

    @Test
    void theOffsetWaitsBeforeAPreparedTransaction() {
        TestDatabases.mysql().assume(Feature.MYSQL_8);
        try (Orders orders = new Orders(Engine.MYSQL)) {
            Object start = orders.now(BACKEND);
            orders.execute("XA START 'x'", "INSERT INTO orders VALUES (1, 'a')", "XA END 'x'", "XA PREPARE 'x'");
            List<Map<String, Object>> idle;
            try {
                idle = BACKEND.changes(orders.from(start), 100);
            } finally {
                orders.execute("XA COMMIT 'x'");
            }

            assertThat(brief(idle)).containsExactly("p");
            assertThat(brief(BACKEND.changes(orders.from(lastOffset(idle)), 100)))
                    .containsExactly("c +1");
        }
    }
}
