package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The address comes to lead to a promoted standby, or to a server that was restored from an earlier disk. */
class PostgresFailoverTest {
    /** Takes the log past any position of the test, without a change to the job's table. */
    private static final String[] GROW_LOG = {
        "INSERT INTO other VALUES (1)",
        "SELECT pg_switch_wal()",
        "INSERT INTO other VALUES (2)",
        "SELECT pg_switch_wal()"
    };

    private static SourceServer primary;
    private Fixture job;
    private TestDatabase db;

    @BeforeAll
    static void startServer() {
        primary = TestDatabases.start(Engine.POSTGRES, "autovacuum=off");
    }

    @AfterAll
    static void stopServer() {
        if (primary != null) {
            primary.close();
        }
    }

    @BeforeEach
    void createDatabase(@TempDir Path folder) {
        job = new Fixture(primary, folder);
        db = job.db;
        db.execute(PostgresTestBase.TABLE, "CREATE TABLE other (id int)");
    }

    @AfterEach
    void dropDatabase() throws Exception {
        job.close();
        eventually(() -> primary.execute(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots" + " WHERE NOT active"));
    }

    @Test
    void aPromotedStandbyWithACopyOfTheSlotGoesOnWhereTheJobWas() throws SQLException {
        primary.assume(Feature.POSTGRES_17);
        try (SourceServer standby = primary.startStandby("prompt")) {
            Checkpoint checkpoint = startAndCopySlotTo(standby);
            checkpoint = after(checkpoint, "INSERT INTO t VALUES (1, 'read, and the copy of the slot is behind')");
            db.execute("INSERT INTO t VALUES (2, 'unread')");
            awaitReplay(standby);

            job.port = standby.port();
            assertThat(job.failureFrom(checkpoint).code().isTransient()).isTrue();
            standby.execute("SELECT pg_promote()");
            db.on(standby).execute("INSERT INTO t VALUES (3, 'new')");
            Reading reading = job.resume(checkpoint);
            assertThat(reading.catchUpChecked()).containsExactly("c 2|unread", "c 3|new");

            reading.reader.close();
            reading.source.release();
            assertThat(standby.query("SELECT slot_name FROM pg_replication_slots"))
                    .isEmpty();
        }
    }

    @Test
    void aStandbyThatWasBehindTheJobStopsItEvenWithACopyOfTheSlot() throws SQLException {
        primary.assume(Feature.POSTGRES_17);
        try (SourceServer standby = primary.startStandby("behind")) {
            Checkpoint checkpoint = startAndCopySlotTo(standby);
            standby.execute("SELECT pg_promote()");
            checkpoint = after(checkpoint, "INSERT INTO t VALUES (1, 'lost with the primary')");
            db.on(standby).execute(GROW_LOG);

            job.port = standby.port();
            assertLost(checkpoint, "lacks a transaction that the job has already applied");
        }
    }

    @Test
    void aStandbyIsWaitedForAndWithoutTheSlotStopsTheJobOncePromoted() {
        Checkpoint checkpoint = job.paused();
        try (SourceServer standby = primary.startStandby("plain")) {
            job.port = standby.port();
            CdcException early = job.failureFrom(checkpoint);
            assertThat(early).hasMessageContaining("is a standby");
            assertThat(early.code().isTransient()).isTrue();

            standby.execute("SELECT pg_promote()");
            assertLost(checkpoint, "promoted standby");
        }
    }

    @Test
    void aRestoredDiskStopsTheJobAlsoAfterItsLogHasOutgrownThePosition() {
        Checkpoint shared = after(job.paused(), "INSERT INTO t VALUES (1, 'on both')");
        try (SourceServer restored = primary.startCopy()) {
            Checkpoint idle = after(shared, "INSERT INTO other SELECT generate_series(1, 5000)");
            Checkpoint ahead = after(idle, "INSERT INTO t VALUES (2, 'undone by the restore')");
            Checkpoint inside = insideTransaction(ahead);

            job.port = restored.port();
            assertLost(idle, "as after a restore");
            db.on(restored).execute("INSERT INTO t VALUES (3, 'before the position of the job')");
            db.on(restored).execute(GROW_LOG);
            assertLost(idle, "holds a transaction that the job has not seen");
            assertLost(ahead, "lacks a transaction");
            assertLost(inside, "lacks a transaction");
            assertThat(job.resume(shared).catchUp()).containsExactly("c 3|before the position of the job");
        }
    }

    private Checkpoint after(Checkpoint from, String statement) {
        db.execute(statement);
        try (Reading reading = job.resume(from)) {
            reading.catchUp();
            return reading.checkpoint;
        }
    }

    private Checkpoint insideTransaction(Checkpoint from) {
        db.execute("INSERT INTO t VALUES (4, 'a'); TRUNCATE t");
        try (Reading reading = job.resume(from)) {
            assertThat(reading.nextEntries()).containsExactly("c 4|a");
            assertThat(reading.checkpoint.position().consumed()).isOne();
            return reading.checkpoint;
        }
    }

    /** Twice, and confirming as a job does, because the first attempt must not wipe out the evidence. */
    private void assertLost(Checkpoint from, String phrase) {
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Reading reading = job.resume(from)) {
                reading.confirm();
                CdcException failure = reading.failure();
                assertThat(failure).hasMessageContainingAll(phrase, "RESYNC JOB");
                assertThat(failure.code()).isEqualTo(ErrorCode.POSITION_LOST);
                assertThat(reading.entries).isEmpty();
            }
        }
    }

    /** A standby keeps its copy only once the slot has moved past the moment at which the copy was begun. */
    private Checkpoint startAndCopySlotTo(SourceServer standby) throws SQLException {
        try (Reading reading = job.resume(job.paused());
                Connection copier = standby.connect()) {
            eventually(() -> {
                db.execute("SELECT pg_log_standby_snapshot()");
                reading.catchUp();
                reading.confirm();
                awaitReplay(standby);
                Sql.execute(copier, "SELECT pg_sync_replication_slots()");
                assertThat(standby.query("SELECT 1 FROM pg_replication_slots WHERE synced AND NOT temporary"))
                        .hasSize(1);
            });
            return reading.checkpoint;
        }
    }

    private void awaitReplay(SourceServer standby) {
        String end = primary.queryValue("SELECT pg_current_wal_flush_lsn()");
        eventually(() -> assertThat(standby.queryValue("SELECT pg_last_wal_replay_lsn() >= '%s'".formatted(end)))
                .isEqualTo("t"));
    }
}
