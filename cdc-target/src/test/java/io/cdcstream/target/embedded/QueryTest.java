package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Tables.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class QueryTest extends SharedTables {
    private static final List<Column> NUMBER = List.of(new Column("n", DataType.BIGINT, false));
    private static final int MANY = 400_000;

    /** Gives 1 to {@code count}, and then does what {@code atEnd} says. */
    private static final class Numbers implements Relation {
        final CountDownLatch waiting = new CountDownLatch(1);
        private final CompletableFuture<Void> closed = new CompletableFuture<>();
        private final int count;
        private final int step;
        private final Consumer<Numbers> atEnd;
        private int given;

        Numbers(int count, int step, Consumer<Numbers> atEnd) {
            this.count = count;
            this.step = step;
            this.atEnd = atEnd;
        }

        void waitUntilClosed() {
            waiting.countDown();
            closed.join();
        }

        @Override
        public List<Column> columns() {
            return NUMBER;
        }

        @Override
        public Rows next() {
            if (given == count) {
                atEnd.accept(this);
                return null;
            }
            Rows rows = new Rows(NUMBER);
            while (rows.size() < step && given < count) {
                rows.vector(0).appendLong(++given);
            }
            return rows;
        }

        @Override
        public void close() {
            closed.complete(null);
        }
    }

    @Test
    void everyTypeCrossesFromARelationUnchanged() {
        Map<DataType, List<Object>> samples = new LinkedHashMap<>();
        samples.put(DataType.BOOLEAN, List.of(1, 0));
        samples.put(DataType.TINYINT, List.of(-128, 127));
        samples.put(DataType.BIGINT, List.of(Long.MIN_VALUE, Long.MAX_VALUE));
        samples.put(DataType.LARGEINT, List.of("-170141183460469231731687303715884105727", "18446744073709551615"));
        samples.put(DataType.FLOAT, List.of((double) 0.1f, Double.NEGATIVE_INFINITY));
        samples.put(DataType.DOUBLE, List.of(Double.NaN, Double.MIN_VALUE));
        samples.put(DataType.decimal(18, 18), List.of(-999_999_999_999_999_999L, 1));
        samples.put(DataType.decimal(18, 4), List.of(-999_999_999_999_999_999L, 1));
        samples.put(DataType.decimal(18, 0), List.of(-999_999_999_999_999_999L, 1));
        samples.put(DataType.decimal(38, 2), List.of("-999999999999999999999999999999999999.99", "0.10"));
        samples.put(DataType.DATE, List.of(-719_528, 2_932_896));
        samples.put(DataType.datetime(6), List.of(-1, 253_402_300_799_999_999L));
        samples.put(DataType.STRING, List.of("", "tab\t nul\0 '\\N' 😀 longer than what DuckDB inlines"));
        samples.put(DataType.JSON, List.of("{\"a\": 1}", "null"));
        samples.put(DataType.array(DataType.STRING), List.of("[]", "[\"a, b\", null, \"null\"]"));

        samples.forEach((type, values) -> {
            Rows rows = new Rows(List.of(new Column("v", type, true)));
            values.forEach(value -> Changes.append(rows, value));
            rows.vector(0).appendNull();
            assertThat(tables.query("SELECT v FROM r", Map.of("r", once(rows))))
                    .as(type.toString())
                    .containsExactly(rows.vector(0).format(0), rows.vector(0).format(1), "NULL");
        });
    }

    @Test
    void largeResultsKeepTheirOrder() {
        List<String> ascending =
                IntStream.rangeClosed(1, MANY).mapToObj(Integer::toString).toList();
        assertThat(tables.query("SELECT n FROM r", Map.of("r", many())).equals(ascending))
                .isTrue();
        fillTable();
        List<String> descending = new ArrayList<>(tables.query("SELECT n FROM t ORDER BY n DESC"));
        Collections.reverse(descending);
        assertThat(descending.equals(ascending)).isTrue();
    }

    @Test
    void aLimitThatIsMetEndsARelationThatWouldWait() {
        Relation waits = new Numbers(6, 1, Numbers::waitUntilClosed);
        assertThat(tables.query("SELECT n * 10 FROM r WHERE n % 2 = 0 LIMIT 3", Map.of("r", waits)))
                .containsExactly("20", "40", "60");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, MANY})
    void aRelationsFailureReachesTheUserIntact(int rowsBefore) {
        CdcException lost = new CdcException(ErrorCode.POSITION_LOST, "The log is gone.", "Start again.");
        Relation failing = new Numbers(rowsBefore, 5000, relation -> {
            throw lost;
        });
        assertThatThrownBy(() -> tables.query("SELECT n FROM r", Map.of("r", failing)))
                .isSameAs(lost);
    }

    @Test
    void aQueryThatFailsAfterItsFirstRowsNeverLooksComplete() {
        fillTable();
        String overflowsLate = "SELECT n + (9223372036854775807 - 399000) FROM ";
        tables.refuses(overflowsLate + "t", ErrorCode.INVALID_STATEMENT).hasMessageContaining("overflow");
        fails(() -> tables.query(overflowsLate + "r", Map.of("r", many())), ErrorCode.INVALID_STATEMENT);
        assertThat(tables.query("SELECT count(*) FROM t")).containsExactly(Integer.toString(MANY));
    }

    @Test
    void cancellingEndsAWaitAndWritesNothing() throws InterruptedException {
        tables.run("CREATE TABLE t (n BIGINT)");
        Numbers waits = new Numbers(3, 1, Numbers::waitUntilClosed);
        CompletableFuture<Result> insert = CompletableFuture.supplyAsync(
                () -> tables.session.execute("INSERT INTO t SELECT n FROM r", Map.of("r", waits)));
        waits.waiting.await();
        try (EmbeddedSession other = tables.newSession()) {
            other.execute("INSERT INTO db.t VALUES (9)", Map.of());
        }
        tables.session.cancel();
        assertThatThrownBy(insert::join).hasMessageContaining("cancelled");
        assertThat(tables.query("SELECT n FROM t")).containsExactly("9");
    }

    @Test
    void cancellingStopsALongQuery() {
        fillTable();
        CompletableFuture<List<String>> query = CompletableFuture.supplyAsync(
                () -> tables.query("SELECT count(*) FROM t a, t b WHERE (a.n + b.n) % 7 = 9"));
        await().atMost(Duration.ofSeconds(60)).until(() -> {
            tables.session.cancel();
            return query.isDone();
        });
        assertThatThrownBy(query::join).hasMessageContaining("cancelled");
    }

    @Test
    void aResultCanBeLeftWhileItsRelationWaits() {
        Relation waits = new Numbers(3, 1, Numbers::waitUntilClosed);
        try (Result.Cursor cursor =
                ((Result.Table) tables.session.execute("SELECT n FROM r", Map.of("r", waits))).cursor()) {
            assertThat(cursor.next()).isEqualTo(List.of("1"));
        }
        assertThat(tables.query("SELECT 2")).containsExactly("2");
    }

    @Test
    void columnsThatDifferOnlyInCaseAreRefused() {
        Rows rows = new Rows(List.of(new Column("a", DataType.INT, true), new Column("A", DataType.INT, true)));
        fails(() -> tables.query("SELECT * FROM r", Map.of("r", once(rows))), ErrorCode.INVALID_STATEMENT)
                .hasMessageContaining("letter case");
    }

    private static void fillTable() {
        tables.run("CREATE TABLE t (n BIGINT)");
        tables.session.execute("INSERT INTO t SELECT n FROM r", Map.of("r", many()));
    }

    private static Relation many() {
        return new Numbers(MANY, 5000, relation -> {});
    }

    private static Relation once(Rows rows) {
        Deque<Rows> remaining = new ArrayDeque<>(List.of(rows));
        return new Relation() {
            @Override
            public List<Column> columns() {
                return rows.columns();
            }

            @Override
            public Rows next() {
                return remaining.poll();
            }

            @Override
            public void close() {}
        };
    }
}
