package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.error.CdcException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What changes a table, or loses its log, without any row event. */
class PostgresGapsTest extends PostgresTestBase {
    private static final String PARTITIONED = """
            CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
            CREATE TABLE mid (v text, id int NOT NULL);
            ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (10) TO (20);
            INSERT INTO t VALUES (1, 'a'), (11, 'b')""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT pg_drop_replication_slot('$slot')                           | Replication slot invalidated
            SELECT pg_replication_slot_advance('$slot', pg_current_wal_lsn())  | past our position
            SELECT pg_drop_replication_slot('$slot'); SELECT pg_create_logical_replication_slot('$slot', 'pgoutput') | past our position
            DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, v mood)          | public.t was dropped
            ALTER TABLE t RENAME TO u                                          | renamed to public.u
            ALTER PUBLICATION doris_pub_1 DROP TABLE t; ALTER PUBLICATION doris_pub_1 ADD TABLE t | taken out
            ALTER PUBLICATION doris_pub_1 SET (publish = 'insert')             | dropped or altered
            ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, v)      | primary key of public.t was changed
            ALTER TABLE t DROP v, ADD v mood                                   | column v of public.t was replaced
            ALTER TABLE t ALTER id TYPE int USING id + 1                       | rewrote the rows
            ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'                        | renamed to 'fine'
            """)
    void aResumedJobStopsAfter(String statements, String phrase) {
        db.execute("CREATE TYPE mood AS ENUM ('ok')", "CREATE TABLE t (id int PRIMARY KEY, v mood)");
        Checkpoint checkpoint = job.paused();
        db.execute("INSERT INTO t VALUES (1, 'ok')");
        db.execute(statements.replace("$slot", job.slot.name()).split("; "));

        CdcException failure = job.resume(checkpoint).failure();
        assertThat(failure).hasMessageContainingAll(phrase, "RESYNC JOB");
        assertThat(failure.code().isTransient()).isFalse();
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
    void aNewFileThatTheLogExplainsOrThatKeepsTheRowsIsHarmless() {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused();
        db.execute("BEGIN; TRUNCATE t; INSERT INTO t VALUES (1, 'a'); COMMIT");
        Reading first = job.resume(checkpoint);
        assertThat(first.catchUp()).containsExactly("truncate", "c 1|a");
        first.close();

        // The added column shows that two more inspections have passed.
        db.execute("VACUUM FULL t");
        Reading second = job.resume(first.checkpoint);
        db.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(second.catchUp()).containsExactly("c 2|b");
        db.execute("ALTER TABLE t ADD c int");
        assertThat(second.nextEntries()).containsExactly("v2 id INT, v STRING, c INT");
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

    @Test
    void partitionsAreReadAsOneTableThroughHarmlessMaintenance() {
        db.execute(PARTITIONED);
        Reading first = job.start(INITIAL);
        assertThat(first.catchUp()).containsExactlyInAnyOrder("r 1|a", "r 11|b");
        first.close();
        db.execute(
                "CREATE TABLE high PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21, 'c')",
                "UPDATE t SET id = 22 WHERE id = 11",
                "VACUUM FULL low");
        Reading second = job.resume(first.checkpoint);
        assertThat(second.catchUp()).containsExactly("c 21|c", "d 11|?", "c 22|b");
        second.close();
        db.execute("TRUNCATE t");
        Reading third = job.resume(second.checkpoint);
        assertThat(third.catchUp()).containsExactly("truncate");
        third.close();

        // Only the work folder knows of this partition.
        db.execute("DROP TABLE high");
        assertThat(job.resume(third.checkpoint).failure()).hasMessageContaining("detached or dropped");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE t DETACH PARTITION low | detached or dropped
            TRUNCATE low                       | partition public.low of public.t was truncated
            CREATE TABLE high (LIKE t); INSERT INTO high VALUES (21); ALTER TABLE t ATTACH PARTITION high DEFAULT | with rows in it
            """)
    void aPartitionedTableStopsAfter(String statements, String phrase) {
        db.execute(PARTITIONED);
        Checkpoint checkpoint = job.paused();
        db.execute("BEGIN; " + statements + "; COMMIT");
        assertThat(job.resume(checkpoint).failure()).hasMessageContaining(phrase);
    }

    @Test
    void aNewPartitionWithoutFullIdentityDoesNotPassMissingValuesOffAsNull() {
        db.execute(PARTITIONED);
        Stream.of("t", "low", "mid").forEach(table -> db.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
        Reading reading = job.start(LATEST);
        db.execute(
                "DELETE FROM t WHERE id = 11",
                "CREATE TABLE high PARTITION OF t DEFAULT",
                "INSERT INTO t VALUES (21, 'c')",
                "DELETE FROM t WHERE id = 21");
        assertThat(reading.catchUp()).containsExactly("d 11|b", "v2 id INT, v STRING", "c 21|c", "d 21|?");
    }
}
