package io.cdcstream.target.doris;

import static io.cdcstream.target.embedded.Changes.batchOf;
import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Batch;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import io.cdcstream.testing.doris.Write;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each source table has the name of its target, unless it is a shard of {@code t}. */
class SeveralTablesTest extends DorisTestBase {
    private static final String UP_TO_TEN = " PARTITION BY RANGE(id) (PARTITION p VALUES LESS THAN ('10'))";

    private final List<InsertPlan> plans = new ArrayList<>();

    private void add(String table, String key, Way way) {
        name = table;
        create(COLUMNS, key);
        job(way);
        plans.add(Changes.from(table, plan));
    }

    private void addShards(String key, String... shards) {
        create("shard VARCHAR(9) NOT NULL, " + COLUMNS, key + " KEY(shard, id)");
        for (String shard : shards) {
            job("shard, id, grp, name", "'" + shard + "', id, grp, name", "");
            assertThat(route()).isEqualTo("direct");
            plans.add(Changes.from(shard, plan));
        }
    }

    private static Batch insert(int id, String... sources) {
        return batchOf(Stream.of(sources)
                .map(source -> new Changes(source).insert(row(id, 0, "r")))
                .toArray(Changes[]::new));
    }

    private void apply(Batch batch, String state) {
        target.settle(JOB);
        try (Sink sink = target.open(JOB, plans)) {
            sink.apply(batch, state);
        }
    }

    private List<String> idsOf(String... tables) {
        return Stream.of(tables)
                .flatMap(table -> doris.query("SELECT id FROM %s.%s ORDER BY id".formatted(database, table)).stream()
                        .map(row -> table + row.get(0)))
                .toList();
    }

    private List<Hold> cutOff(Step step, String... tables) {
        List<Hold> holds = Stream.of(tables)
                .map(table -> doris.holdAt(step, database + "." + table))
                .toList();
        CompletableFuture<Void> running = CompletableFuture.runAsync(
                () -> apply(insert(2, "a", "b", "c"), "2"), task -> new Thread(task).start());
        // All arrive, so the loads go side by side.
        holds.forEach(Hold::awaitArrival);
        target.interrupt(JOB);
        assertThatThrownBy(running::join).hasMessageContaining("cancelled");
        assertThat(target.recover(JOB)).contains("1");
        return holds;
    }

    private void startAppending() {
        add("a", APPENDING, Way.DIRECT);
        add("b", APPENDING, Way.STAGED);
        add("c", APPENDING, Way.COLUMNS);
        apply(insert(1, "a", "b", "c"), "1");
    }

    @ParameterizedTest
    @EnumSource(names = {"BEFORE_BEGIN", "BEFORE_COMMIT", "AFTER_COMMIT"})
    void batchThatWasCutOffInTwoTablesIsWrittenOnceToEach(Step step) {
        startAppending();
        List<Hold> holds = cutOff(step, "b", "c");
        holds.get(0).abort();
        holds.get(1).release();
        doris.inject(Fault.LOSE_REPLY_AFTER_COMMIT, database + ".[abc]", 2);
        await().ignoreExceptions().until(() -> settled().equals("2"));
        apply(insert(3, "a", "b", "c"), "3");
        assertThat(idsOf("a", "b", "c")).containsExactly("a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "c3");
    }

    @Test
    void eachForgottenLoadIsAskedAboutInTurn() {
        startAppending();
        cutOff(Step.AFTER_COMMIT, "a", "b", "c").forEach(Hold::abort);
        doris.expireLabels();
        for (String table : List.of("a", "b", "c")) {
            assertThatThrownBy(this::settled).hasMessageContaining("reached " + database + "." + table);
            target.decide(JOB, "on_unknown_load", table.equals("b") ? "SKIP" : "skip");
        }
        assertThat(settled()).isEqualTo("2");
        assertThat(idsOf("a", "b", "c")).containsExactly("a1", "a2", "b1", "b2", "c1", "c2");
    }

    @ParameterizedTest
    @CsvSource({"UNIQUE, 1", "DUPLICATE, 2"})
    void refusalOfTheThirdTableLosesNothingAndRepeatsNothing(String third, String stateOnceMended) {
        add("a", KEYED, Way.DIRECT);
        add("b", APPENDING, Way.DIRECT);
        add("c", third + " KEY(id)" + UP_TO_TEN, Way.DIRECT);
        apply(insert(1, "a", "b", "c"), "1");
        for (int resumes = 0; resumes < 2; resumes++) {
            assertThatThrownBy(() -> apply(insert(20, "b", "a", "c"), "2")).hasMessageContaining("no partition");
            assertThat(target.recover(JOB)).contains("1");
        }
        doris.execute("ALTER TABLE " + table() + " ADD PARTITION q VALUES LESS THAN ('30')");
        assertThat(settled()).isEqualTo(stateOnceMended);
        if (stateOnceMended.equals("1")) {
            apply(insert(20, "b", "a", "c"), "2");
        }
        assertThat(idsOf("a", "b", "c")).containsExactly("a1", "a20", "b1", "b20", "c1", "c20");
    }

    @Test
    void filterRatioCountsWhatDorisRejectsInEachTableAndSendsTheOthersOnce() {
        add("a", APPENDING, Way.DIRECT);
        add("b", APPENDING + UP_TO_TEN, Way.DIRECT);
        add("c", KEYED + UP_TO_TEN, Way.COLUMNS);
        Batch batch = batchOf(Stream.of("a", "b", "c")
                .map(source -> new Changes(source).insert(row(1, 0, "r")).insert(row(20, 0, "r")))
                .toArray(Changes[]::new));
        Rejects rejects = new Rejects(2, "Two.");
        try (Sink sink = target.open(JOB, plans)) {
            sink.apply(batch, rejects, () -> "left out " + rejects.count());
        }
        assertThat(settled()).isEqualTo("left out 2");
        assertThat(idsOf("a", "b", "c")).containsExactly("a1", "a20", "b1", "c1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UNIQUE", "DUPLICATE"})
    void shardsGoInOneLoadAndATruncationTakesOnlyItsOwnRows(String model) {
        addShards(model, "a", "b", "c");
        apply(insert(1, "a", "b", "c"), "1");
        assertThat(doris.writes().stream()
                        .filter(write -> write.table().equals(table()) && write.rows() > 0)
                        .map(Write::rows))
                .containsExactly(3);

        Hold hold = doris.holdAt(Step.AFTER_STATEMENT, "(INSERT|DELETE) .*" + database + ".*'b'.*");
        Batch truncation =
                batchOf(new Changes("b").truncate().insert(row(2, 0, "r")), new Changes("c").insert(row(2, 0, "r")));
        CompletableFuture<Void> running = CompletableFuture.runAsync(() -> apply(truncation, "2"));
        hold.awaitArrival().abort();
        running.join();
        assertThat(rows()).containsExactly("a|1|0|r", "b|2|0|r", "c|1|0|r", "c|2|0|r");
    }

    @Test
    void startingOneShardOverDoesNotForgiveTheLossOfTheOthers() {
        addShards("UNIQUE", "a", "b");
        apply(insert(1, "a", "b"), "1");
        doris.execute("TRUNCATE TABLE " + table());
        try (Sink sink = target.open(JOB, plans)) {
            target.startOver(JOB, plans.get(0));
            assertThatThrownBy(() -> sink.apply(insert(1, "a"), "2")).hasMessageContaining("truncated");
            target.startOver(JOB, plans.get(1));
            sink.apply(insert(1, "a"), "2");
        }
        assertThat(settled()).isEqualTo("2");
    }

    @Test
    void batchAsksOnlyAboutItsOwnTablesAndIdleOnesAreLookedAtInTurn() {
        String[] tables = IntStream.range(0, 20).mapToObj(i -> "t" + i).toArray(String[]::new);
        Stream.of(tables).forEach(table -> add(table, KEYED, Way.DIRECT));
        apply(insert(1, tables), "1");
        doris.execute("TRUNCATE TABLE " + database + ".t19");
        try (Sink sink = target.open(JOB, plans)) {
            int before = doris.statements().size();
            sink.apply(insert(2, "t3"), "2");
            assertThat(doris.statements().stream().skip(before).filter(sql -> sql.contains(database)))
                    .isNotEmpty()
                    .allMatch(sql -> sql.contains("`t3`"));
            sink.apply(batchOf(), "3");
            assertThatThrownBy(() -> sink.apply(batchOf(), "4")).hasMessageContaining("t19 was dropped");
        }
    }

    @Test
    void jobWithNoTableLeftStillCommitsItsState() {
        apply(batchOf(), "1");
        assertThat(settled()).isEqualTo("1");
    }
}
