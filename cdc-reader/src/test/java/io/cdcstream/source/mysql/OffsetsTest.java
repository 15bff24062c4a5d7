package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
        String executed = server.queryValue("SELECT @@GLOBAL.gtid_executed");
        database.execute("INSERT INTO t VALUES (2)");

        assertThat(readFrom(at(Map.of("gtids", executed.toUpperCase(Locale.ROOT)))))
                .containsExactly("c 2");
        assertThat(problems(Map.of("gtids", executed + "," + UUID.randomUUID() + ":1")))
                .contains("has not executed");
    }

    @Test
    void rowsFromBeforeAnAddedColumnAreReadWithoutIt() {
        Map<String, String> before = logEnd();
        database.execute(
                "INSERT INTO t VALUES (2)",
                "ALTER TABLE t ADD c INT FIRST, ADD INDEX (c)",
                "INSERT INTO t VALUES (30, 3)",
                "ALTER TABLE t ADD D INT AFTER c",
                "INSERT INTO t VALUES (40, 400, 4)");

        assertThat(readFrom(at(before)))
                .containsExactly(
                        "c 2", "columns c int, id int", "c 30|3", "columns c int, D int, id int", "c 40|400|4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MODIFY c INT FIRST", "ADD d INT, DROP c", "CHANGE c d INT", "ADD d TEXT, CHARSET latin1"})
    void anOffsetBeforeAnyOtherChangeOfColumnsIsRefused(String clauses) {
        Map<String, String> before = logEnd();
        database.execute("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD c INT", "ALTER TABLE t " + clauses);

        assertThat(problems(before)).contains("cannot be known", clauses, "\"pos\":\"" + logEnd().get("pos"));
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
    void aTimeStartsAtTheFirstCommitFromThenOn() {
        database.execute("FLUSH BINARY LOGS", "INSERT INTO t VALUES (2)");
        Admin.awaitNextSecond(server);
        Instant time = Instant.ofEpochSecond(Long.parseLong(server.queryValue("SELECT UNIX_TIMESTAMP()")));
        database.execute("INSERT INTO t VALUES (3)", "FLUSH BINARY LOGS", "INSERT INTO t VALUES (4)");

        for (Object spelling : List.of(
                time.toEpochMilli(),
                time.getEpochSecond(),
                time,
                time.atOffset(ZoneOffset.ofHours(-3)).toString().replace("T", " "),
                time.atZone(SourceConfigs.ZONE).toLocalDateTime().toString().replace("T", " "))) {
            assertThat(readFrom(at(Map.of("timestamp", spelling.toString()))))
                    .as(spelling.toString())
                    .containsExactly("c 3", "c 4");
        }
        assertThat(problems(Map.of("timestamp", "2001-01-01"))).contains("before the start of the binlog");
        assertThat(problems(Map.of("timestamp", time.plusSeconds(3600).toString())))
                .contains("in the future");
        assertThat(problems(Map.of("timestamp", "yesterday"))).contains("not a time", "milliseconds");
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
