package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.data.Rows;
import io.cdcstream.sql.Relation;
import io.cdcstream.testing.Engine;
import io.cdcstream.tvf.ResultSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code cdc_stream} outside a job. */
class QueryTest {
    private Bench bench;

    @BeforeEach
    void open(@TempDir Path folder) {
        bench = new Bench(folder);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    /** A paused job supplies a past offset, and on PostgreSQL a slot that holds it. */
    private String pastOffset(Engine engine) {
        bench.on(engine).run(bench.append("offset=latest"));
        bench.catchUp();
        bench.run("PAUSE JOB j");
        return bench.job("CurrentOffset");
    }

    private String from(String offset, String... changes) {
        String id = bench.job("Id");
        List<String> all =
                new ArrayList<>(List.of("offset=" + offset, "include_metadata=true", "include_delete_sign=true"));
        if (bench.source.server().engine() == Engine.POSTGRES) {
            all.addAll(List.of("slot_name=doris_cdc_" + id, "publication_name=doris_pub_" + id));
        }
        all.addAll(List.of(changes));
        return bench.call(all.toArray(String[]::new));
    }

    private static List<String> summary(List<Map<String, String>> rows) {
        return rows.stream()
                .map(row -> row.get("__CDC_OP__") + row.get("id") + "/" + row.get(ResultSchema.DELETE_SIGN))
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void readsToWhereTheLogEndedAndChainsByOffset(Engine engine) {
        String offset = pastOffset(engine);
        bench.source.execute(
                "INSERT INTO t VALUES (3, 'c'), (4, 'd')",
                "UPDATE t SET id = 5 WHERE id = 2",
                "DELETE FROM t WHERE id = 1");
        List<Map<String, String>> rows;
        try (BoundQuery query = bench.scheduler().bind("SELECT * FROM " + from(offset), null)) {
            bench.source.execute("INSERT INTO t VALUES (6, 'late')");
            rows = Bench.read(Bench.relation(query));
        }
        assertThat(summary(rows)).containsExactly("c3/0", "c4/0", "u2/1", "u5/0", "d1/1");
        assertThat(summary(bench.select(from(rows.get(0).get("__CDC_OFFSET__")))))
                .containsExactly("c4/0", "u2/1", "u5/0", "d1/1", "c6/0");
    }

    @ParameterizedTest
    @EnumSource
    void aTruncateNamesAnOffsetThatGoesOn(Engine engine) {
        String offset = pastOffset(engine);
        bench.source.execute("TRUNCATE TABLE t", "INSERT INTO t VALUES (3, 'c')");
        assertThatThrownBy(() -> bench.select(from(offset)))
                .hasMessageContaining("TRUNCATE")
                .satisfies(failure -> {
                    String after =
                            failure.getMessage().substring(failure.getMessage().indexOf('{'));
                    assertThat(summary(bench.select(from(after)))).containsExactly("c3/0");
                });
    }

    @ParameterizedTest
    @EnumSource
    void handsRowsOverAsTheyComeUntilItIsClosed(Engine engine) {
        bench.on(engine);
        BoundQuery query =
                bench.scheduler().bind("SELECT * FROM " + bench.call("offset=latest", "max_wait=3600"), null);
        Relation relation = Bench.relation(query);
        CompletableFuture<Rows> first = CompletableFuture.supplyAsync(relation::next);
        AtomicInteger id = new AtomicInteger(10);
        await().atMost(Bench.PATIENCE).until(() -> {
            bench.source.execute("INSERT INTO t VALUES (" + id.incrementAndGet() + ", 'x')");
            return first.isDone();
        });
        assertThat(first.join().vector(1).getText(0)).isEqualTo("x");

        CompletableFuture<?> rest = CompletableFuture.supplyAsync(() -> Bench.read(relation));
        query.close();
        assertThatThrownBy(rest::join).hasMessageContaining("cancelled");
        if (engine == Engine.POSTGRES) {
            await().atMost(Bench.PATIENCE)
                    .untilAsserted(() -> assertThat(bench.sourceObjects()).isEmpty());
        }
    }

    @ParameterizedTest
    @EnumSource
    void endsAfterMaxWait(Engine engine) {
        assertThat(bench.on(engine).select(bench.call("offset=latest", "max_wait=0")))
                .isEmpty();
        assertThat(bench.run("DESC FUNCTION " + bench.call("offset=latest")))
                .hasSize(2)
                .first()
                .isEqualTo("id,int,Yes,false,null,");
    }
}
