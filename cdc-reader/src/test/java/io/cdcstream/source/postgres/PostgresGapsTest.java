package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.error.CdcException;
import io.cdcstream.testing.Feature;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What changes a table, or loses its log, without any row event. */
class PostgresGapsTest extends PostgresTestBase {
    private static final String MOODS = """
            CREATE TYPE mood AS ENUM ('ok', 'bad'); CREATE TYPE pair AS (a int, b mood);
            CREATE TABLE t (id int PRIMARY KEY, v mood, p pair[], s varchar(9), n int DEFAULT 5)""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT pg_drop_replication_slot('$slot')                           | Replication slot invalidated
            SELECT pg_replication_slot_advance('$slot', pg_current_wal_lsn())  | past our position
            SELECT pg_drop_replication_slot('$slot'); SELECT pg_create_logical_replication_slot('$slot', 'pgoutput') | past our position
            DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v text)          | public.t was dropped
            ALTER TABLE t RENAME TO u                                          | renamed to public.u
            ALTER PUBLICATION doris_pub_1 DROP TABLE t; ALTER PUBLICATION doris_pub_1 ADD TABLE t | taken out
            ALTER PUBLICATION doris_pub_1 SET (publish = 'insert')             | dropped or altered
            ALTER PUBLICATION doris_pub_1 SET (publish = 'insert'); DELETE FROM t; ALTER PUBLICATION doris_pub_1 SET (publish = 'insert, update, delete, truncate') | is now as it was before
            ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, v)      | primary key of public.t was changed
            ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id) DEFERRABLE | primary key of public.t was changed
            """)
    void aResumedJobStopsAfter(String statements, String phrase) {
        db.execute(TABLE);
        assertStopsAfter(statements.replace("$slot", job.slot.name()), phrase);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            text | ALTER TABLE t SET UNLOGGED | was made UNLOGGED
            text | ALTER TABLE t SET UNLOGGED; DELETE FROM t; ALTER TABLE t SET LOGGED; VACUUM FULL t | may have made it UNLOGGED
            int  | TRUNCATE t; ALTER TABLE t SET UNLOGGED; INSERT INTO t VALUES (2); ALTER TABLE t SET LOGGED | may have made it UNLOGGED
            """)
    void underAPublicationOfAllTablesAJobStopsAfter(String type, String statements, String phrase) {
        db.execute("CREATE TABLE t (id int PRIMARY KEY, v %s)".formatted(type));
        job.useOwnPublication("FOR ALL TABLES WITH (publish_via_partition_root = true)");
        assertStopsAfter(statements, phrase);
    }

    @Test
    void aTableThatWasPublishedAsPartOfAnotherForAWhileStopsTheJob() {
        db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        job.useOwnPublication("FOR ALL TABLES WITH (publish_via_partition_root = true)");
        Checkpoint checkpoint = job.paused();
        // No change comes first, after which version 14 would go on using the table's own name.
        db.execute(
                "CREATE TABLE whole (LIKE t) PARTITION BY LIST (id)",
                "ALTER TABLE whole ATTACH PARTITION t DEFAULT",
                "DELETE FROM t",
                "ALTER TABLE whole DETACH PARTITION t");
        assertThat(job.failureFrom(checkpoint)).hasMessageContainingAll("under another name", "RESYNC JOB");
    }

    @Test
    void aTableThatLeftItsPublishedSchemaForAWhileStopsTheJob() {
        db.server().assume(Feature.POSTGRES_15);
        db.execute(TABLE, "CREATE SCHEMA away");
        job.useOwnPublication("FOR TABLES IN SCHEMA public");
        assertStopsAfter(
                "ALTER TABLE t SET SCHEMA away; DELETE FROM away.t; ALTER TABLE away.t SET SCHEMA public", "taken out");
    }

    @Test
    void aStopHoldsWhenItsCauseIsUndoneButARenameCanBe() {
        db.execute(TABLE);
        job.useOwnPublication("FOR ALL TABLES");
        Checkpoint checkpoint = job.paused();
        db.execute("ALTER TABLE t RENAME TO u", "INSERT INTO u VALUES (1, 'a')");
        assertThat(job.failureFrom(checkpoint)).hasMessageContaining("Rename it back");
        db.execute("ALTER TABLE u RENAME TO t");
        try (Reading reading = job.resume(checkpoint)) {
            assertThat(reading.catchUpChecked()).containsExactly("c 1|a");
        }

        db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
        assertThat(job.failureFrom(checkpoint)).hasMessageContaining("changed or dropped");
        db.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
        assertThat(job.failureFrom(checkpoint)).hasMessageContaining("changed or dropped");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE t DROP v, ADD v mood                                   | v    | was replaced by another
            ALTER TABLE t ALTER id TYPE int USING id + 1                       | id   | rewrote the values
            ALTER TABLE t ALTER s TYPE varchar(20) USING upper(s), ADD c int   | s    | rewrote the values
            ALTER TABLE t ALTER n TYPE int USING 7; GRANT SELECT ON t TO PUBLIC; VACUUM FULL t | n | rewrote the values
            ALTER TABLE t ALTER n TYPE numeric(2, 0) USING n / 2; ALTER TABLE t ALTER n TYPE int | n | rewrote the values
            TRUNCATE t; INSERT INTO t VALUES (2); ALTER TABLE t ALTER s TYPE varchar(9) USING 'x' | s | rewrote the values
            ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'; ALTER TYPE mood RENAME VALUE 'fine' TO 'ok' | v p | label 'ok'
            ALTER TYPE pair ADD ATTRIBUTE c int                                | p    | got other fields
            """)
    void valuesThatChangeWithoutARowChangeMarkTheirColumn(String statements, String columns, String phrase) {
        db.execute(MOODS, "INSERT INTO t VALUES (1, 'ok', NULL, 'a')");
        Checkpoint checkpoint = job.paused();
        db.execute(statements.split("; "));

        // A job that stopped at the mark meets it again.
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Reading reading = job.resume(checkpoint)) {
                reading.catchUpChecked();
                assertThat(reading.schema().columns())
                        .filteredOn(column -> column.rewrites() > 0)
                        .allSatisfy(column -> assertThat(column.attributes().get(SourceColumn.REWRITE_CAUSE))
                                .contains(phrase, "column " + column.name()))
                        .extracting(SourceColumn::name)
                        .containsExactly(columns.split(" "));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            FOR TABLE t    | text
            FOR TABLE t    | int
            FOR ALL TABLES | text
            FOR ALL TABLES | int
            """)
    void maintenanceIsHarmless(String publication, String type) {
        db.execute("CREATE TABLE t (id int PRIMARY KEY, v %s)".formatted(type), "INSERT INTO t VALUES (1, '1')");
        job.useOwnPublication(publication);
        Checkpoint checkpoint = job.paused();
        db.execute(
                "ALTER TABLE t ALTER v SET NOT NULL, ALTER v SET STATISTICS 5",
                "CLUSTER t USING t_pkey",
                "REINDEX TABLE CONCURRENTLY t",
                "VACUUM (FULL, FREEZE) t, pg_publication, pg_publication_rel, pg_attribute");
        Reading first = job.resume(checkpoint);
        assertThat(first.catchUpChecked()).isEmpty();
        first.close();

        db.execute(
                "BEGIN; SAVEPOINT s; TRUNCATE t; ALTER TABLE t ALTER v DROP NOT NULL; INSERT INTO t VALUES (2, '2'); COMMIT");
        assertThat(job.resume(first.checkpoint).catchUpChecked()).containsExactly("truncate", "c 2|2");
    }

    @Test
    void anotherExpressionMarksAGeneratedColumn() {
        db.server().assume(Feature.POSTGRES_18);
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int GENERATED ALWAYS AS (id) STORED); INSERT INTO t VALUES (1)");
        Reading reading = job.start(LATEST);
        db.execute("ALTER TABLE t ALTER v SET EXPRESSION AS (id + 1)");
        reading.catchUpChecked();
        assertThat(reading.schema().columns())
                .extracting(SourceColumn::rewrites)
                .containsExactly(0, 1);
    }

    @Test
    void aKeyThatIsGivenTheTypeItHasIsNotWarnedOf() {
        db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        Checkpoint checkpoint = job.paused();
        db.execute("ALTER TABLE t ALTER id TYPE int USING id::int");

        Reading reading = job.resume(checkpoint);

        assertThat(reading.catchUpChecked()).isEmpty();
        assertThat(reading.schema().warnings()).isEmpty();
    }

    @Test
    void aNewKeyALateHeirAndAnotherOptionAreWarnedOf() {
        db.execute(TABLE, "ALTER TABLE t REPLICA IDENTITY FULL");
        Checkpoint checkpoint = job.paused();
        db.execute(
                "ALTER TABLE t DROP CONSTRAINT t_pkey",
                "INSERT INTO t VALUES (1, 'a'), (1, 'b')",
                "DELETE FROM t WHERE v = 'b'",
                "ALTER TABLE t ADD PRIMARY KEY (id)",
                "CREATE TABLE keyless () INHERITS (t)",
                "INSERT INTO keyless VALUES (2, 'c')",
                "UPDATE t SET v = 'd'",
                "ALTER PUBLICATION doris_pub_1 SET (publish_via_partition_root = false)");
        Reading reading = job.resume(checkpoint);
        reading.catchUpChecked();
        assertThat(reading.schema().warnings().toString())
                .contains("was made anew", "public.keyless now inherits", "was altered by transaction");
    }

    @Test
    void aPositionIsNeverUsedOnAnotherServerOrBeyondTheEndOfTheLog() {
        db.execute(TABLE);
        Checkpoint real = job.paused();
        assertThat(job.resume(new Checkpoint("postgresql:1:2", real.position(), real.tables(), List.of()))
                        .failure())
                .hasMessageContaining("another server");
        assertThat(job.resume(new Checkpoint(
                                real.sourceIdentity(), new Lsn(1L << 50).toPosition(), real.tables(), List.of()))
                        .failure())
                .hasMessageContaining("as after a restore");
    }

    @Test
    void aRunningJobStopsWhenItsTableIsDropped() {
        db.execute(TABLE);
        Reading reading = job.start(LATEST);
        db.execute("INSERT INTO t VALUES (1, 'a')");
        reading.catchUp();
        db.execute("DROP TABLE t");
        assertThat(reading.failure()).hasMessageContaining("public.t was dropped");
    }

    private void assertStopsAfter(String statements, String phrase) {
        Checkpoint checkpoint = job.paused();
        db.execute("INSERT INTO t VALUES (1, '1')");
        db.execute(statements.split("; "));

        CdcException failure = job.failureFrom(checkpoint);
        assertThat(failure).hasMessageContainingAll(phrase, "RESYNC JOB");
        assertThat(failure.code().isTransient()).isFalse();
    }
}
