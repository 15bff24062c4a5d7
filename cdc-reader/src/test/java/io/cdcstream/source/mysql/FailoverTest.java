package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two servers with real replication between them. The job starts on {@code server}. */
class FailoverTest extends MySqlTestBase {
    private static SourceServer primary;
    private static SourceServer replica;

    @BeforeAll
    static void startServers() {
        TestDatabases.mysql().assume(Feature.GTID);
        primary = TestDatabases.start(Engine.MYSQL, "log-slave-updates=ON");
        replica = TestDatabases.start(Engine.MYSQL, "server-id=2", "log-slave-updates=ON");
    }

    @AfterAll
    static void stopServers() {
        if (replica != null) {
            primary.close();
            replica.close();
        }
    }

    /** The primary's files get the higher numbers, so that a position compared across servers would seem ahead. */
    @Override
    SourceServer server() {
        for (SourceServer each : List.of(primary, replica)) {
            Admin.promote(each);
            each.execute("SET GLOBAL read_only = OFF");
            Admin.resetBinlog(each);
        }
        primary.execute("FLUSH LOCAL BINARY LOGS", "FLUSH LOCAL BINARY LOGS", "FLUSH LOCAL BINARY LOGS");
        Admin.replicate(replica, primary);
        return primary;
    }

    @BeforeEach
    void createTable() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
        Admin.awaitReplica(replica, primary);
    }

    @Test
    void aJobFollowsThePromotedReplicaAndBackAgain() {
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            reader.catchUp();
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.catchUp();
            reader.restart();
            database.execute("UPDATE t SET v = 30 WHERE id = 3");
            failOver(reader);
            onReplica("INSERT INTO t VALUES (4, 4)");
            assertThat(reader.catchUp()).containsExactly("u 3|30", "c 4|4");

            reader.restart();
            Admin.replicate(primary, replica);
            onReplica("DELETE FROM t WHERE id = 1");
            Admin.awaitReplica(primary, replica);
            Admin.promote(primary);
            database.execute("INSERT INTO t VALUES (5, 5)");
            reader.reconnect(SourceConfigs.mysql(primary));
            assertThat(reader.catchUp()).containsExactly("d 1|1", "c 5|5");
        }
    }

    @Test
    void aTableThatHadYetToJoinJoinsAgainOnTheNewServer() {
        try (TestReader reader = followAll()) {
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.join(table());
            failOver(reader);
            assertThat(reader.catchUp()).containsExactly("CHANGED t");

            reader.join(table());
            assertThat(reader.catchUp()).containsExactly("r 1|1", "r 2|2", "r 3|3");
        }
    }

    @Test
    void aTableCanJoinOnTheNewServerWhileThePositionIsOnTheOld() {
        try (TestReader reader = followAll()) {
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.catchUp();
            failOver(reader);
            onReplica("INSERT INTO t VALUES (4, 4)", "ALTER TABLE t DROP v");
            reader.join(table());
            assertThat(reader.catchUp()).containsExactly("r 1", "r 2", "r 3", "r 4");
        }
    }

    @Test
    void aJobThatBeganAtAFileLearnsItsGtidsAndFailsOver() {
        try (TestReader reader = read(StartOffset.Keyword.EARLIEST)) {
            failOver(reader);
            onReplica("INSERT INTO t VALUES (3, 3)");
            assertThat(reader.catchUp()).containsExactly("c 1|1", "c 2|2", "c 3|3");
        }
    }

    @Test
    void aHalfReadTransactionGoesOnOnTheNewServer() {
        try (TestReader reader = halfWayThroughATransaction()) {
            failOver(reader);
            reader.catchUp();
            assertThat(reader.allLines()).hasSize(2000).doesNotHaveDuplicates();
        }
    }

    @Test
    void aHalfReadTransactionThatTheNewServerLacksStops() {
        Admin.promote(replica);
        try (TestReader reader = halfWayThroughATransaction()) {
            onReplica(Admin.insert(3, 2002, id -> id + ", -1"));
            reader.reconnect(SourceConfigs.mysql(replica));
            assertStops(reader, ErrorCode.POSITION_LOST, "has not executed");
        }
    }

    @Test
    void aHalfReadTransactionThatComesSecondOnTheNewServerStops() {
        onReplica(Admin.insert(3000, 5000, id -> id + ", -1"));
        try (TestReader reader = halfWayThroughATransaction()) {
            failOver(reader);
            assertStops(reader, ErrorCode.POSITION_LOST, "the order may matter");
        }
    }

    @Test
    void aCopyGoesOnOnTheNewServer() {
        database.execute(Admin.insert(3, 3000, id -> id + ", 0"));
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(primary), StartOffset.Keyword.INITIAL, 100)) {
            reader.readUntil(() -> !reader.allLines().isEmpty());
            database.execute("UPDATE t SET v = 1 WHERE id % 7 = 0");
            failOver(reader);
            assertThat(reader.checkpoint().copying()).isTrue();
            onReplica("UPDATE t SET v = 2 WHERE id % 11 = 0", "DELETE FROM t WHERE id % 13 = 0");
            server = replica;
            assertMatches(reader);
            assertThat(reader.allLines()).doesNotHaveDuplicates();
        }
    }

    @Test
    void anXaTransactionPreparedOnOneServerCommitsOnTheOther() {
        server.assume(Feature.MYSQL_8);
        try (TestReader reader = follow()) {
            database.execute("XA START 'x'", "INSERT INTO t VALUES (3, 3)", "XA END 'x'", "XA PREPARE 'x'");
            try {
                assertThat(reader.catchUp()).isEmpty();
                failOver(reader);
                onReplica("XA COMMIT 'x'");
                assertThat(reader.catchUp()).containsExactly("c 3|3");
            } finally {
                database.execute("XA ROLLBACK 'x'");
            }
        }
    }

    @Test
    void aServerThatLacksReadTransactionsStopsUntilItHasThem() {
        Admin.promote(replica);
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.catchUp();
            reader.reconnect(SourceConfigs.mysql(replica));
            assertStops(
                    reader, ErrorCode.POSITION_LOST, "has not executed", primary.queryValue("SELECT @@server_uuid"));

            Admin.pointAt(replica, primary, true);
            Admin.startApplier(replica);
            assertStops(reader, ErrorCode.SOURCE_UNAVAILABLE, "may yet get them");

            Admin.promote(replica);
            Admin.replicate(replica, primary);
            database.execute("INSERT INTO t VALUES (4, 4)");
            Admin.awaitReplica(replica, primary);
            assertThat(reader.catchUp()).containsExactly("c 4|4");
        }
    }

    @Test
    void errantTransactionsOnOtherRowsAreRead() {
        onReplica("CREATE TABLE local (id INT)", "UPDATE t SET v = 20 WHERE id = 2");
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            database.execute("UPDATE t SET v = 10 WHERE id = 1");
            reader.catchUp();
            failOver(reader);
            server = replica;
            assertMatches(reader);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPDATE t SET v = 10 WHERE id = 1", "TRUNCATE t"})
    void anErrantTransactionThatAReadOneOverwroteStops(String overwrite) {
        onReplica("UPDATE t SET v = 99 WHERE id = 1");
        try (TestReader reader = follow()) {
            database.execute(overwrite);
            reader.catchUp();
            failOver(reader);
            assertStops(reader, ErrorCode.POSITION_LOST, "the order may matter", "RESYNC JOB");
        }
    }

    @Test
    void errantTransactionsThatWerePurgedStopAndNameTheOffsetPastThem() {
        onReplica("CREATE TABLE local (id INT)");
        replica.execute("FLUSH LOCAL BINARY LOGS");
        Admin.purge(replica);
        try (TestReader reader = follow()) {
            reader.catchUp();
            failOver(reader);
            String both = GtidSet.parse(Admin.executed(replica)).toString();
            assertStops(reader, ErrorCode.POSITION_LOST, "no longer in the binlog", "{\"gtids\":\"" + both + "\"}");
        }
    }

    @Test
    void anAddressThatMovesIsNoticedWhileTheOldConnectionLives() throws IOException {
        try (FaultProxy address = new FaultProxy(primary)) {
            SourceConfig config = SourceConfigs.of(
                    Engine.MYSQL, primary.host(), address.port(), primary.user(), primary.password(), "");
            try (TestReader reader = readInSmallSteps(config, StartOffset.Keyword.LATEST, 100)) {
                database.execute("INSERT INTO t VALUES (3, 3)");
                reader.catchUp();
                address.leadTo(replica);
                Admin.awaitReplica(replica, primary);
                Admin.promote(replica);
                onReplica("INSERT INTO t VALUES (4, 4)");
                assertStops(reader, ErrorCode.SOURCE_UNAVAILABLE, "now leads to");

                reader.reconnect(config);
                assertThat(reader.catchUp()).containsExactly("c 4|4");
            }
        }
    }

    @Test
    void aReadOnlyReplicaIsASource() {
        leastGranted();
        Admin.awaitReplica(replica, primary);
        replica.execute("SET GLOBAL super_read_only = ON");
        SourceConfig config = SourceConfigs.mysql(replica, "least_" + database.name(), "least", Tls.DISABLED);
        try (TestReader reader = readInSmallSteps(config, StartOffset.Keyword.INITIAL, 1)) {
            database.execute("UPDATE t SET v = 9", "ALTER TABLE t ADD INDEX (v)", "INSERT INTO t VALUES (3, 3)");
            Admin.awaitReplica(replica, primary);
            assertMatches(reader);
        }
    }

    @Test
    void aReplicaThatFiltersTheTableOutIsCopiedAsItIs() {
        Admin.promote(replica);
        Admin.filter(replica, "(" + database.name() + ".t)");
        Admin.replicate(replica, primary);
        server = replica;
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            database.execute("UPDATE t SET v = 9", "TRUNCATE t");
            Admin.awaitReplica(replica, primary);
            assertMatches(reader);
            assertThat(reader.allLines()).containsExactly("r 1|1", "r 2|2");
        } finally {
            Admin.promote(replica);
            Admin.filter(replica, "()");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBinlogThatWasResetAndGrewAgainStops(boolean purged) {
        Admin.promote(replica);
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.catchUp();
            reader.restart();
            Admin.awaitNextSecond(primary);
            Admin.resetBinlog(primary);
            primary.execute("FLUSH LOCAL BINARY LOGS", "FLUSH LOCAL BINARY LOGS", "FLUSH LOCAL BINARY LOGS");
            if (purged) {
                Admin.purge(primary);
            }
            for (int id = 4; id < 20; id++) {
                database.execute("INSERT INTO t VALUES (" + id + ", 0)");
            }
            assertStops(reader, ErrorCode.POSITION_LOST, "it was reset");
        }
    }

    @Test
    void anIdleTableOutlivesThePurgeOfABusyLogAndAnUnreadLogDoesNot() {
        Admin.promote(replica);
        try (TestReader reader = follow()) {
            database.execute("CREATE TABLE busy (id INT)", "INSERT INTO busy VALUES (1)");
            reader.catchUp();
            reader.restart();
            Admin.purge(primary);
            database.execute("INSERT INTO t VALUES (3, 3)");
            assertThat(reader.catchUp()).containsExactly("c 3|3");

            reader.restart();
            database.execute("INSERT INTO t VALUES (4, 4)");
            Admin.purge(primary);
            assertStops(reader, ErrorCode.POSITION_LOST, "no longer in the binlog", "RESYNC JOB");
        }
    }

    @Test
    void transactionsFromWhileGtidsWereOffAreNotPassedOver() {
        Admin.promote(replica);
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (3, 3)");
            reader.catchUp();
            reader.restart();
            database.execute(
                    "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                    "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                    "INSERT INTO t VALUES (4, 4)",
                    "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                    "SET GLOBAL gtid_mode = ON",
                    "INSERT INTO t VALUES (5, 5)");
            assertStops(reader, ErrorCode.POSITION_LOST, "anonymous transaction");
        }
    }

    @Test
    void aDamagedFileStopsAheadOfTheDamage() throws IOException {
        Admin.promote(replica);
        Path data = Path.of(primary.queryValue("SELECT @@datadir"));
        assumeTrue(Files.isDirectory(data), "The server's files are out of reach");
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (3, 3)", "INSERT INTO t VALUES (4, 0x41424344)");
            List<List<String>> files = primary.query("SHOW BINARY LOGS");
            try (RandomAccessFile file = new RandomAccessFile(
                    data.resolve(files.get(files.size() - 1).get(0)).toFile(), "rw")) {
                byte[] bytes = new byte[(int) file.length()];
                file.readFully(bytes);
                file.seek(new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("DCBA"));
                file.write(0);
            }
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "is damaged");
            assertThat(reader.allLines()).containsExactly("c 3|3");
        }
    }

    private TestReader halfWayThroughATransaction() {
        TestReader reader = readInSmallSteps(SourceConfigs.mysql(primary), StartOffset.Keyword.LATEST, 100);
        database.execute(Admin.insert(3, 2002, id -> id + ", 0"));
        reader.readUntil(() -> reader.checkpoint().position().consumed() > 0);
        reader.restart();
        return reader;
    }

    private void failOver(TestReader reader) {
        Admin.awaitReplica(replica, primary);
        Admin.promote(replica);
        reader.reconnect(SourceConfigs.mysql(replica));
    }

    private void onReplica(String... statements) {
        List<String> all = new ArrayList<>(List.of("USE " + database.name()));
        all.addAll(List.of(statements));
        replica.execute(all.toArray(String[]::new));
    }
}
