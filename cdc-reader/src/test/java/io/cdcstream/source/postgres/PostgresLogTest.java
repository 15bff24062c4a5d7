package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableChanges;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Feature;
import java.io.StringReader;
import java.net.URI;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class PostgresLogTest extends PostgresTestBase {
    private static final String LARGE = "x".repeat(5000);
    private static final String WITH_LARGE_VALUE = """
            CREATE TABLE t (id int PRIMARY KEY, n int, v text);
            ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
            INSERT INTO t SELECT g, 0, repeat('x', 5000) FROM generate_series(1, 2) g""";

    @Test
    void changesArriveInCommitOrderWithTheImagesThatTheIdentityGives() throws Exception {
        db.execute(TABLE, "INSERT INTO t VALUES (0, 'before')");
        Reading reading = job.start(LATEST);
        try (Connection early = openTransaction("INSERT INTO t VALUES (9, 'begun first')")) {
            db.execute(
                    "INSERT INTO t VALUES (1, '')",
                    "UPDATE t SET v = NULL WHERE id = 1",
                    "UPDATE t SET id = 2 WHERE id = 1",
                    "BEGIN; INSERT INTO t VALUES (3, 'undone'); ROLLBACK",
                    "DELETE FROM t WHERE id = 2");
            early.commit();
        }
        db.execute(
                "INSERT INTO t VALUES (4, 'a'); TRUNCATE t; INSERT INTO t VALUES (5, 'b')",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "UPDATE t SET v = 'c'",
                "DELETE FROM t");

        assertThat(reading.catchUp())
                .containsExactly(
                        "c 1|",
                        "u 1|? > 1|NULL",
                        "u 1|? > 2|NULL",
                        "d 2|?",
                        "c 9|begun first",
                        "c 4|a",
                        "truncate",
                        "c 5|b",
                        "v2 id INT, v STRING full",
                        "u 5|b > 5|c",
                        "d 5|c");
        assertThat(((TableChanges) reading.entries.get(0)).commitTime(0))
                .isBetween(Instant.now().minusSeconds(600), Instant.now().plusSeconds(600));
    }

    @Test
    void aRestartAfterACommitOrInsideACopyLosesAndRepeatsNothing() throws Exception {
        db.execute(TABLE);
        job.batchBytes = 100_000;
        Reading reading = job.start(LATEST);
        db.execute("INSERT INTO t VALUES (-1, 'a')");
        List<String> lines = new ArrayList<>(reading.catchUp());
        reading = job.restart(reading);
        db.execute("INSERT INTO t VALUES (0, 'a')");
        // COPY logs many rows in one record.
        try (Connection connection = db.connect()) {
            String rows = IntStream.rangeClosed(1, 10_000)
                    .mapToObj(id -> id + "\ta\n")
                    .collect(joining());
            connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY t FROM STDIN", new StringReader(rows));
        }
        while (lines.size() < 5000) {
            lines.addAll(reading.nextEntries());
            reading = job.restart(reading);
        }
        assertThat(reading.checkpoint.position().consumed()).isPositive();
        lines.addAll(reading.catchUp());
        assertThat(lines)
                .isEqualTo(IntStream.rangeClosed(-1, 10_000)
                        .mapToObj(id -> "c " + id + "|a")
                        .toList());
    }

    @Test
    void transactionsThatAreOpenOrPreparedAcrossARestartArriveWhenTheyCommit() throws Exception {
        db.execute(TABLE);
        Reading reading = job.start(LATEST);
        try (Connection early = openTransaction("INSERT INTO t VALUES (1, 'open')")) {
            db.execute(
                    "BEGIN; INSERT INTO t VALUES (2, 'prepared'); PREPARE TRANSACTION '%s_kept'".formatted(db.name()),
                    "BEGIN; INSERT INTO t VALUES (3, 'prepared'); PREPARE TRANSACTION '%s_undone'".formatted(db.name()),
                    "INSERT INTO t VALUES (4, 'first')");
            assertThat(reading.catchUp()).containsExactly("c 4|first");
            reading.confirm();
            Fixture.eventually(() -> assertThat(job.slotPosition()).isEqualTo(reading.lsn()));
            reading.close();
            db.execute(
                    "ROLLBACK PREPARED '%s_undone'".formatted(db.name()),
                    "COMMIT PREPARED '%s_kept'".formatted(db.name()));
            early.commit();
        }
        assertThat(job.resume(reading.checkpoint).catchUp()).containsExactly("c 2|prepared", "c 1|open");
    }

    @Test
    void savepointsUpsertsAndChangesFromAnotherOriginArriveAsTheyTookEffect() {
        db.execute(TABLE);
        Reading reading = job.start(LATEST);
        db.execute(
                """
                BEGIN; INSERT INTO t VALUES (1, 'a');
                SAVEPOINT s; TRUNCATE t; ALTER TABLE t ADD c int; INSERT INTO t VALUES (2, 'undone', 0); ROLLBACK TO s;
                INSERT INTO t VALUES (1, 'b'), (3, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v; RELEASE s;
                INSERT INTO t VALUES (3, 'ignored') ON CONFLICT DO NOTHING;
                SELECT pg_logical_emit_message(true, 'app', 'note'); COMMIT""",
                "SELECT pg_replication_origin_create('%s')".formatted(db.name()),
                "SELECT pg_replication_origin_session_setup('%s')".formatted(db.name()),
                "SELECT pg_replication_origin_xact_setup('0/1', '2001-01-01'); DELETE FROM t WHERE id = 3",
                "SELECT pg_replication_origin_session_reset()",
                "SELECT pg_replication_origin_drop('%s')".formatted(db.name()));
        assertThat(reading.catchUpChecked()).containsExactly("c 1|a", "u 1|? > 1|b", "c 3|c", "d 3|?");
        assertThat(job.restart(reading).catchUp()).isEmpty();
    }

    @Test
    void anIdentityIndexMustHoldTheKey() {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL UNIQUE, UNIQUE (v, id))",
                "ALTER TABLE t REPLICA IDENTITY USING INDEX t_v_id_key",
                "INSERT INTO t VALUES (1, 1)");
        Reading reading = job.start(LATEST);
        db.execute("UPDATE t SET v = 2", "UPDATE t SET id = 2");
        assertThat(reading.catchUp()).containsExactly("u 1|? > 1|2", "u 1|? > 2|2");
        db.execute(
                "ALTER TABLE t REPLICA IDENTITY USING INDEX t_v_key; UPDATE t SET id = 3; ALTER TABLE t REPLICA IDENTITY DEFAULT");
        assertThat(reading.failure()).hasMessageContaining("does not say which row");
    }

    @Test
    void aKeyThatIsStoredOutOfLineIdentifiesItsRow() {
        String key = "k".repeat(2500);
        db.execute(
                "CREATE TABLE t (id text PRIMARY KEY, n int, v text)",
                "ALTER TABLE t ALTER id SET STORAGE EXTERNAL, ALTER v SET STORAGE EXTERNAL");
        Reading reading = job.start(LATEST);
        db.execute("INSERT INTO t VALUES (repeat('k', 2500), 0, repeat('x', 5000)); UPDATE t SET n = 1");
        assertThat(reading.catchUp())
                .containsExactly("c " + key + "|0|" + LARGE, "u " + key + "|?|? > " + key + "|1|" + LARGE);
        db.execute("DELETE FROM t");
        assertThat(reading.catchUp()).containsExactly("d " + key + "|?|?");
    }

    @Test
    void aTransactionWithSchemaChangesResumesExactlyAfterEachBatch() {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused();
        db.execute("""
                BEGIN; INSERT INTO t VALUES (1, 'a');
                ALTER TABLE t ADD c numeric(4,1); INSERT INTO t VALUES (2, 'b', 1);
                CREATE INDEX ON t (c); INSERT INTO t VALUES (3, 'c', 2);
                ALTER TABLE t DROP v, ALTER id TYPE int8; INSERT INTO t VALUES (4, 3); COMMIT""");
        List<String> lines = new ArrayList<>();
        for (int restart = 0; restart < 3; restart++) {
            try (Reading reading = job.resume(checkpoint)) {
                lines.addAll(reading.nextEntries());
                reading.confirm();
                checkpoint = reading.checkpoint;
            }
        }
        assertThat(lines)
                .containsExactly(
                        "c 1|a",
                        "v2 id INT, v STRING, c DECIMAL(4,1)",
                        "c 2|b|1.0",
                        "c 3|c|2.0",
                        "v3 id BIGINT, c DECIMAL(4,1)",
                        "c 4|3.0");
        assertThat(job.resume(checkpoint).catchUp()).noneMatch(line -> line.startsWith("c "));
    }

    @Test
    void aSchemaChangeArrivesEvenIfNoRowChangeFollows() {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused();
        db.execute(
                "INSERT INTO t VALUES (1, '7')", "ALTER TABLE t ALTER v TYPE int USING v::int, ADD c int DEFAULT 11");
        Reading reading = job.resume(checkpoint);
        assertThat(reading.nextEntries()).containsExactly("c 1|7");
        assertThat(reading.nextEntries()).containsExactly("v2 id INT, v INT, c INT");
        reading.catchUpChecked();
        db.execute("INSERT INTO t VALUES (2, 8)");
        assertThat(reading.catchUp()).containsExactly("c 2|8|11");
    }

    @Test
    void theSlotMovesOnlyAsFarAsConfirmedAndAlsoWhileTheTableIsIdle() {
        db.execute(TABLE, "CREATE TABLE other (id int)");
        Checkpoint first = job.paused();
        long start = job.slotPosition();
        db.execute("INSERT INTO t VALUES (1, 'a')");
        try (Reading unconfirmed = job.resume(first)) {
            unconfirmed.catchUp();
            Fixture.eventually(() -> assertThat(
                            db.query("SELECT 1 FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid"
                                    + " WHERE database = current_database() AND write_lsn - '0/0' > " + start))
                    .hasSize(1));
        }
        assertThat(job.slotPosition()).isEqualTo(start);

        Reading reading = job.resume(first);
        assertThat(reading.catchUp()).containsExactly("c 1|a");
        long afterRow = reading.lsn();
        db.execute("INSERT INTO other VALUES (1)", "SELECT pg_switch_wal()");
        assertThat(reading.catchUp()).isEmpty();
        reading.confirm();
        Fixture.eventually(
                () -> assertThat(job.slotPosition()).isEqualTo(reading.lsn()).isGreaterThan(afterRow));
    }

    @Test
    void aLargeValueThatAnUpdateLeavesOutIsReadByKey() {
        db.execute(WITH_LARGE_VALUE);
        Checkpoint checkpoint = job.paused();
        db.execute("UPDATE t SET n = 1", "UPDATE t SET id = 3 WHERE id = 2");
        assertThat(job.resume(checkpoint).catchUp())
                .containsExactly("u 1|?|? > 1|1|" + LARGE, "u 2|?|? > 2|1|?", "u 2|?|? > 3|1|" + LARGE);
    }

    @Test
    void exactImagesTakeALargeValueFromTheOldRowOrStop() {
        db.execute(WITH_LARGE_VALUE, "ALTER TABLE t REPLICA IDENTITY FULL");
        job.exactImages = true;
        Reading reading = job.start(LATEST);
        db.execute("UPDATE t SET n = 1 WHERE id = 1");
        assertThat(reading.catchUp()).containsExactly("u 1|0|" + LARGE + " > 1|1|" + LARGE);
        db.execute("ALTER TABLE t REPLICA IDENTITY DEFAULT", "UPDATE t SET n = 2 WHERE id = 1");
        assertThat(reading.failure()).hasMessageContainingAll("large value of v", "key (1)", "REPLICA IDENTITY FULL");
    }

    @Test
    void aGeneratedColumnIsCarriedOrLeftOutWithItsExpressionAndUpdatesKeepWorking() {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (n * 2) STORED, n int)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t (id, n) VALUES (1, 2)");
        Map<String, String> leftOut = job.source().describe(Fixture.T).leftOut();
        Reading reading = job.start(INITIAL);
        List<String> lines = new ArrayList<>(reading.catchUp());
        db.execute("UPDATE t SET n = 3");
        lines.addAll(reading.catchUp());

        if (db.server().supports(Feature.POSTGRES_18)) {
            assertThat(lines).containsExactly("r 1|4|2", "u 1|4|2 > 1|6|3");
            assertThat(leftOut).isEmpty();
        } else {
            assertThat(lines).containsExactly("r 1|2", "u 1|2 > 1|3");
            assertThat(leftOut.get("twice")).contains("(n * 2)");
        }
    }

    @Test
    void aSlowTargetDoesNotCostTheConnection() {
        db.execute(TABLE);
        job.urlOptions.put("socketTimeout", "3");
        job.batchBytes = 10_000;
        Reading reading = job.resume(job.paused());
        db.execute("INSERT INTO t SELECT g, 'v' FROM generate_series(1, 3000) g");
        Fixture.eventually(() -> assertThat(
                        db.query(
                                "SELECT 1 FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid"
                                        + " WHERE database = current_database() AND reply_time > backend_start + interval '4 s'"))
                .hasSize(1));
        assertThat(reading.catchUp()).hasSize(3000);
    }

    @Test
    void aSilentConnectionIsNoticed() throws Exception {
        db.execute(TABLE);
        Checkpoint checkpoint = job.paused();
        try (FaultProxy proxy = new FaultProxy(db.server())) {
            job.port = URI.create(proxy.jdbcUrl(db).substring("jdbc:".length())).getPort();
            job.urlOptions.put("socketTimeout", "2");
            Reading reading = job.resume(checkpoint);
            db.execute("INSERT INTO t VALUES (1, 'a')");
            reading.catchUp();
            proxy.setLatency(Fixture.DEADLINE);
            assertThat(reading.failure().code()).isEqualTo(ErrorCode.SOURCE_UNAVAILABLE);
        }
    }
}
