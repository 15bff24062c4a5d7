package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server without GTIDs that has a binlog filter and would not log what it replicates. */
class ServerSettingsTest extends MySqlTestBase {
    private static SourceServer own;

    @BeforeAll
    static void startServer() {
        own = TestDatabases.start(
                Engine.MYSQL,
                "server-id=3",
                "loose-gtid-mode=OFF",
                "log-slave-updates=OFF",
                "binlog-ignore-db=ignored",
                "binlog-checksum=NONE",
                "loose-binlog-row-metadata=FULL",
                "loose-log-bin-compress=ON",
                "loose-log-bin-compress-min-len=10",
                "loose-binlog-alter-two-phase=ON");
    }

    @AfterAll
    static void stopServer() {
        own.close();
    }

    @Override
    SourceServer server() {
        return own;
    }

    @BeforeEach
    void createTable() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(300))");
    }

    @Test
    void aServerThatPreparesNoMoreStatementsIsCopied() {
        database.execute("ALTER TABLE t ADD at DATETIME(1)", "INSERT INTO t VALUES (1, 'a', '2024-02-29 10:00:00.5')");
        own.execute("SET GLOBAL max_prepared_stmt_count = 0");
        try {
            assertThat(snapshot()).containsExactly("r 1|a|2024-02-29 10:00:00.5");
        } finally {
            own.execute("SET GLOBAL max_prepared_stmt_count = DEFAULT");
        }
    }

    @Test
    void anIdleTableMovesOnAndAPurgedLogStops() {
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            database.execute("CREATE TABLE busy (id INT)", "INSERT INTO busy VALUES (1)", "FLUSH BINARY LOGS");
            reader.catchUp();
            reader.restart();
            Admin.purgeOlder(own);
            database.execute("INSERT INTO t VALUES (1, 'a')");
            assertThat(reader.catchUp()).containsExactly("c 1|a");

            reader.restart();
            database.execute("INSERT INTO t VALUES (2, 'b')");
            Admin.purge(own);
            assertStops(reader, ErrorCode.POSITION_LOST, "is no longer on", "RESYNC JOB");
        }
    }

    @Test
    void aBinlogThatWasResetAndGrewToTheSamePositionStops() {
        Admin.resetBinlog(own);
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (1, 'a')");
            reader.catchUp();
            reader.restart();
            Admin.awaitNextSecond(own);
            Admin.resetBinlog(own);
            database.execute("INSERT INTO t VALUES (2, 'b')", "INSERT INTO t VALUES (3, 'c')");
            assertStops(reader, ErrorCode.POSITION_LOST, "it was reset");
        }
    }

    @Test
    void aPositionIsNeverUsedOnAnotherServer() {
        try (TestReader reader = follow()) {
            reader.catchUp();
            reader.reconnect(SourceConfigs.mysql(TestDatabases.mysql()));
            assertStops(reader, ErrorCode.POSITION_LOST, "is now the server", "gtid_mode=ON");
        }
    }

    @Test
    void aReplicaThatDoesNotLogIsRefusedAndStopsARunningJob() {
        SourceConfig config = leastGranted();
        try (TestReader reader = readInSmallSteps(config, StartOffset.Keyword.LATEST, 100)) {
            reader.catchUp();
            Admin.pointAt(own, TestDatabases.mysql(), false);

            assertThat(check(config).problems()).singleElement().asString().contains("log_replica_updates=OFF");
            assertStops(reader, ErrorCode.SOURCE_MISCONFIGURED, "log_replica_updates=OFF", "RESYNC JOB");
        } finally {
            Admin.promote(own);
        }
    }

    @Test
    void aFilteredDatabaseIsRefusedAndAnyFilterIsAWarning() {
        assertThat(check(SourceConfigs.mysql(own)).warnings())
                .singleElement()
                .asString()
                .contains("binlog_ignore_db", "TRUNCATE");
        try (TestDatabase ignored = own.newDatabase("ignored");
                TestReader reader = follow()) {
            ignored.execute("CREATE TABLE t (id INT PRIMARY KEY)", "TRUNCATE " + database.name() + ".t");
            assertThat(reader.catchUp()).as("what the warning is about").isEmpty();

            database.close();
            database = ignored;
            assertThat(check(SourceConfigs.mysql(own)).problems())
                    .singleElement()
                    .asString()
                    .contains("keeps the database ignored out");
        }
    }

    @Test
    void mariaDbsCompressedEventsAndTwoPhaseAltersAreRead() {
        server.assume(Feature.MARIADB);
        try (TestReader reader = follow()) {
            database.execute(
                    Admin.insert(1, 100, id -> id + ", REPEAT('x', 200)"),
                    "UPDATE t SET v = 'y' WHERE id > 50",
                    "DELETE FROM t WHERE id % 3 = 0");
            assertThatThrownBy(() -> database.execute("ALTER TABLE t ADD undone INT FIRST, ADD UNIQUE (v)"))
                    .hasMessageContaining("Duplicate entry");
            database.execute("ALTER TABLE t ADD c INT FIRST", "UPDATE t SET c = id");

            assertMatches(reader);
            String file = reader.checkpoint().position().boundary().get("file");
            assertThat(own.query("SHOW BINLOG EVENTS IN '" + file + "'").toString())
                    .contains("Query_compressed", "Update_rows_compressed", "ROLLBACK ALTER");
        }
    }

    /** Nothing else would bring the row: it is before the job's start in the log, and too late for an early split. */
    @Tag("long")
    @Test
    void aCopyWaitsForACommitThatIsLoggedAndNotYetVisible() {
        server.assume(Feature.MYSQL_8);
        SourceConfig withoutProcess = leastGranted();
        own.execute(
                "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'",
                "SET GLOBAL rpl_semi_sync_source_timeout = 2000, GLOBAL rpl_semi_sync_source_enabled = ON");
        try {
            CompletableFuture<Void> commit =
                    CompletableFuture.runAsync(() -> database.execute("INSERT INTO t VALUES (1, 'late')"));
            await().atMost(Admin.DEADLINE)
                    .until(() -> commit.isDone()
                            || own.query("SHOW STATUS LIKE 'Rpl_semi_sync_source_wait_sessions'")
                                    .get(0)
                                    .contains("1"));
            try (TestReader reader = readInSmallSteps(withoutProcess, StartOffset.Keyword.INITIAL, 100)) {
                assertThat(reader.catchUp()).containsExactly("r 1|late");
            }
            commit.join();
        } finally {
            own.execute("SET GLOBAL rpl_semi_sync_source_enabled = OFF");
        }
    }

    @Test
    void aPartialImageIsCompletedWithoutGtids() {
        database.execute("INSERT INTO t VALUES (1, 'kept')");
        try (TestReader reader = follow()) {
            database.execute("SET binlog_row_image = MINIMAL", "UPDATE t SET id = 2");
            assertThat(reader.catchUp()).endsWith("u 2|kept");
        }
    }

    @Test
    void anXaTransactionWhosePrepareWasPurgedBeforeTheStartStops() {
        database.execute("XA START 'x'", "INSERT INTO t VALUES (1, 'a')", "XA END 'x'", "XA PREPARE 'x'");
        Admin.purge(own);
        try (TestReader reader = follow()) {
            Admin.endXa(own, "XA COMMIT 'x'");
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "XA transaction", "no longer in the binlog");
        }
    }
}
