package io.cdcstream.target.doris;

import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Batch;
import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlterTableTest extends DorisTestBase {
    private static final String WIDEN = "MODIFY COLUMN grp BIGINT NULL";

    @BeforeEach
    void start() {
        create(COLUMNS, KEYED);
        job(Way.DIRECT);
        apply(new Changes().insert(row(1, 1, "a")), "1");
    }

    private void alter(long job, String action) {
        target.alterTable(job, new TableName(database, name), "ALTER TABLE " + table() + " " + action);
    }

    private static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    private List<String> types() {
        return target.describe(new TableName(database, name)).columns().stream()
                .map(Column::type)
                .map(String::valueOf)
                .toList();
    }

    private CompletableFuture<Void> stalledWidening(long job) {
        doris.stallSchemaChanges();
        Hold sent = doris.holdAt(Step.AFTER_STATEMENT, "ALTER TABLE " + database + ".*");
        CompletableFuture<Void> running = inBackground(() -> alter(job, WIDEN));
        sent.awaitArrival().release();
        return running;
    }

    @Test
    void openSinkGoesOnAcrossLightAndHeavyChanges() {
        try (Sink sink = target.open(JOB, List.of(plan))) {
            alter(JOB, "ADD COLUMN `größe` INT NULL");
            alter(JOB, WIDEN);
            assertThat(types()).containsExactly("BIGINT", "BIGINT", "VARCHAR(30)", "INT");
            sink.apply(new Changes().insert(row(2, 2, "b")).batch(), "2");
        }
        assertThat(rows()).containsExactly("1|1|a|null", "2|2|b|null");
    }

    @Test
    void planFromBeforeTheJobsOwnChangeCommitsItsPositionButLaterDamageIsNoticed() {
        alter(JOB, "DROP COLUMN grp");
        alter(JOB, "RENAME COLUMN name title");
        apply(new Changes(), "2");
        assertPauses(new Changes().insert(row(2, 2, "b")), "columns of the target table");
        job("id, title", "id, name", "");
        apply(new Changes().insert(row(2, 2, "b")), "3");
        assertThat(rows()).containsExactly("1|a", "2|b");
        doris.execute("ALTER TABLE " + table() + " DROP COLUMN title");
        assertPauses(new Changes(), "'title'", "dropped or renamed");
    }

    @Test
    void settlingWaitsForAChangeThatWasCutOff() {
        CompletableFuture<Void> running = stalledWidening(JOB);
        target.interrupt(JOB);
        assertThatThrownBy(running::join).hasMessageContaining("cancelled");
        doris.heal();
        assertThat(types()).contains("INT");
        target.settle(JOB);
        assertThat(types()).doesNotContain("INT");
    }

    @Test
    void settlingWaitsForTheChangeThatAUserMadeJustBefore() {
        doris.execute("ALTER TABLE " + table() + " " + WIDEN);
        assertThat(types()).contains("INT");
        target.settle(JOB);
        assertThat(types()).doesNotContain("INT");
    }

    @Test
    void statementWhoseReplyIsLostIsNotSentAgain() {
        Hold hold = doris.holdAt(Step.AFTER_STATEMENT, "ALTER TABLE " + database + ".*");
        CompletableFuture<Void> running =
                inBackground(() -> assertRetries(() -> alter(JOB, "DROP COLUMN grp"), "lost"));
        hold.awaitArrival().abort();
        running.join();
        assertThat(doris.statements()).containsOnlyOnce("ALTER TABLE " + table() + " DROP COLUMN grp");
    }

    @Test
    void secondJobWaitsForAnothersChangeAndThenLooksAgain() {
        doris.execute("ALTER TABLE " + table() + " " + WIDEN);
        apply(new Changes().insert(row(2, 2, "b")).batch());
        assertRetries(() -> alter(JOB, WIDEN), "Someone else was altering");
        assertThat(types()).doesNotContain("INT");

        Hold hold = doris.holdAt(Step.BEFORE_STATEMENT, "ALTER TABLE " + database + ".* ADD .*");
        CompletableFuture<Void> late =
                inBackground(() -> assertRetries(() -> alter(JOB, "ADD COLUMN more INT NULL"), "not NORMAL"));
        hold.awaitArrival();
        doris.execute("ALTER TABLE " + table() + " MODIFY COLUMN grp LARGEINT NULL");
        hold.release();
        late.join();
    }

    @Test
    void cancelledChangePausesTheJob() {
        CompletableFuture<Void> running = stalledWidening(JOB);
        doris.execute("CANCEL ALTER TABLE COLUMN FROM " + table());
        assertThatThrownBy(running::join).hasMessageContainingAll("cancelled the schema change", "user cancelled");
        doris.heal();
        alter(JOB, WIDEN);
        assertThat(types()).doesNotContain("INT");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MODIFY COLUMN id LARGEINT KEY NOT NULL | distribution column
            MODIFY COLUMN grp DECIMAL(20,0) NULL   | Can not change INT to DECIMAL
            MODIFY COLUMN name VARCHAR(3) NULL     | shorten
            MODIFY COLUMN name INT NULL            | cancelled the schema change
            DROP COLUMN id                         | key column
            """)
    void whatDorisWillNeverDoIsNotTriedAgain(String action, String reason) {
        assertThatThrownBy(() -> alter(JOB, action))
                .isInstanceOfSatisfying(
                        CdcException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_STATEMENT))
                .hasMessageContaining(reason);
        apply(new Changes(), "2");
        assertThat(rows()).containsExactly("1|1|a");
    }

    @Test
    void stagingTableOfFewerColumnsIsMadeAnew() {
        job("id, grp", "id, grp", "WHERE id > 0");
        apply(new Changes().insert(row(2, 2, "b")).batch());
        job(Way.STAGED);
        apply(new Changes().insert(row(3, 3, "c")).batch());
        assertThat(rows()).containsExactly("1|1|a", "2|2|null", "3|3|c");
    }

    @Test
    void newTableGetsNoMoreReplicasThanThereAreBackendsUnlessItAsks() {
        doris.wantThreeReplicas();
        String create = "CREATE TABLE IF NOT EXISTS " + database
                + ".u (id INT) UNIQUE KEY(id) DISTRIBUTED BY HASH(id) BUCKETS AUTO PROPERTIES (%s)";
        assertThatThrownBy(() -> target.createTable(create.formatted("'replication_num' = '3'")))
                .hasMessageContaining("replication num");
        target.createTable(create.formatted("'light_schema_change' = 'true'"));
        assertThat(tables()).containsExactly("t", "u");
        target.dropTable(new TableName(database, "u"));
        assertThat(tables()).containsExactly("t");
    }

    /** Without settling first. */
    private void apply(Batch batch) {
        try (Sink sink = target.open(JOB, List.of(plan))) {
            sink.apply(batch, "state");
        }
    }
}
