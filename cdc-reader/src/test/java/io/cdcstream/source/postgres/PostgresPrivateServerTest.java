package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Retention;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Situations that would disturb the other users of a shared server. */
class PostgresPrivateServerTest {
    private static final String WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    private static SourceServer server;

    @BeforeAll
    static void startServer() {
        server = TestDatabases.start(Engine.POSTGRES, "synchronous_commit=local", "max_slot_wal_keep_size=0");
        nameAnAbsentStandby();
    }

    private static void nameAnAbsentStandby() {
        server.execute("ALTER SYSTEM SET synchronous_standby_names = 'absent'", "SELECT pg_reload_conf()");
        eventually(() ->
                assertThat(server.queryValue("SHOW synchronous_standby_names")).isEqualTo("absent"));
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void aCommitThatIsLoggedButNotYetVisibleIsNotLost(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            TestDatabase db = job.db;
            db.execute(PostgresTestBase.TABLE, "INSERT INTO t VALUES (1, 'old')");
            job.useOwnPublication("FOR TABLE t");
            job.useOwnSlot();
            CompletableFuture<Void> update = CompletableFuture.runAsync(
                    () -> db.execute("SET synchronous_commit = on", "UPDATE t SET v = 'new'"));
            eventually(() -> assertThat(db.query("SELECT pid " + WAITING)).hasSize(1));

            // The log starts after the commit, so only the snapshot can bring its value.
            Reading reading = job.start(INITIAL);
            eventually(() -> assertThat(
                            db.query(
                                    "SELECT 1 FROM pg_stat_activity WHERE application_name = 'cdc-stream' AND query LIKE '%pg_locks%'"))
                    .isNotEmpty());
            db.execute("SELECT pg_cancel_backend(pid) " + WAITING);
            update.join();
            assertThat(reading.catchUp()).containsExactly("r 1|new");
        }
    }

    @Test
    void withoutBackfillASplitDoesNotUndoACommitThatIsNotYetVisible(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            TestDatabase db = job.db;
            db.execute(PostgresTestBase.TABLE, "INSERT INTO t SELECT n, 'old' FROM generate_series(1, 10000) n");
            job.backfill = false;
            job.splitRows = 200;
            job.batchBytes = 16 << 10;
            Reading reading = job.start(INITIAL);
            reading.nextEntries();
            CompletableFuture<Void> update = CompletableFuture.runAsync(
                    () -> db.execute("SET synchronous_commit = on", "UPDATE t SET v = 'new' WHERE id = 10000"));
            eventually(() -> assertThat(db.query("SELECT pid " + WAITING)).hasSize(1));
            try {
                assertThat(reading.catchUp())
                        .filteredOn(line -> line.contains(" 10000|"))
                        .last()
                        .asString()
                        .endsWith("new");
            } finally {
                db.execute("SELECT pg_cancel_backend(pid) " + WAITING);
                update.join();
            }
        }
    }

    @Test
    void aJobIsNeverTakenForASynchronousStandbyAndItsSlotStillMoves(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            job.db.execute(PostgresTestBase.TABLE);
            job.urlOptions.put("socketTimeout", "4");
            Reading reading = job.start(INITIAL);
            job.db.execute("INSERT INTO t VALUES (1, 'a')");
            reading.catchUp();
            reading.confirm();
            eventually(() -> assertThat(server.query("SELECT 1 FROM pg_stat_replication WHERE flush_lsn > '0/0'"))
                    .hasSize(1));

            server.execute("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()");
            try {
                eventually(() -> assertThat(server.query("SELECT sync_state, flush_lsn FROM pg_stat_replication"))
                        .containsExactly(Arrays.asList("async", null)));
                job.db.execute("INSERT INTO t VALUES (2, 'b')");
                assertThat(reading.catchUp()).containsExactly("c 2|b");
                reading.confirm();
                eventually(() -> {
                    assertThat(server.query("SELECT 1 FROM pg_stat_replication WHERE sync_state <> 'async'"))
                            .isEmpty();
                    job.db.execute("SELECT pg_current_xact_id()");
                    assertThat(job.slotPosition()).isEqualTo(reading.lsn());
                });
                job.db.execute("INSERT INTO t VALUES (3, 'c')");
                assertThat(reading.catchUp()).containsExactly("c 3|c");
            } finally {
                nameAnAbsentStandby();
            }
        }
    }

    @Test
    void anOffsetThatMayLieBeforeTheTableWasPublishedIsWarnedOf(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            job.db.execute(PostgresTestBase.TABLE, "CREATE TABLE late (id int PRIMARY KEY)");
            job.useOwnPublication("FOR TABLE t");
            job.useOwnSlot();
            StartOffset offset = Fixture.at(job.slotPosition());
            job.db.execute("INSERT INTO late VALUES (1)", "ALTER PUBLICATION mine ADD TABLE late");

            assertThat(job.check(offset).warnings()).isEmpty();
            assertThat(job.check(offset, new TableId("public", "late")).warnings())
                    .singleElement()
                    .asString()
                    .contains("may have been after the offset", "VERIFY JOB");
        }
    }

    @Test
    void aWriteFromBeforeTheTableWasPublishedIsLeftToTheCopy(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder);
                Connection writer = job.db.connect()) {
            job.db.execute(PostgresTestBase.TABLE);
            job.useOwnPublication("");
            job.useOwnSlot();
            Sql.execute(writer, "BEGIN; INSERT INTO t VALUES (1, 'a')");
            job.db.execute("ALTER PUBLICATION mine ADD TABLE t");

            Source source = job.source();
            CompletableFuture<Checkpoint> start =
                    CompletableFuture.supplyAsync(() -> source.start(Fixture.request(INITIAL, false)));
            eventually(() -> assertThat(source.obstacle()).isPresent());
            Sql.execute(writer, "COMMIT");
            assertThat(job.resume(start.join()).catchUp()).containsExactly("r 1|a");
        }
    }

    @Test
    void theLogThatASlotHoldsIsMeasuredAgainstItsLimit(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            job.db.execute(PostgresTestBase.TABLE);
            Source source = job.source();
            assertThat(source.retention()).isEmpty();
            job.paused();
            job.db.execute("INSERT INTO t SELECT g, 'v' FROM generate_series(1, 10000) g");
            Retention held = source.retention().orElseThrow();
            assertThat(held.heldBytes()).isGreaterThan(500_000);
            assertThat(held.roomBytes().orElseThrow()).isLessThanOrEqualTo(16 << 20);
        }
    }

    @Test
    void aSlotThatLostItsLogStopsTheJob(@TempDir Path folder) throws Exception {
        try (Fixture job = new Fixture(server, folder)) {
            job.db.execute(PostgresTestBase.TABLE);
            Checkpoint checkpoint = job.paused();
            for (int id = 0; id < 2; id++) {
                job.db.execute("INSERT INTO t VALUES (" + id + ")", "SELECT pg_switch_wal()", "CHECKPOINT");
            }
            CdcException failure = job.resume(checkpoint).failure();
            assertThat(failure).hasMessageContainingAll("Replication slot invalidated", "max_slot_wal_keep_size");
            assertThat(failure.code()).isEqualTo(ErrorCode.POSITION_LOST);
        }
    }
}
