package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.testing.Feature;
import java.sql.Connection;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresPartitionsTest extends PostgresTestBase {
    private static final String LARGE = "x".repeat(5000);

    /** One partition has its columns in another order, and one level has an empty partition of its own. */
    @BeforeEach
    void createTable() {
        db.execute("""
                CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
                CREATE TABLE mid (gone int, v text, id int NOT NULL);
                ALTER TABLE mid DROP gone;
                ALTER TABLE t ATTACH PARTITION mid FOR VALUES FROM (10) TO (20);
                CREATE TABLE far PARTITION OF t FOR VALUES FROM (50) TO (60) PARTITION BY LIST (id);
                CREATE TABLE unused PARTITION OF far DEFAULT;
                INSERT INTO t VALUES (1, 'a'), (11, 'b')""");
    }

    @Test
    void partitionsAreReadAsOneTableThroughHarmlessMaintenance() {
        // Such a role reads partitions only through their table.
        job.useOwnPublication("FOR TABLE t WITH (publish_via_partition_root = true)");
        db.execute("GRANT SELECT ON t TO " + job.useRole("REPLICATION"));
        Reading first = job.start(INITIAL);
        assertThat(first.catchUp()).containsExactlyInAnyOrder("r 1|a", "r 11|b");
        first.close();
        db.execute(
                "CREATE TABLE high PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21, 'c')",
                "UPDATE t SET id = 22 WHERE id = 11",
                "CREATE TABLE staged (LIKE t)",
                "ALTER TABLE t ATTACH PARTITION staged FOR VALUES FROM (30) TO (40)",
                "INSERT INTO staged VALUES (32, 'd')",
                "VACUUM FULL low, unused");
        Reading second = job.resume(first.checkpoint);
        assertThat(second.catchUpChecked()).containsExactly("c 21|c", "d 11|?", "c 22|b", "c 32|d");
        second.close();

        db.execute(
                "DROP TABLE unused",
                "CREATE TABLE last PARTITION OF far DEFAULT",
                "BEGIN; SAVEPOINT s; TRUNCATE t; INSERT INTO t VALUES (2, 'e'), (55, 'f'); COMMIT");
        assertThat(job.resume(second.checkpoint).catchUpChecked()).containsExactly("truncate", "c 2|e", "c 55|f");
    }

    @Test
    void aTableThatWasEmptiedCanBeAttachedExceptWhereTheServerWouldPassItOver() {
        Reading reading = job.start(LATEST);
        db.execute(
                "CREATE TABLE staged (LIKE t); INSERT INTO staged VALUES (31); TRUNCATE staged",
                "ALTER TABLE t ATTACH PARTITION staged DEFAULT");
        assertThat(reading.catchUpChecked()).isEmpty();
        db.execute("INSERT INTO t VALUES (32, 'd')");
        if (db.server().supports(Feature.POSTGRES_15)) {
            assertThat(reading.catchUpChecked()).containsExactly("c 32|d");
        } else {
            assertThatThrownBy(reading::catchUpChecked).hasMessageContaining("public.staged of public.t got rows");
            assertThat(reading.entries).as("what version 14 sent").isEmpty();
        }
    }

    @Test
    void aTableThatIsTruncatedAgainBeforeTheJobHasReadTheFirstTimeGoesOn() {
        job.batchBytes = 8 << 10;
        Checkpoint checkpoint = job.paused();
        db.execute("UPDATE t SET v = repeat('x', 5000);".repeat(10), "TRUNCATE t", "INSERT INTO t VALUES (2, 'c')");
        Reading reading = job.resume(checkpoint);
        // The job has looked at the catalog, and is held inside the large transaction.
        reading.nextEntries();
        db.execute("TRUNCATE t", "INSERT INTO t VALUES (3, 'd')");

        assertThat(reading.catchUpChecked()).endsWith("truncate", "c 2|c", "truncate", "c 3|d");
    }

    @Test
    void aTruncatedPartitionThatAnOlderTransactionWritesToIsNotTakenForARepackedOne() throws Exception {
        // The job goes by the extension's name alone, so one that every server has can stand in.
        db.execute("UPDATE pg_extension SET extname = 'pg_repack' WHERE extname = 'plpgsql'");
        Checkpoint checkpoint = job.paused();
        try (Connection older = openTransaction("SELECT pg_current_xact_id()")) {
            db.execute("TRUNCATE low");
            Sql.execute(older, "INSERT INTO t VALUES (2, 'c')").commit();
        }

        assertThat(job.failureFrom(checkpoint)).hasMessageContaining("public.low of public.t was truncated");
    }

    @Test
    void aTransactionThatIsOlderThanAPartitionMayWriteToIt() throws Exception {
        Checkpoint checkpoint = job.paused();
        try (Connection older = openTransaction("SELECT pg_current_xact_id()")) {
            db.execute(
                    "CREATE TABLE high PARTITION OF t FOR VALUES FROM (20) TO (30)",
                    "CREATE TABLE higher (LIKE t); ALTER TABLE t ATTACH PARTITION higher FOR VALUES FROM (30) TO (40)");
            Sql.execute(older, "INSERT INTO t VALUES (21, 'c'), (31, 'd')").commit();
        }
        assertThat(job.resume(checkpoint).catchUpChecked()).containsExactly("c 21|c", "c 31|d");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER TABLE t DETACH PARTITION low CONCURRENTLY | detached or dropped
            ALTER TABLE t DETACH PARTITION low; DELETE FROM low; ALTER TABLE t ATTACH PARTITION low DEFAULT | public.low of public.t was detached
            ALTER TABLE t DETACH PARTITION far; INSERT INTO far VALUES (55); ALTER TABLE t ATTACH PARTITION far DEFAULT | public.unused of public.t was detached
            CREATE TABLE high PARTITION OF t DEFAULT; INSERT INTO t VALUES (21); DROP TABLE high | detached or dropped
            CREATE TABLE high PARTITION OF t DEFAULT; INSERT INTO t VALUES (21); TRUNCATE high | public.high of public.t was truncated
            TRUNCATE low | partition public.low of public.t was truncated
            INSERT INTO t VALUES (55); TRUNCATE far | public.unused of public.t was truncated
            TRUNCATE low; INSERT INTO t VALUES (2); CLUSTER low USING low_pkey | public.low of public.t was truncated
            TRUNCATE t; INSERT INTO t VALUES (2); TRUNCATE low | public.low of public.t was truncated
            ALTER TABLE t ALTER v TYPE text USING upper(v) | truncated or rewritten
            CREATE UNLOGGED TABLE high PARTITION OF t DEFAULT | UNLOGGED
            CREATE UNLOGGED TABLE high PARTITION OF t DEFAULT; INSERT INTO t VALUES (21); ALTER TABLE high SET LOGGED | public.high of public.t was truncated or rewritten
            CREATE TABLE high (LIKE t); INSERT INTO high VALUES (21); ALTER TABLE t ATTACH PARTITION high DEFAULT; INSERT INTO t VALUES (22) | with rows in it
            BEGIN; CREATE TABLE high (LIKE t); INSERT INTO high VALUES (21); ALTER TABLE t ATTACH PARTITION high DEFAULT; INSERT INTO t VALUES (22); COMMIT | with rows in it
            BEGIN; CREATE TABLE high (LIKE t); SAVEPOINT s; INSERT INTO high VALUES (21); RELEASE s; ALTER TABLE t ATTACH PARTITION high DEFAULT; COMMIT | with rows in it
            CREATE TABLE high (LIKE t) PARTITION BY LIST (id); CREATE TABLE sub PARTITION OF high DEFAULT; INSERT INTO high VALUES (21); ALTER TABLE t ATTACH PARTITION high DEFAULT; INSERT INTO t VALUES (22) | public.sub was attached
            """)
    void aJobStopsAfter(String statements, String phrase) {
        Checkpoint checkpoint = job.paused();
        db.execute(statements.split("; "));
        assertThat(job.failureFrom(checkpoint)).hasMessageContainingAll(phrase, "RESYNC JOB");
    }

    @Test
    void aNewPartitionWithoutFullIdentityDoesNotPassMissingValuesOffAsNull() {
        Stream.of("t", "low", "mid", "unused")
                .forEach(table -> db.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
        Reading reading = job.start(LATEST);
        db.execute(
                "DELETE FROM t WHERE id = 11",
                "CREATE TABLE high PARTITION OF t DEFAULT",
                "INSERT INTO t VALUES (21, 'c')",
                "DELETE FROM t WHERE id = 21");
        assertThat(reading.catchUp()).containsExactly("d 11|b", "v2 id INT, v STRING", "c 21|c", "d 21|?");
    }

    @Test
    void largeValuesSurviveInPartitionsWithOtherOrdersAndIdentities() {
        db.execute(
                "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
                "ALTER TABLE low REPLICA IDENTITY FULL",
                "ALTER TABLE mid REPLICA IDENTITY USING INDEX mid_pkey",
                "UPDATE t SET v = repeat('x', 5000)");
        Reading reading = job.start(LATEST);
        db.execute("UPDATE t SET id = id + 1 WHERE id = 1", "UPDATE t SET id = id WHERE id = 11");
        assertThat(reading.catchUp()).containsExactly("u 1|? > 2|" + LARGE, "u 11|? > 11|" + LARGE);
        db.execute("UPDATE t SET id = 55 WHERE id = 11");
        assertThat(reading.catchUp()).containsExactly("d 11|?", "c 55|" + LARGE);
    }

    @Test
    void onePartitionCanBeReadAlone() {
        Reading reading = job.start(INITIAL, new TableId("public", "low"));
        assertThat(reading.catchUp()).containsExactly("r 1|a");
        db.execute("UPDATE t SET id = 13 - id", "TRUNCATE t", "ALTER TABLE t DETACH PARTITION low");
        db.execute("INSERT INTO low VALUES (3, 'c')");
        assertThat(reading.catchUpChecked()).containsExactly("d 1|?", "c 2|b", "truncate", "c 3|c");
    }
}
