package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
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
        server = TestDatabases.start(
                Engine.POSTGRES,
                "synchronous_standby_names=absent",
                "synchronous_commit=local",
                "max_slot_wal_keep_size=0");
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
