package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.Fixture.T;
import static io.cdcstream.source.postgres.Fixture.U;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableId;
import io.cdcstream.source.StartOffset;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What costs a job one table, while its others go on. */
class PostgresLossesTest extends PostgresTestBase {
    private static final String SHADOW = "CREATE TABLE $n (id int PRIMARY KEY); ";

    @BeforeEach
    void outliveTables() {
        job.outlivesTables = true;
        db.execute("CREATE TABLE u (id int PRIMARY KEY); CREATE SCHEMA away");
    }

    /** Each case has a table of its own, with a row logged before, and all are read by one job that was paused. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachLossIsToldAfterTheRowsThatPrecedeIt(boolean ourPublication) {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put("DROP TABLE $t", "1 DROPPED");
        cases.put("DROP TABLE $t; CREATE TABLE $t (id int PRIMARY KEY); INSERT INTO $t VALUES (2)", "1 DROPPED");
        cases.put(
                "DROP TABLE $t; CREATE TABLE $t (id int); ALTER TABLE $t OWNER TO " + job.useRole("SUPERUSER"),
                "1 DROPPED");
        cases.put("ALTER TABLE $t RENAME TO $n; INSERT INTO $n VALUES (2)", "1 RENAMED");
        cases.put(
                "INSERT INTO $t VALUES (2);ALTER TABLE $t RENAME TO $n;INSERT INTO $n VALUES (3); INSERT INTO $n VALUES (4)",
                "1 2 3 RENAMED");
        cases.put("ALTER TABLE $t SET SCHEMA away", "1 RENAMED");
        cases.put(
                SHADOW + "ALTER TABLE $t RENAME TO $n_old;ALTER TABLE $n RENAME TO $t; INSERT INTO $t VALUES (2)",
                "1 RENAMED");
        cases.put(SHADOW + "DROP TABLE $t;ALTER TABLE $n RENAME TO $t", "1 RENAMED");
        cases.put("ALTER TABLE $t RENAME TO $n; INSERT INTO $n VALUES (2); ALTER TABLE $n RENAME TO $t", "1 2");
        cases.put("ALTER TABLE $t DROP CONSTRAINT $t_pkey, ADD PRIMARY KEY (id, v)", "CHANGED");
        cases.put("ALTER TABLE $t DROP id", "CHANGED");
        cases.put(
                "ALTER TABLE $t REPLICA IDENTITY USING INDEX $t_v_key; DELETE FROM $t; ALTER TABLE $t REPLICA IDENTITY DEFAULT",
                "1 CHANGED");
        if (ourPublication) {
            cases.put("ALTER PUBLICATION doris_pub_1 DROP TABLE $t", "CHANGED");
        } else {
            cases.put("ALTER TABLE $t SET UNLOGGED", "CHANGED");
            cases.put(
                    "CREATE TABLE $n (LIKE $t) PARTITION BY LIST (id); ALTER TABLE $n ATTACH PARTITION $t DEFAULT",
                    "1 RENAMED");
            job.useOwnPublication("FOR ALL TABLES WITH (publish_via_partition_root = true)");
        }

        List<String> ddl = List.copyOf(cases.keySet());
        List<TableId> tables = IntStream.range(0, ddl.size())
                .mapToObj(i -> new TableId("public", "t" + i))
                .toList();
        tables.forEach(table -> db.execute("CREATE TABLE %s (id int PRIMARY KEY, v serial UNIQUE)".formatted(table)));
        Checkpoint checkpoint =
                job.paused(Stream.concat(tables.stream(), Stream.of(U)).toArray(TableId[]::new));
        for (int i = 0; i < ddl.size(); i++) {
            db.execute(("INSERT INTO $t VALUES (1); " + ddl.get(i))
                    .replace("$t", "t" + i)
                    .replace("$n", "n" + i)
                    .split("; "));
        }
        db.execute("INSERT INTO u VALUES (1)");

        Reading reading = job.resume(checkpoint);
        reading.catchUpChecked();

        Map<String, String> found = new LinkedHashMap<>();
        IntStream.range(0, ddl.size()).forEach(i -> found.put(ddl.get(i), story(reading, tables.get(i))));
        assertThat(found).containsAllEntriesOf(cases);
        assertThat(story(reading, U)).isEqualTo("1");
        assertThat(reading.checkpoint.tables()).hasSize(2);
    }

    @Test
    void aTableThatLosesAPartitionJoinsAgainWithoutIt() {
        db.execute(
                TABLE + " PARTITION BY LIST (id)",
                "CREATE TABLE one PARTITION OF t FOR VALUES IN (1); CREATE TABLE rest PARTITION OF t DEFAULT",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        Reading reading = job.start(StartOffset.Keyword.LATEST, T, U);
        db.execute("TRUNCATE one");
        assertThat(reading.catchUpChecked()).containsExactly("t CHANGED");
        reading.close();

        assertThat(job.resume(job.join(reading.checkpoint, T)).catchUpChecked()).containsExactly("r 2|b");
    }

    @Test
    void aRenamedTableCanJoinUnderItsNewNameBeforeTheLogHasPassedItsOld() {
        Checkpoint behind = job.paused(U);
        db.execute("INSERT INTO u VALUES (1)", "ALTER TABLE u RENAME TO t", "INSERT INTO t VALUES (2)");
        Checkpoint both = job.join(behind, T);
        db.execute("INSERT INTO t VALUES (3)");

        Reading reading = job.resume(both);
        reading.catchUpChecked();

        assertThat(story(reading, U)).isEqualTo("1 RENAMED");
        assertThat(story(reading, T).split(" ")).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aLossThatOnlyAReplayFindsCostsNoChangeOfAnotherTable() {
        db.execute(TABLE, "ALTER TABLE t ALTER v SET STORAGE EXTERNAL", "INSERT INTO t VALUES (1, repeat('x', 5000))");
        job.batchBytes = 20_000;
        Checkpoint checkpoint = job.paused(T, U);
        db.execute("UPDATE t SET id = id; UPDATE t SET id = id; INSERT INTO u SELECT generate_series(1, 3000)");
        List<String> lines = new ArrayList<>();
        try (Reading first = job.resume(checkpoint)) {
            while (lines.size() < 3) {
                lines.addAll(first.nextEntries());
            }
            checkpoint = first.checkpoint;
        }
        assertThat(checkpoint.position().consumed()).isPositive();
        db.execute("DROP TABLE t");

        lines.addAll(job.resume(checkpoint).catchUpChecked());

        assertThat(lines)
                .contains("t DROPPED")
                .filteredOn(line -> line.startsWith("c "))
                .hasSize(3000)
                .doesNotHaveDuplicates();
    }

    @Test
    void onlyTheTableThatWouldFailWritesLeavesOurPublication() {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused(T, U);
        db.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");

        job.source().spareWriters();

        db.execute("DELETE FROM t", "INSERT INTO u VALUES (1)");
        Reading reading = job.resume(checkpoint);
        assertThat(reading.catchUpChecked()).containsExactly("t CHANGED", "c 1");
        assertThat(((Entry.TableLost) reading.entries.get(0)).failure())
                .hasMessageContaining("stopped publishing public.t");
    }

    @Test
    @Tag("long")
    void theWholePublicationGivesWayIfThatTableCannotBeLocked() throws Exception {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused(T, U);
        db.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");

        try (Connection vacuum = openTransaction("LOCK TABLE t IN SHARE UPDATE EXCLUSIVE MODE")) {
            job.source().spareWriters();
            db.execute("DELETE FROM t");
            vacuum.commit();
        }

        assertThat(job.failureFrom(checkpoint)).hasMessageContainingAll("stopped publishing public.t", "RESYNC JOB");
    }

    @Test
    void aNarrowedPublicationStopsTheWholeJob() {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused(T, U);
        db.execute("ALTER PUBLICATION doris_pub_1 SET (publish = 'insert')");

        assertThat(job.failureFrom(checkpoint)).hasMessageContaining("dropped or altered");
    }

    /** The keys that were inserted, and then how the table was lost. */
    private static String story(Reading reading, TableId table) {
        return reading.entries.stream()
                .filter(entry -> entry.table().equals(table))
                .flatMap(Reading::lines)
                .map(line -> line.replaceAll("^\\S+ |\\|.*", ""))
                .collect(joining(" "));
    }
}
