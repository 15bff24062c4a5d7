package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.ABSENT;
import static io.cdcstream.target.embedded.Changes.ZERO_DATE;
import static io.cdcstream.target.embedded.Changes.plan;
import static io.cdcstream.target.embedded.Changes.row;
import static io.cdcstream.target.embedded.Tables.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Batch;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkTest extends SharedTables {
    private static final long JOB = 1;
    private static final String KEYED = "CREATE TABLE t (id BIGINT, grp INT, name VARCHAR(8)) UNIQUE KEY(id)";
    private static final String ALL = "SELECT * FROM t ORDER BY 1, 2";

    @AfterEach
    void forgetJob() {
        tables.database.forget(JOB);
    }

    @Test
    void commitsRowsAndStateTogetherOrNeither() {
        tables.run(KEYED);
        assertThat(tables.database.recover(JOB)).isEmpty();
        try (Sink sink = tables.database.open(JOB, List.of(everything(true)))) {
            sink.apply(new Changes().copy(row(1, 1, "a")).batch(), "it's first");
            Batch bad = new Changes()
                    .delete(row(1, 1, "a"))
                    .insert(row(2, 1, "数据数据"))
                    .batch();
            fails(() -> sink.apply(bad, "second"), ErrorCode.BAD_ROW)
                    .hasMessageContainingAll("(id=2)", "src.s", "'name'", "数据数据", "12 bytes", "VARCHAR(12)", "resume");
            assertThat(tables.query(ALL)).containsExactly("1|1|a");
            assertThat(tables.database.recover(JOB)).contains("it's first");

            tables.run("ALTER TABLE t MODIFY COLUMN name VARCHAR(12)");
            sink.apply(bad, "second");
        }
        assertThat(tables.query(ALL)).containsExactly("2|1|数据数据");
        assertThat(tables.database.recover(JOB)).contains("second");
        tables.database.forget(JOB);
        assertThat(tables.database.recover(JOB)).isEmpty();
    }

    @Test
    void resumesAfterANumberIsWidened() {
        tables.run("CREATE TABLE t (id TINYINT, grp INT, name STRING) UNIQUE KEY(id)");
        apply(everything(true), new Changes().insert(row(1, 1, "a")));
        Changes large = new Changes().insert(row(300, 1, "b"));
        fails(() -> apply(everything(true), large), ErrorCode.BAD_ROW).hasMessageContainingAll("'300'", "TINYINT");
        tables.run("ALTER TABLE t MODIFY COLUMN id BIGINT KEY");
        apply(everything(true), large);
        assertThat(tables.query(ALL)).containsExactly("1|1|a", "300|1|b");
    }

    @Test
    void resumesAfterAColumnGainsDigits() {
        tables.run("CREATE TABLE t (id BIGINT, seen DATETIME, n DECIMAL(5,1)) UNIQUE KEY(id)");
        InsertPlan plan = plan(tables, "t", true, null, "id", "seen=cast(name AS DATETIME(6))", "n=grp * 0.25");
        apply(plan, new Changes().insert(row(1, 2, "2020-01-01 00:00:00")));
        Changes finer = new Changes().insert(row(2, 1, "2020-01-01 00:00:00.5"));
        fails(() -> apply(plan, finer), ErrorCode.BAD_ROW).hasMessageContaining("'seen'");
        tables.run("ALTER TABLE t MODIFY COLUMN seen DATETIME(1), MODIFY COLUMN n DECIMAL(6,2)");
        apply(plan, finer);
        assertThat(tables.query(ALL)).containsExactly("1|2020-01-01 00:00:00.0|0.50", "2|2020-01-01 00:00:00.5|0.25");
    }

    @Test
    void theSnapshotReplacesRowsThatAreThere() {
        tables.run(KEYED, "INSERT INTO t VALUES (1, 0, 'old'), (9, 0, 'mine')");
        apply(everything(true), new Changes().copy(row(1, 1, "new"), row(2, 1, "new")));
        assertThat(tables.query(ALL)).containsExactly("1|1|new", "2|1|new", "9|0|mine");
    }

    @Test
    void aKeyOnlyOldImageDeletesFromNotNullColumns() {
        tables.run("CREATE TABLE t (id BIGINT NOT NULL, grp INT NOT NULL, name STRING NOT NULL) UNIQUE KEY(id)");
        InsertPlan plan = plan(tables, "t", true, "grp > 0", "id", "grp", "name=upper(name)");
        apply(plan, new Changes().copy(row(1, 1, "a"), row(2, 1, "b"), row(3, 1, "c")));
        apply(plan, new Changes().delete(row(1, ABSENT, ABSENT)).update(row(2, ABSENT, ABSENT), row(2, 0, "b")));
        assertThat(tables.query(ALL)).containsExactly("3|1|C");
    }

    @Test
    void withoutTheSignADeletedRowStaysAsItLastWas() {
        tables.run(KEYED);
        apply(
                everything(false),
                new Changes()
                        .insert(row(1, 1, "a"))
                        .update(row(1, ABSENT, ABSENT), row(1, 2, "b"))
                        .delete(row(1, ABSENT, ABSENT)));
        assertThat(tables.query(ALL)).containsExactly("1|2|b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anIncompleteNewImageIsNeverWritten(boolean deletes) {
        tables.run(KEYED);
        apply(
                everything(deletes),
                new Changes().insert(row(1, 1, "large")).update(row(1, ABSENT, ABSENT), row(1, 2, ABSENT)));
        assertThat(tables.query(ALL)).containsExactly("1|1|large");
    }

    @Test
    void aTargetKeyThatTheSourceDidNotLogStopsTheJob() {
        tables.run("CREATE TABLE t (id BIGINT, grp INT, name STRING) UNIQUE KEY(id, grp)");
        fails(() -> apply(everything(true), new Changes().delete(row(1, ABSENT, ABSENT))), ErrorCode.UNSUPPORTED_CHANGE)
                .hasMessageContainingAll("(id=1)", "REPLICA IDENTITY FULL");
    }

    @Test
    void theLastChangeWinsWhereTheTargetKeyMergesRows() {
        tables.run("CREATE TABLE t (grp INT, id BIGINT) UNIQUE KEY(grp)");
        apply(
                plan(tables, "t", true, null, "grp", "id"),
                new Changes()
                        .copy(row(1, 7, "a"), row(2, 7, "a"), row(4, null, "a"))
                        .insert(row(3, 7, "a"))
                        .update(row(1, 7, "a"), row(1, 7, "b"))
                        .insert(row(5, null, "a")));
        assertThat(tables.query(ALL)).containsExactly("NULL|5", "7|1");
    }

    @Test
    void aRowThatNeverPassedTheFilterDoesNotRemoveAnotherRowsKey() {
        tables.run("CREATE TABLE t (name VARCHAR(9), id BIGINT) UNIQUE KEY(name)");
        InsertPlan plan = plan(tables, "t", true, "grp = 1", "name", "id");
        apply(plan, new Changes().copy(row(1, 0, "mail"), row(2, 1, "mail")));
        apply(plan, new Changes().delete(row(1, 0, "mail")));
        assertThat(tables.query(ALL)).containsExactly("mail|2");
    }

    @Test
    void deletingAKeyThatCannotFitRemovesNothing() {
        tables.run("CREATE TABLE t (id TINYINT) UNIQUE KEY(id)", "INSERT INTO t VALUES (NULL)");
        apply(plan(tables, "t", true, null, "id"), new Changes().delete(row(300, 1, "a")));
        assertThat(tables.query("SELECT * FROM t")).containsExactly("NULL");
    }

    @Test
    void columnsNotListedGetTheirDefaultsAndAnExplicitNullStays() {
        tables.run("""
                CREATE TABLE t (id BIGINT, grp INT DEFAULT 7, note VARCHAR(9) NOT NULL DEFAULT "it's",
                  seen DATETIME DEFAULT CURRENT_TIMESTAMP) UNIQUE KEY(id)""");
        apply(plan(tables, "t", true, null, "id", "grp"), new Changes().insert(row(1, null, "a")));
        assertThat(tables.query("SELECT id, grp, note, seen > '2020-01-01' FROM t"))
                .containsExactly("1|NULL|it's|1");
    }

    @Test
    void anAppendingTargetGetsTheRowsThatAQueryWouldSee() {
        tables.run("CREATE TABLE t (id BIGINT, grp INT, name STRING) DUPLICATE KEY(id)");
        apply(
                plan(tables, "t", false, "name <> 'no'", "id", "grp", "name"),
                new Changes()
                        .copy(row(1, 1, "a"), row(9, 1, "no"))
                        .update(row(1, 1, "a"), row(1, 2, "b"))
                        .update(row(1, 2, "b"), row(2, 2, "c"))
                        .delete(row(2, 2, "c")));
        assertThat(tables.query("SELECT * FROM t")).containsExactly("1|1|a", "1|2|b", "1|2|b", "2|2|c", "2|2|c");
    }

    @Test
    void aNullThatTheSourceDoesNotHoldIsExplained() {
        tables.run("CREATE TABLE t (id BIGINT, grp INT NOT NULL, name STRING) DUPLICATE KEY(id)");
        fails(() -> apply(everything(false), new Changes().delete(row(4, ABSENT, ABSENT))), ErrorCode.BAD_ROW)
                .hasMessageContainingAll("(id=4)", "'grp'", "REPLICA IDENTITY FULL", "MODIFY COLUMN `grp` INT NULL");
        fails(() -> apply(everything(false), new Changes().insert(row(5, ZERO_DATE, "a"))), ErrorCode.BAD_ROW)
                .hasMessageContainingAll("(id=5)", "zero date");
    }

    @Test
    void anExpressionThatFailsNamesItsRow() {
        tables.run("CREATE TABLE t (id BIGINT, big BIGINT) UNIQUE KEY(id)");
        Changes changes = new Changes();
        IntStream.range(0, 40).forEach(id -> changes.insert(row(id, id == 23 ? 2 : 1, "a")));
        InsertPlan plan = plan(tables, "t", true, null, "id", "big=grp * 9223372036854775807");
        fails(() -> apply(plan, changes), ErrorCode.BAD_ROW).hasMessageContaining("(id=23)");
    }

    @Test
    void leavesOutRowsThatFailOrDoNotFitAsFarAsItMay() {
        tables.run("CREATE TABLE t (id BIGINT, big BIGINT, name VARCHAR(2)) UNIQUE KEY(id)");
        InsertPlan plan = plan(tables, "t", true, null, "id", "big=grp + 9223372036854775800", "name");
        Changes changes = new Changes();
        for (int id = 1; id <= 9; id++) {
            changes.insert(row(id, id % 8 == 1 ? 100 : 0, id == 5 ? "long" : "a"));
        }
        try (Sink sink = tables.database.open(JOB, List.of(plan))) {
            fails(() -> sink.apply(changes.batch(), new Rejects(2, "Two."), () -> "none"), ErrorCode.BAD_ROW)
                    .hasMessageContainingAll("Two.", "(id=5)");
            Rejects rejects = new Rejects(3, "Three.");
            sink.apply(
                    changes.batch(),
                    rejects,
                    () -> rejects.dropped().get(0).keys().toString());
        }
        assertThat(tables.query("SELECT id FROM t ORDER BY id")).containsExactly("2", "3", "4", "6", "7", "8");
        assertThat(tables.database.recover(JOB)).contains("[(id=1), (id=9), (id=5)]");
    }

    @Test
    void textThatIsNotUtf8IsNeverStoredAsSomethingElse() {
        tables.run(KEYED);
        byte[] loneSurrogate = {'a', (byte) 0xED, (byte) 0xA0, (byte) 0x80};
        Changes changes = new Changes().insert(row(1, 1, "a")).insert(row(2, 1, loneSurrogate));
        fails(() -> apply(everything(true), changes), ErrorCode.BAD_ROW)
                .hasMessageContainingAll("(id=2)", "'name'", "UTF-8");
    }

    @Test
    void aTruncationEmptiesTheTableAndTheJobGoesOn() {
        tables.run(KEYED);
        apply(everything(true), new Changes().insert(row(1, 1, "a")));
        apply(everything(true), new Changes().insert(row(2, 1, "a")).truncate().insert(row(3, 1, "a")));
        apply(everything(true), new Changes().insert(row(4, 1, "a")));
        assertThat(tables.query("SELECT id FROM t ORDER BY id")).containsExactly("3", "4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DROP TABLE t | dropped or renamed
            DROP DATABASE db; CREATE DATABASE db | dropped or renamed
            ALTER TABLE t RENAME u | dropped or renamed
            CREATE TABLE u LIKE t; DROP TABLE t; ALTER TABLE u RENAME t | dropped and created again
            TRUNCATE TABLE t | truncated
            ALTER TABLE t DROP COLUMN grp | 'grp' of the target table
            ALTER TABLE t RENAME COLUMN grp other | 'grp' of the target table
            ALTER TABLE t DROP COLUMN grp, ADD COLUMN grp INT | replaced or moved
            ALTER TABLE t RENAME COLUMN grp x, RENAME COLUMN name grp, RENAME COLUMN x name | replaced or moved
            """)
    void anIdleJobFailsOnceItsTableIsNoLongerTheOneItWrote(String statements, String cause) {
        tables.run(KEYED);
        InsertPlan plan = everything(true);
        try (Sink sink = tables.database.open(JOB, List.of(plan))) {
            sink.apply(new Changes().insert(row(1, 1, "007")).batch(), "first");
            tables.run(statements.split(";"));
            assertThatThrownBy(() -> sink.apply(new Changes().batch(), "second"))
                    .hasMessageContainingAll(cause, "RESYNC JOB")
                    .matches(e -> !((CdcException) e).code().isTransient());
        }
        assertThatThrownBy(() -> apply(plan, new Changes())).hasMessageContaining(cause);
        assertThat(tables.database.recover(JOB)).contains("first");
    }

    @Test
    void aJobFailsIfItsColumnNowHoldsValuesMoreExactlyThanThoseItWrote() {
        tables.run("CREATE TABLE t (id BIGINT, grp INT, name INT) UNIQUE KEY(id)");
        apply(everything(true), new Changes().insert(row(1, 1, "007")));
        tables.run("ALTER TABLE t MODIFY COLUMN name STRING");
        fails(() -> apply(everything(true), new Changes()), ErrorCode.INVALID_STATEMENT)
                .hasMessageContaining("'name' changed from INT to STRING");
    }

    @Test
    void aJobOutlivesChangesThatLeaveItsRowsRight() {
        tables.run(KEYED);
        try (Sink sink = tables.database.open(JOB, List.of(everything(true)))) {
            sink.apply(new Changes().insert(row(1, 1, "a")).batch(), "first");
            tables.run(
                    "ALTER TABLE t ADD COLUMN extra INT DEFAULT 5 AFTER id",
                    "ALTER TABLE t MODIFY COLUMN grp DECIMAL(12, 1), MODIFY COLUMN name STRING",
                    "ALTER TABLE t RENAME u",
                    "ALTER TABLE u RENAME t");
            sink.apply(new Changes().insert(row(2, 2, "b")).batch(), "second");
        }
        assertThat(tables.query(ALL)).containsExactly("1|5|1.0|a", "2|5|2.0|b");
    }

    @Test
    void checkRefusesAKeyOrFilterThatWouldNotRepeat() {
        tables.run(KEYED);
        assertThat(tables.database.check(everything(true)))
                .anyMatch(step -> step.contains("upserted into db.t by (id)"));
        fails(() -> tables.database.check(plan(tables, "t", true, "rand() < 0.5", "id")), ErrorCode.INVALID_STATEMENT)
                .message()
                .containsIgnoringCase("rand");
    }

    @Test
    void jobsAndUsersWritingOneTableLeaveOneRowForEachKey() {
        tables.run(KEYED);
        InsertPlan plan = everything(true);
        List<CompletableFuture<Void>> writers = new ArrayList<>();
        for (long job = 100; job < 102; job++) {
            long id = job;
            writers.add(CompletableFuture.runAsync(
                    () -> {
                        try (Sink sink = tables.database.open(id, List.of(plan))) {
                            for (int i = 0; i < 20; i++) {
                                sink.apply(
                                        new Changes()
                                                .insert(row(i, 1, "job"))
                                                .insert(row(-1, i, "job"))
                                                .batch(),
                                        "state");
                            }
                        }
                    },
                    work -> new Thread(work).start()));
        }
        for (int i = 0; i < 20; i++) {
            tables.run("INSERT INTO t VALUES (%d, 2, 'user'), (-1, 2, 'user')".formatted(i), "UPDATE t SET grp = 3");
        }
        writers.forEach(CompletableFuture::join);
        assertThat(tables.query("SELECT count(*), count(DISTINCT id) FROM t")).containsExactly("21|21");
    }

    private static InsertPlan everything(boolean deletes) {
        return plan(tables, "t", deletes, null, "id", "grp", "name");
    }

    private static void apply(InsertPlan plan, Changes changes) {
        try (Sink sink = tables.database.open(JOB, List.of(plan))) {
            sink.apply(changes.batch(), "state");
        }
    }
}
