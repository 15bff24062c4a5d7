package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.source.Source;
import io.cdcstream.testing.Feature;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job makes on the source must not get in the application's way. */
class PostgresWritersTest extends PostgresTestBase {
    @Test
    void neighboursWithoutIdentityAndNewPartitionsCanBeUpdated() {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY LIST (id)", "CREATE TABLE keyless (v text)");
        Reading reading = job.start(INITIAL);
        db.execute(
                "CREATE TABLE late (LIKE t); ALTER TABLE t ATTACH PARTITION late DEFAULT",
                "INSERT INTO t VALUES (1, 'a'); UPDATE t SET v = 'b'; UPDATE keyless SET v = 'b'");
        reading.source.spareWriters();
        db.execute("DELETE FROM t");
        assertThat(reading.catchUpChecked()).containsExactly("c 1|a", "u 1|? > 1|b", "d 1|?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE t DROP CONSTRAINT t_pkey        | public.first
            ALTER TABLE first REPLICA IDENTITY NOTHING  | public.first
            CREATE UNIQUE INDEX i ON first (id); ALTER TABLE first REPLICA IDENTITY USING INDEX i; DROP INDEX i | public.first
            CREATE TABLE late (LIKE t); ALTER TABLE late REPLICA IDENTITY NOTHING; ALTER TABLE t ATTACH PARTITION late DEFAULT | public.late
            """)
    void ourPublicationGivesWayWhenATableLosesItsIdentity(String statements, String table) {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY LIST (id)",
                "CREATE TABLE first PARTITION OF t FOR VALUES IN (1)");
        assertGivesWay(statements, table, "it has no replica identity");
    }

    @Test
    void ourPublicationGivesWayToAVirtualColumnUnderFullIdentity() {
        db.server().assume(Feature.POSTGRES_18);
        db.execute(TABLE, "ALTER TABLE t REPLICA IDENTITY FULL");
        assertGivesWay("ALTER TABLE t ADD c int GENERATED ALWAYS AS (id + 1) VIRTUAL", "public.t", "virtual column");
    }

    @Test
    void aStoredColumnCanBeAddedUnderFullIdentity() {
        db.execute(TABLE, "ALTER TABLE t REPLICA IDENTITY FULL", "INSERT INTO t VALUES (1, 'a')");
        Reading reading = job.start(LATEST);
        db.execute("ALTER TABLE t ADD c int GENERATED ALWAYS AS (id + 1) STORED", "UPDATE t SET v = 'b'");
        assertThat(reading.catchUpChecked())
                .filteredOn(line -> !line.startsWith("v"))
                .singleElement()
                .asString()
                .startsWith("u 1|a");
    }

    @Test
    void aUsersPublicationIsNeverAltered() {
        db.execute(TABLE);
        job.useOwnPublication("FOR TABLE t");
        db.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");
        job.source().spareWriters();
        assertThat(db.queryValue("SELECT pubupdate FROM pg_publication")).isEqualTo("t");
    }

    @Test
    void aReadThatGivesUpOnALockLeavesNoProcessWaitingForIt() throws Exception {
        db.execute(TABLE);
        job.urlOptions.put("socketTimeout", "2");
        Source source = job.source();
        try (Connection migration = openTransaction("LOCK TABLE t")) {
            assertThatThrownBy(() -> source.estimateRows(Fixture.T)).hasMessageContaining("tries again");
            eventually(() -> assertThat(
                            db.query("SELECT pid FROM pg_locks WHERE NOT granted AND relation = 't'::regclass"))
                    .isEmpty());
            migration.commit();
        }
    }

    private void assertGivesWay(String statements, String table, String reason) {
        Checkpoint checkpoint = job.paused();
        db.execute(statements);
        assertThatThrownBy(() -> db.execute("UPDATE t SET v = 'b'")).hasMessageContaining("cannot update");
        job.source().spareWriters();
        db.execute("UPDATE t SET v = 'b'", "DELETE FROM t");
        assertThat(job.failureFrom(checkpoint))
                .hasMessageContainingAll("stopped publishing " + table, reason, "RESYNC JOB");
    }
}
