package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A job on PostgreSQL through what takes minutes. The reader's tests have a short form of each. */
@Tag("long")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class PostgresStrainTest {
    private static final int ROWS = Integer.getInteger("rows", 1_000_000);
    private static final String CREATE =
            "CREATE TABLE t (id INT, v STRING) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1";
    private static final String WAIT = "WAIT JOB j TIMEOUT 1500";

    @Test
    void aTransactionFarLargerThanTheHeapPassesThroughASlowTargetOnOneConnection() throws Exception {
        try (SourceServer postgres = TestDatabases.start(Engine.POSTGRES, "wal_sender_timeout=5s");
                DorisStandIn doris = DorisStandIn.start();
                ServerProcess server = new ServerProcess(Build.launcher(Build.classPath(Build.CHECKOUT), "-Xmx64m"))) {
            TestDatabase source = postgres.newDatabase();
            source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, v text, unused text); ALTER TABLE t REPLICA IDENTITY FULL",
                    "INSERT INTO t SELECT g, '', repeat(md5(g::text), 12) FROM generate_series(1, %d) g"
                            .formatted(ROWS));
            doris.execute("CREATE DATABASE db1");
            SqlEndpoint target = server.inFrontOf(doris).start().in("db1");
            // The job sets wal_sender_timeout to its socketTimeout. The target has only a sample, to keep it small.
            target.execute(
                    CREATE,
                    "INSERT INTO t VALUES (1, 'first'), (%d, 'kept'), (%d, 'last')".formatted(ROWS / 2, ROWS),
                    job(source, source.jdbcUrl() + "?socketTimeout=10", "latest"),
                    WAIT);
            String sender = source.queryValue("SELECT pid FROM pg_stat_replication");

            Hold slow = doris.holdAt(Step.BEFORE_COMMIT, "db1.t");
            source.execute("DELETE FROM t WHERE id <> " + ROWS / 2);
            until(slow::hasArrived);
            String held = source.queryValue("SELECT now()");
            until(() -> source.queryValue("SELECT now() > '%s'::timestamptz + interval '25 s'".formatted(held))
                    .equals("t"));
            slow.release();
            target.execute(WAIT);

            assertThat(target.queryValue("SELECT v FROM t")).isEqualTo("kept");
            assertThat(target.queryValue("SELECT LoadStatistic FROM jobs('type' = 'insert')"))
                    .contains("\"scannedRows\":" + (ROWS - 1));
            assertThat(source.queryValue("SELECT pid FROM pg_stat_replication")).isEqualTo(sender);
        }
    }

    @Test
    void anIdleTablesSlotKeepsUpWithAGigabyteFromAnotherDatabase() throws Exception {
        try (SourceServer postgres = TestDatabases.start(Engine.POSTGRES);
                ServerProcess server = new ServerProcess(Build.launcher()).start()) {
            TestDatabase source = postgres.newDatabase();
            source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
            server.execute("CREATE DATABASE db1");
            server.in("db1").execute(CREATE, job(source, source.jdbcUrl(), "initial"), WAIT);

            postgres.execute(
                    "SELECT count(pg_logical_emit_message(false, 'busy', repeat('x', 1 << 20))) FROM generate_series(1, 1024)");
            // The log is released up to a record that the server writes every 15 seconds while it is busy.
            until(() -> postgres.queryValue(
                            "SELECT pg_current_wal_lsn() - restart_lsn < 1e6, pg_current_xact_id() FROM pg_replication_slots")
                    .equals("t"));
        }
    }

    @Test
    void aRunningJobFollowsItsAddressToAPromotedStandby() throws Exception {
        try (SourceServer primary = TestDatabases.start(Engine.POSTGRES, "autovacuum=off");
                FaultProxy address = new FaultProxy(primary.assume(Feature.POSTGRES_17));
                ServerProcess server = new ServerProcess(Build.launcher()).start()) {
            TestDatabase source = primary.newDatabase();
            source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
            server.execute("CREATE DATABASE db1");
            SqlEndpoint target = server.in("db1");
            try (SourceServer standby = primary.startStandby("standby")) {
                standby.execute("ALTER SYSTEM SET sync_replication_slots = on", "SELECT pg_reload_conf()");
                primary.execute("ALTER SYSTEM SET synchronized_standby_slots = 'standby'", "SELECT pg_reload_conf()");
                target.execute(CREATE, job(source, address.jdbcUrl(source), "initial"));
                until(() -> {
                    source.execute("INSERT INTO t SELECT count(*), 'old' FROM t", "SELECT pg_log_standby_snapshot()");
                    return !standby.query("SELECT 1 FROM pg_replication_slots WHERE synced AND NOT temporary")
                            .isEmpty();
                });

                address.leadTo(standby);
                primary.close();
                until(() -> target.queryValue("SELECT ErrorMsg FROM jobs('type' = 'insert')")
                        .contains("is a standby"));
                standby.execute("SELECT pg_promote()");
                source.on(standby).execute("UPDATE t SET v = 'new' WHERE id = 0", "INSERT INTO t VALUES (-1, 'new')");
                target.execute(WAIT);

                String rows = "SELECT id, v FROM t ORDER BY id";
                assertThat(target.query(rows)).isEqualTo(source.on(standby).query(rows));
            }
        }
    }

    private static String job(TestDatabase source, String url, String offset) {
        return "CREATE JOB j ON STREAMING DO INSERT INTO t (id, v, __DORIS_DELETE_SIGN__) SELECT id, v, __DORIS_DELETE_SIGN__ FROM "
                + SourceParameters.call(
                        source, "jdbc_url", url, "table", "t", "offset", offset, "include_delete_sign", "true");
    }

    private static void until(Callable<Boolean> state) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(250))
                .atMost(Duration.ofMinutes(10))
                .until(state);
    }
}
