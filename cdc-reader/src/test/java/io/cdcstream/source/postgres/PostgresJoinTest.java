package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.Fixture.T;
import static io.cdcstream.source.postgres.Fixture.U;
import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that join and leave a job which has started. */
class PostgresJoinTest extends PostgresTestBase {
    private static final String OTHER = "CREATE TABLE u (id int PRIMARY KEY, v text)";

    @Test
    void onlyOrdinaryTablesAreListed() {
        db.execute(
                TABLE + " PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT; CREATE VIEW v AS SELECT 1;"
                        + " CREATE SCHEMA s; CREATE TABLE s.a (); CREATE TABLE \"B\" ()");

        assertThat(job.source().tables(schema -> true)).hasToString("[public.B, public.t, s.a]");
        assertThat(job.source().tables("s"::equals)).hasToString("[s.a]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJobThatIsBehindPassesOverATablesPast(boolean ourPublication) {
        db.execute(TABLE);
        if (!ourPublication) {
            job.useOwnPublication("FOR ALL TABLES");
        }
        Checkpoint behind = job.paused();
        db.execute(
                "INSERT INTO t VALUES (1, 't')",
                "CREATE TABLE u (other text); INSERT INTO u VALUES ('x'); DROP TABLE u",
                OTHER);
        job.join(behind, U);
        db.execute("INSERT INTO u VALUES (2, 'before')", "ALTER TABLE u ADD n int");
        Checkpoint joined = job.join(behind, U);
        db.execute("INSERT INTO u VALUES (3, 'after', 3)");

        Reading reading = job.resume(joined);
        assertThat(reading.catchUpChecked()).containsExactly("c 1|t", "c 3|after|3", "r 2|before|NULL");
        assertThat(reading.checkpoint.tables())
                .allMatch(table -> table.schema().warnings().isEmpty());
    }

    @Test
    void theLogBeforeThePositionMayHoldTablesThatCameOrWentSince() {
        db.execute(TABLE, OTHER);
        job.useOwnPublication("FOR ALL TABLES");
        Reading first = job.start(StartOffset.Keyword.LATEST);
        db.execute("INSERT INTO t VALUES (1, 't')", "INSERT INTO u VALUES (2, 'u')");
        first.catchUp();
        first.close();

        // Nothing is confirmed, so each connection reads both transactions again.
        Reading second = job.resume(job.join(first.checkpoint.withTables(List.of()), U));
        assertThat(second.catchUpChecked()).containsExactly("r 2|u");
        second.close();
        db.execute("INSERT INTO t VALUES (3, 't')", "INSERT INTO u VALUES (4, 'u')");
        assertThat(job.resume(second.checkpoint).catchUpChecked()).containsExactly("c 4|u");
    }

    @Test
    void joiningWaitsForTheTablesOwnWritersAndHoldsNoOthersUp() throws Exception {
        db.execute(TABLE, OTHER);
        Checkpoint checkpoint = job.paused();
        Source source = job.source();
        try (Connection elsewhere = openTransaction("INSERT INTO t VALUES (1, 't')");
                Connection writer = openTransaction("INSERT INTO u VALUES (1, 'unlogged')")) {
            CompletableFuture<List<Checkpoint.Table>> joined =
                    CompletableFuture.supplyAsync(() -> source.join(List.of(U)));
            eventually(() -> assertThat(source.obstacle()).isPresent());
            db.execute("INSERT INTO u VALUES (2, 'meanwhile')");
            assertThat(joined).isNotDone();
            writer.commit();
            checkpoint = checkpoint.withTables(joined.get());
            elsewhere.commit();
        }
        db.execute("INSERT INTO u VALUES (3, 'later')");

        assertThat(job.resume(checkpoint).catchUpChecked())
                .containsExactlyInAnyOrder("r 1|unlogged", "r 2|meanwhile", "c 3|later");
    }

    @Test
    void aTableThatStaysBusyIsToldFromASourceThatIsAway() throws Exception {
        db.execute(TABLE, OTHER);
        job.paused();
        job.urlOptions.put("socketTimeout", "6");
        try (Connection load = openTransaction("INSERT INTO u VALUES (1, 'a')")) {
            assertThatThrownBy(() -> job.source().join(List.of(U)))
                    .hasMessageContaining("the open transaction of process")
                    .isInstanceOfSatisfying(
                            CdcException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TABLE_BUSY));
            load.commit();
        }
    }

    @Test
    void onlyOurPublicationLosesTables() {
        db.execute(TABLE, OTHER);
        Checkpoint checkpoint = job.paused();
        job.join(checkpoint, U);
        job.source().keepOnly(List.of(T));
        assertThat(db.query("SELECT tablename FROM pg_publication_tables")).hasToString("[[t]]");
        assertThat(job.failureFrom(checkpoint)).isNull();

        job.useOwnPublication("FOR TABLE t");
        job.source().keepOnly(List.of());
        assertThat(db.query("SELECT tablename FROM pg_publication_tables")).hasToString("[[t], [t]]");
        assertThat(job.source().checkJoining(List.of(U)).problems())
                .singleElement()
                .asString()
                .contains("ALTER PUBLICATION \"mine\" ADD TABLE \"public\".\"u\"");
    }
}
