package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OffsetsTest extends MySqlTestBase {
    @BeforeEach
    void createTable() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    }

    @Test
    void earliestStartsAfterTheTablesCreation() {
        assertThat(readFrom(StartOffset.Keyword.EARLIEST)).containsExactly("c 1");
    }

    @Test
    void theOffsetOfAChangeResumesRightAfterIt() {
        try (TestReader reader = read(at(logEnd()))) {
            database.execute("INSERT INTO t VALUES (2), (3), (4)");
            reader.catchUp();
            TableChanges changes = (TableChanges) reader.batches().stream()
                    .flatMap(batch -> batch.entries().stream())
                    .findFirst()
                    .orElseThrow();
            database.execute("INSERT INTO t VALUES (5)");

            assertThat(readFrom(at(changes.positionAfter(0).toFields()))).containsExactly("c 3", "c 4", "c 5");
            assertThat(readFrom(at(changes.positionAfter(2).toFields()))).containsExactly("c 5");
        }
    }

    @Test
    void eventAndRowCountFromTheTransactionsBegin() {
        server.assume(Feature.MYSQL_8);
        Map<String, String> offset = new HashMap<>(logEnd());
        offset.putAll(Map.of("event", "2", "row", "1", "ts_sec", "0"));
        database.execute("INSERT INTO t VALUES (2), (3)", "INSERT INTO t VALUES (4), (5)");

        assertThat(readFrom(at(offset))).containsExactly("c 3", "c 4", "c 5");
    }

    @Test
    void aGtidSetStartsAfterItsTransactions() {
        server.assume(Feature.GTID);
        String executed = server.queryValue("SELECT @@gtid_executed");
        database.execute("INSERT INTO t VALUES (2)");

        assertThat(readFrom(at(Map.of("gtids", executed.toUpperCase(Locale.ROOT)))))
                .containsExactly("c 2");
        assertThat(problems(Map.of("gtids", executed + "," + UUID.randomUUID() + ":1")))
                .contains("has not executed");
    }

    @Test
    void anOffsetBeforeAChangeOfColumnsIsRefused() {
        Map<String, String> before = logEnd();
        database.execute("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD c INT FIRST");

        assertThat(problems(before)).contains("cannot be known", "ADD c INT FIRST", "\"pos\":\"" + logEnd().get("pos"));
    }

    @Test
    void anOffsetThatIsNotInTheLogIsRefused() {
        Map<String, String> end = logEnd();
        database.execute("INSERT INTO t VALUES (2)");
        String tableMap =
                server.query("SHOW BINLOG EVENTS IN '%s' FROM %s".formatted(end.get("file"), end.get("pos"))).stream()
                        .filter(event -> event.get(2).equals("Table_map"))
                        .findFirst()
                        .orElseThrow()
                        .get(1);

        assertThat(problems(Map.of("file", end.get("file"), "pos", tableMap)))
                .contains("Incorrect offset", "inside a transaction");
        assertThat(problems(Map.of("file", end.get("file"), "pos", "5"))).contains("Incorrect offset");
        assertThat(problems(Map.of("file", "gone.000001", "pos", "4")))
                .contains("Incorrect offset", "SHOW BINARY LOGS");
        assertThat(problems(Map.of("file", end.get("file")))).contains("Incorrect offset");
        assertThat(problems(Map.of("gtids", "nonsense"))).contains("Incorrect offset");
    }

    @Test
    void withoutGtidsAnIdleTableMovesOnAndAPurgedLogStops() {
        server.assume(Feature.MYSQL_8);
        try (SourceServer own = TestDatabases.start(
                        Engine.MYSQL, "gtid_mode=OFF", "binlog_checksum=NONE", "binlog_row_metadata=FULL");
                TestDatabase shop = own.newDatabase()) {
            shop.execute("CREATE TABLE t (id INT PRIMARY KEY)");
            try (TestReader reader = new TestReader(
                    SourceConfigs.mysql(own),
                    StartOffset.Keyword.INITIAL,
                    TestReader.options(folder),
                    new TableId(shop.name(), "t"))) {
                shop.execute("CREATE TABLE busy (id INT)", "INSERT INTO busy VALUES (1)", "FLUSH BINARY LOGS");
                reader.catchUp();
                reader.restart();
                purge(own);
                shop.execute("INSERT INTO t VALUES (1)");
                assertThat(reader.catchUp()).containsExactly("c 1");

                reader.restart();
                shop.execute("INSERT INTO t VALUES (2)", "FLUSH BINARY LOGS");
                purge(own);
                assertThatThrownBy(reader::catchUp)
                        .isInstanceOfSatisfying(
                                CdcException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.POSITION_LOST));
            }
        }
    }

    /** A file stays while the server still counts a reader as connected to it. */
    private static void purge(SourceServer own) {
        await().atMost(Duration.ofSeconds(60)).until(() -> {
            List<List<String>> files = own.query("SHOW BINARY LOGS");
            own.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
            return files.size() == 1;
        });
    }

    private List<String> readFrom(StartOffset offset) {
        try (TestReader reader = read(offset)) {
            return reader.catchUp();
        }
    }

    private String problems(Map<String, String> offset) {
        try (Source source = Sources.open(SourceConfigs.mysql(server))) {
            return source.check(new ReadRequest(List.of(table()), at(offset), false))
                    .problems()
                    .toString();
        }
    }

    private Map<String, String> logEnd() {
        try (Source source = Sources.open(SourceConfigs.mysql(server))) {
            return source.logEnd().fields();
        }
    }

    private static StartOffset at(Map<String, String> fields) {
        return new StartOffset.At(Position.fromFields(fields));
    }
}
