package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables are listed, join a reader that has started, and are copied again. */
class JoiningTablesTest extends MySqlTestBase {
    @BeforeEach
    void createTables() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT COMMENT 'it''s v') COMMENT 'The t'",
                "CREATE TABLE first (id INT PRIMARY KEY)");
    }

    @Test
    void onlyTablesAreListedAndTheyHaveTheirComments() {
        database.execute("CREATE VIEW a_view AS SELECT * FROM t", "CREATE TABLE T (other INT PRIMARY KEY)");
        try (Source source = Sources.open(SourceConfigs.mysql(server))) {
            List<TableId> tables = source.tables(List.of(database.name(), "mysql", "sys")::contains);
            List<TableSchema> schemas = source.describeAll(tables);

            assertThat(tables).containsExactly(table("T"), table("first"), table("t"));
            assertThat(schemas)
                    .containsExactlyElementsOf(
                            tables.stream().map(source::describe).toList());
            assertThat(schemas.get(0).columns()).map(SourceColumn::name).containsExactly("other");
            assertThat(schemas.get(2).attributes()).containsEntry(SourceColumn.COMMENT, "The t");
            assertThat(schemas.get(2).columns().get(1).attributes()).containsEntry(SourceColumn.COMMENT, "it's v");
        }
    }

    @Test
    void manyTablesNeedOneGrant() {
        database.execute("CREATE TABLE third (id INT PRIMARY KEY)");
        try (Source source = Sources.open(leastGranted())) {
            Findings findings = source.checkJoining(List.of(table(), table("first"), table("third")));
            assertThat(source.tables(database.name()::equals)).containsExactly(table());
            assertThat(findings.problems()).singleElement().asString().contains("first and 1 more", "`.* TO");
            assertThat(findings.grants()).singleElement().asString().contains("`.* TO");
        }
    }

    @Test
    void aReaderThatIsBehindPassesOverATableUntilItJoins() {
        try (TestReader reader = followAll("first")) {
            database.execute(
                    "INSERT INTO t VALUES (9, 9)",
                    "INSERT INTO first VALUES (1)",
                    "DROP TABLE t",
                    "CREATE TABLE t (v TEXT, id INT PRIMARY KEY)",
                    "INSERT INTO t VALUES ('a', 1), ('b', 2)",
                    "ALTER TABLE t MODIFY id INT FIRST");
            reader.join(table());
            database.execute(
                    "UPDATE t SET v = 'c' WHERE id = 2",
                    "ALTER TABLE t ADD w INT AFTER id",
                    "INSERT INTO t VALUES (3, 3, 'd')");

            assertThat(reader.catchUp())
                    .containsExactlyInAnyOrder(
                            "c 1", "u 2|c", "columns id int, w int, v text", "c 3|3|d", "r 1|null|a");
            assertThat(reader.checkpoint().tables()).allMatch(table -> table.joinsAt() == null);
        }
    }

    @Test
    void aTransactionBeforeTheJoinResumesWhereItWasCut() {
        try (TestReader reader = followAll("t")) {
            database.execute(
                    "BEGIN",
                    "INSERT INTO first VALUES (1), (2), (3)",
                    Admin.insert(1, 4000, id -> id + ", 0"),
                    "COMMIT");
            reader.join(table("first"));
            reader.readUntil(() -> reader.checkpoint().position().consumed() > 0);
            assertThat(reader.checkpoint().tables().get(1).joinsAt()).isNotNull();
            reader.restart();
            reader.catchUp();

            assertThat(reader.allLines()).hasSize(4003).doesNotHaveDuplicates().contains("r 1", "r 2", "r 3");
        }
    }

    @Test
    void oneCopyBeginsAgainWhileAnotherGoesOn() {
        database.execute(Admin.insert(1, 10_000, id -> id + ", 0"), "INSERT INTO first SELECT id FROM t");
        try (TestReader reader = followAll()) {
            reader.join(table(), table("first"));
            database.execute(
                    "UPDATE t SET v = 1 WHERE id = 10000",
                    "DELETE FROM first WHERE id = 1",
                    "INSERT INTO first VALUES (1)");
            reader.readUntil(() -> reader.allLines().contains("c 1"));
            List<Checkpoint.Table> tables = reader.checkpoint().tables();
            assertThat(tables).allMatch(table -> table.copy().touchedKeys() == 1);
            reader.rewind(reader.checkpoint()
                    .withTables(List.of(tables.get(0).withCopy(Checkpoint.Copy.NOT_STARTED), tables.get(1))));

            assertThat(reader.catchUp())
                    .filteredOn(line -> line.contains("|"))
                    .hasSize(10_000)
                    .contains("r 10000|1");
            assertThat(reader.allLines())
                    .filteredOn(line -> line.matches("r \\d+"))
                    .hasSize(9_999)
                    .doesNotContain("r 1");
        }
    }

    /** A schema from the wrong side of its point would meet an ALTER that does not fit it, or rows that do not. */
    @Tag("long")
    @Test
    void ddlThatRacesWithAJoinOrAStartIsOnOneSideOfIt() throws Exception {
        database.execute("INSERT INTO t VALUES (1, 0)");
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<?> ddl = CompletableFuture.runAsync(() -> {
            for (int i = 0; !done.get(); i++) {
                database.execute(
                        "ALTER TABLE t ADD c%d INT FIRST".formatted(i),
                        "UPDATE t SET v = v + 1",
                        "ALTER TABLE t DROP c" + i);
            }
        });
        try {
            for (int round = 0; round < 20; round++) {
                try (TestReader reader = round % 2 == 0 ? followAll("t") : followAll()) {
                    if (round % 2 != 0) {
                        reader.join(table());
                    }
                    reader.readUntil(() -> reader.allLines().size() > 4
                            || reader.checkpoint().tables().isEmpty());
                    assertThat(reader.allLines()).noneMatch(line -> line.startsWith("CHANGED"));
                }
            }
        } finally {
            done.set(true);
            ddl.get();
        }
    }

    @Tag("long")
    @Test
    void aThousandTablesShareConnectionsAndFiles() throws IOException {
        List<String> names = IntStream.range(0, 1000).mapToObj(i -> "many" + i).toList();
        onEach(names, "CREATE TABLE %s (id INT PRIMARY KEY, v VARCHAR(9))");
        onEach(names, "INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        try (TestReader reader = followAll()) {
            reader.join(names.stream().map(this::table).toArray(TableId[]::new));
            onEach(names, "UPDATE %s SET v = 'c' WHERE id = 1");
            reader.readUntil(() -> reader.allLines().size() >= names.size());
            try (Stream<Path> files = Files.list(folder)) {
                assertThat(files).hasSizeLessThanOrEqualTo(2);
            }
            assertThat(database.query("SHOW PROCESSLIST")).hasSizeLessThan(20);
            reader.restart();
            reader.catchUp();

            assertThat(reader.allLines()).hasSize(2 * names.size()).containsOnly("u 1|c", "r 2|b");
        }
    }

    private void onEach(List<String> tables, String statement) {
        database.execute(tables.stream().map(statement::formatted).toArray(String[]::new));
    }
}
