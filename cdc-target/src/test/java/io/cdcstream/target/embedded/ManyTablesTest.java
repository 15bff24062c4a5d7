package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.batchOf;
import static io.cdcstream.target.embedded.Changes.row;
import static io.cdcstream.target.embedded.Tables.fails;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Batch;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ManyTablesTest extends SharedTables {
    private static final long JOB = 1;
    private static final long OTHER_JOB = 2;
    private static final String SHARDED =
            "CREATE TABLE t (shard VARCHAR(9), id BIGINT, grp INT, name VARCHAR(8)) UNIQUE KEY(shard, id)";

    @AfterEach
    void forgetJobs() {
        tables.database.forget(JOB);
        tables.database.forget(OTHER_JOB);
    }

    @Test
    void aBadRowInTheLastTableLeavesAllTablesAndTheStateAsTheyWere() {
        try (Sink sink = tables.database.open(JOB, List.of(created("a"), created("b"), created("c")))) {
            sink.apply(batchOf(insert("a", 1, "x"), insert("b", 1, "x")), "first");
            Batch bad = batchOf(new Changes("a").truncate(), insert("b", 2, "x"), insert("c", 3, "far too long"));
            fails(() -> sink.apply(bad, "second"), ErrorCode.BAD_ROW).hasMessageContaining("(id=3) of src.c");
            assertThat(idsOf("a", "b", "c")).containsExactly("a1", "b1");
            assertThat(tables.database.recover(JOB)).contains("first");

            tables.run("ALTER TABLE c MODIFY COLUMN name STRING");
            sink.apply(bad, "second");
            sink.apply(batchOf(insert("a", 4, "x")), "third");
        }
        assertThat(idsOf("a", "b", "c")).containsExactly("a4", "b1", "b2", "c3");
    }

    @Test
    void aRowThatIsLeftOutCountsOnceThoughALaterTableSpoilsTheTransaction() {
        InsertPlan first = created("a");
        tables.run("CREATE TABLE b (id BIGINT, big BIGINT) UNIQUE KEY(id)");
        InsertPlan second = plan("b", "b", "id", "big=grp + 9223372036854775800");
        Batch batch = batchOf(
                insert("a", 1, "far too long").insert(row(2, 0, "x")),
                insert("b", 3, "x").insert(row(4, 100, "x")));
        Rejects rejects = new Rejects(2, "Two.");
        try (Sink sink = tables.database.open(JOB, List.of(first, second))) {
            sink.apply(batch, rejects, () -> "left out " + rejects.count());
        }
        assertThat(idsOf("a", "b")).containsExactly("a2", "b3");
        assertThat(tables.database.recover(JOB)).contains("left out 2");
    }

    @Test
    void shardsShareATableAndATruncationTakesOnlyItsOwnRows() {
        tables.run(SHARDED);
        try (Sink sink = tables.database.open(JOB, List.of(shard("a"), shard("b")));
                Sink other = tables.database.open(OTHER_JOB, List.of(shard("c")))) {
            sink.apply(batchOf(insert("a", 1, "x").insert(row(2, 0, "x")), insert("b", 1, "x")), "first");
            other.apply(batchOf(insert("c", 1, "x")), "first");
            sink.apply(batchOf(new Changes("a").truncate().insert(row(3, 0, "x")), insert("b", 2, "x")), "second");
            other.apply(batchOf(insert("c", 2, "x")), "second");
            fails(() -> sink.apply(batchOf(insert("a", 4, "x"), insert("b", 5, "far too long")), ""), ErrorCode.BAD_ROW)
                    .hasMessageContaining("(id=5) of src.b");
        }
        assertThat(tables.query("SELECT concat(shard, id) FROM t ORDER BY 1"))
                .containsExactly("a3", "b1", "b2", "c1", "c2");
    }

    @Test
    void anotherJobMayAddAndWidenColumnsButNotTakeOneAway() {
        tables.run(SHARDED);
        try (Sink sink = tables.database.open(JOB, List.of(shard("a")))) {
            sink.apply(batchOf(insert("a", 1, "x")), "first");
            alter(OTHER_JOB, "t", "ADD COLUMN extra INT NULL", "MODIFY COLUMN grp BIGINT NULL");
            sink.apply(batchOf(insert("a", 2, "x")), "second");
            assertThat(tables.query("SELECT * FROM t ORDER BY id")).containsExactly("a|1|0|x|NULL", "a|2|0|x|NULL");

            alter(OTHER_JOB, "t", "DROP COLUMN grp");
            fails(() -> sink.apply(batchOf(), "third"), ErrorCode.UNKNOWN_COLUMN);
        }
    }

    @Test
    void aPlanFromBeforeTheJobsOwnAlterationsCanStillCommitItsPosition() {
        InsertPlan old = created("t");
        apply(old, insert("t", 1, "x"));
        alter(JOB, "t", "DROP COLUMN grp", "RENAME COLUMN name title", "RENAME COLUMN id no", "ADD COLUMN name INT");
        apply(old, new Changes("t"));
        fails(() -> apply(old, insert("t", 2, "x")), ErrorCode.UNKNOWN_COLUMN);

        InsertPlan current = plan("t", "t", "no=id", "title=name", "name=grp");
        apply(current, insert("t", 2, "y"));
        assertThat(tables.query("SELECT * FROM t ORDER BY no")).containsExactly("1|x|NULL", "2|y|0");
        tables.run("ALTER TABLE t DROP COLUMN title");
        fails(() -> apply(current, new Changes("t")), ErrorCode.UNKNOWN_COLUMN);
    }

    @Test
    void startingOneTableOverForgivesWhatWasDoneToItAndNothingLater() {
        InsertPlan a = created("a");
        InsertPlan b = created("b");
        try (Sink sink = tables.database.open(JOB, List.of(a, b))) {
            sink.apply(batchOf(insert("a", 1, "x")), "first");
            tables.run("ALTER TABLE a DROP COLUMN grp, ADD COLUMN grp BIGINT", "TRUNCATE TABLE b");
            tables.database.startOver(JOB, a);
            fails(() -> sink.apply(batchOf(), ""), ErrorCode.INVALID_STATEMENT)
                    .hasMessageContaining("db.b was truncated");
            tables.database.startOver(JOB, b);
            sink.apply(batchOf(), "second");
            tables.run("TRUNCATE TABLE a");
            fails(() -> sink.apply(batchOf(), ""), ErrorCode.INVALID_STATEMENT)
                    .hasMessageContaining("db.a was truncated");
        }
    }

    /** As two timestamps in the hour that daylight saving repeats do. */
    @Test
    void copiedRowsWhoseKeysArriveAlikeBecomeOne() {
        apply(created("t"), new Changes("t").copy(row(1, 0, "early"), row(2, 0, "x"), row(1, 0, "late")));
        assertThat(tables.query("SELECT id, name FROM t ORDER BY id")).containsExactly("1|late", "2|x");
    }

    @Test
    void checkingATableMakesNone() {
        tables.database.checkTable("CREATE TABLE IF NOT EXISTS db.t (id INT) UNIQUE KEY(id)");
        assertThat(tables.query("SHOW TABLES")).isEmpty();
        fails(
                () -> tables.database.checkTable("CREATE TABLE IF NOT EXISTS db.t (id DOUBLE) UNIQUE KEY(id)"),
                ErrorCode.INVALID_STATEMENT);
    }

    @Test
    void aReaderSeesWholeBatchesWhileTwoJobsTakeTheTablesInOppositeOrders() {
        List<InsertPlan> plans = List.of(created("a"), created("b"));
        CompletableFuture<Void> writers =
                CompletableFuture.allOf(writer(JOB, plans, "a", "b"), writer(OTHER_JOB, plans, "b", "a"));
        do {
            assertThat(tables.query("SELECT (SELECT count(*) FROM a) - (SELECT count(*) FROM b)"))
                    .containsExactly("0");
        } while (!writers.isDone());
        writers.join();
        assertThat(idsOf("a", "b")).hasSize(120);
    }

    private static CompletableFuture<Void> writer(long job, List<InsertPlan> plans, String first, String second) {
        return CompletableFuture.runAsync(
                () -> {
                    try (Sink sink = tables.database.open(job, plans)) {
                        IntStream.range(0, 30)
                                .mapToLong(i -> 100 * job + i)
                                .forEach(
                                        id -> sink.apply(batchOf(insert(first, id, "x"), insert(second, id, "x")), ""));
                    }
                },
                work -> new Thread(work).start());
    }

    private static InsertPlan created(String table) {
        tables.database.createTable(
                "CREATE TABLE IF NOT EXISTS db.%s (id BIGINT, grp INT, name VARCHAR(8)) UNIQUE KEY(id)"
                        .formatted(table));
        return plan(table, table, "id", "grp", "name");
    }

    private static InsertPlan shard(String source) {
        return plan(source, "t", "shard='" + source + "'", "id", "grp", "name");
    }

    private static InsertPlan plan(String source, String table, String... mappings) {
        return Changes.from(source, Changes.plan(tables, table, true, null, mappings));
    }

    private static Changes insert(String source, long id, String name) {
        return new Changes(source).insert(row(id, 0, name));
    }

    private static void alter(long job, String table, String... actions) {
        for (String action : actions) {
            tables.database.alterTable(
                    job, new TableName("db", table), "ALTER TABLE db.%s %s".formatted(table, action));
        }
    }

    private static void apply(InsertPlan plan, Changes changes) {
        try (Sink sink = tables.database.open(JOB, List.of(plan))) {
            sink.apply(changes.batch(), "state");
        }
    }

    private static List<String> idsOf(String... names) {
        return List.of(names).stream()
                .flatMap(name ->
                        tables.query("SELECT concat('%1$s', id) FROM %1$s ORDER BY id".formatted(name)).stream())
                .toList();
    }
}
