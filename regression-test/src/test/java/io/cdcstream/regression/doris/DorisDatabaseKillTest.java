package io.cdcstream.regression.doris;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills the server under a job of two tables and two shards, and expects exact targets after the restart. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DorisDatabaseKillTest {
    private static final List<String> TABLES = List.of("a", "b", "s_1", "s_2");

    private final DorisStandIn doris = DorisStandIn.start();
    private final TestDatabase source = TestDatabases.mysql().newDatabase();
    private Rig rig;
    private int serial;

    @BeforeAll
    void start() throws IOException {
        rig = Rig.start(doris);
        TABLES.forEach(table -> source.execute("CREATE TABLE %s (id INT PRIMARY KEY, v INT)".formatted(table)));
        Stream.of(1, 2, 3).forEach(round -> change());
        Map<String, String> keys = SourceParameters.of(source);
        keys.remove("type");
        keys.putAll(Map.of("offset", "initial", "table.s_*.target_table", "s"));
        rig.execute(
                "CREATE JOB j ON STREAMING FROM MYSQL (%s) TO DATABASE db1".formatted(SourceParameters.asSql(keys)));
        awaitExact();
    }

    @AfterEach
    void targetsAreExact() {
        try {
            change();
            awaitExact();
            rig.assertClean();
        } finally {
            doris.heal();
        }
    }

    @AfterAll
    void stop() {
        rig.close();
        source.close();
    }

    /** One transaction that inserts, updates and deletes in every table. */
    private void change() {
        int id = ++serial;
        source.execute(Stream.of(
                        Stream.of("BEGIN"),
                        TABLES.stream()
                                .flatMap(table -> Stream.of(
                                        "INSERT INTO %s (id, v) VALUES (%d, 0)".formatted(table, id),
                                        "UPDATE %s SET v = v + 1 WHERE id = %d".formatted(table, id - 1),
                                        "DELETE FROM %s WHERE id = %d".formatted(table, id - 4))),
                        Stream.of("COMMIT"))
                .flatMap(statements -> statements)
                .toArray(String[]::new));
    }

    private void awaitExact() {
        rig.execute("WAIT JOB j TIMEOUT 90");
        for (String table : TABLES) {
            String copy = table.startsWith("s_")
                    ? "SELECT id, v FROM db1.s WHERE __CDC_TABLE__ = '%s'".formatted(table)
                    : "SELECT * FROM db1." + table;
            assertThat(doris.query(copy))
                    .as("the rows of %s", table)
                    .containsExactlyInAnyOrderElementsOf(source.query("SELECT * FROM " + table));
        }
        assertThat(rig.status("j", "Health")).isNotEqualTo("may_differ");
    }

    private void killAt(Hold... holds) {
        Stream.of(holds).forEach(Hold::awaitArrival);
        rig.killAndRestart(() -> {
            Stream.of(holds).forEach(Hold::abort);
            change();
        });
    }

    @Test
    void killedWithEachTableAtAnotherStepOfOneBatch() {
        Hold[] holds = {
            doris.holdAt(Step.AFTER_COMMIT, "db1.a"),
            doris.holdAt(Step.BEFORE_COMMIT, "db1.b"),
            doris.holdAt(Step.BEFORE_BEGIN, "db1.s")
        };
        change();
        killAt(holds);
    }

    @Test
    void killedWhileDorisRewritesAColumn() {
        source.execute("ALTER TABLE a ADD COLUMN wide SMALLINT", "UPDATE a SET wide = 1");
        Hold hold = doris.holdAt(Step.AFTER_STATEMENT, "ALTER TABLE .* MODIFY COLUMN `wide`.*");
        source.execute("ALTER TABLE a MODIFY wide BIGINT", "UPDATE a SET wide = 5000000000 + id");
        killAt(hold);
        awaitExact();
        assertThat(doris.statements())
                .filteredOn(sql -> sql.contains("MODIFY COLUMN `wide`"))
                .hasSize(1);
    }

    @Test
    void killedAfterCreatingATargetWhoseSourceThenChanges() {
        Hold hold = doris.holdAt(Step.AFTER_STATEMENT, "(?s)CREATE TABLE .*`late`.*");
        source.execute("CREATE TABLE late (id INT PRIMARY KEY, gone INT)");
        hold.awaitArrival();
        rig.killAndRestart(() -> {
            hold.abort();
            source.execute("ALTER TABLE late DROP COLUMN gone, ADD COLUMN added INT", "INSERT INTO late VALUES (1, 2)");
        });
        awaitExact();
        assertThat(doris.query("SELECT * FROM db1.late")).hasToString("[[1, 2]]");
    }

    @Test
    void repliesAreLostInEveryTable() {
        for (Fault fault :
                List.of(Fault.LOSE_REPLY_BEFORE_COMMIT, Fault.LOSE_REPLY_AFTER_COMMIT, Fault.TOO_MANY_TRANSACTIONS)) {
            Stream.of("a", "b", "s").forEach(table -> doris.inject(fault, "db1." + table, 1));
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BEFORE_STATEMENT | ADD COLUMN    | ADD COLUMN %1$s_new INT DEFAULT 7
            AFTER_STATEMENT  | ADD COLUMN    | ADD COLUMN %1$s_new INT DEFAULT 7
            BEFORE_STATEMENT | RENAME COLUMN | RENAME COLUMN %1$s TO %1$s_new
            AFTER_STATEMENT  | RENAME COLUMN | RENAME COLUMN %1$s TO %1$s_new
            BEFORE_STATEMENT | DROP COLUMN   | DROP COLUMN %1$s
            AFTER_STATEMENT  | DROP COLUMN   | DROP COLUMN %1$s
            BEFORE_STATEMENT | MODIFY COLUMN | MODIFY COLUMN %1$s BIGINT
            AFTER_STATEMENT  | DROP COLUMN   | MODIFY COLUMN %1$s DECIMAL(14,2)
            AFTER_STATEMENT  | ADD COLUMN    | MODIFY COLUMN %1$s DECIMAL(14,2)
            """)
    void killedAroundAnAlter(Step step, String sent, String action) {
        String column = "c" + ++serial;
        source.execute("ALTER TABLE b ADD COLUMN %s INT".formatted(column), "UPDATE b SET %s = id".formatted(column));
        awaitExact();
        Hold hold = doris.holdAt(step, "ALTER TABLE .* " + sent + " .*");
        source.execute("ALTER TABLE b " + action.formatted(column));
        killAt(hold);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"BEFORE_BEGIN", "BEFORE_COMMIT", "AFTER_COMMIT"})
    void killedWhileTruncatingAShard(Step step) {
        Hold hold = doris.holdAt(step, "db1.s");
        source.execute("TRUNCATE TABLE s_1");
        killAt(hold);
    }

    @Tag("long")
    @Test
    void killedAfterTheUserRanWhatAPauseAskedFor() {
        source.execute("ALTER TABLE a ADD COLUMN code VARCHAR(9) DEFAULT '007'");
        awaitExact();
        source.execute("ALTER TABLE a MODIFY code INT");
        Rig.until("the job pauses", () -> rig.status("j", "Status").equals("PAUSED"));
        rig.execute("ALTER TABLE a DROP COLUMN code", "ALTER TABLE a ADD COLUMN code INT NULL");
        rig.killAndRestart(this::change);
        rig.execute("RESUME JOB j");
    }
}
