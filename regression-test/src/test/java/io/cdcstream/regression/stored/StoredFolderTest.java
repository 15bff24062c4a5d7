package io.cdcstream.regression.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens the data folders that releases have written, and resumes their jobs. The new shops' rows say "rebuilt" where the
 * targets' say "stored", so a copy that is made again shows.
 */
class StoredFolderTest {
    private static final List<String> WRITTEN_TABLES = List.of("live", "db_a", "db_b");

    static List<Path> folders() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("stored"))) {
            return folders.sorted().toList();
        }
    }

    static Stream<Path> foldersWithMongoDb() throws IOException {
        return folders().stream().filter(folder -> !folder.endsWith("format-1"));
    }

    @ParameterizedTest
    @MethodSource("folders")
    void embeddedTablesAndFeedsGoOnWhereTheyWere(Path folder) throws IOException {
        try (Shop mysql = Shop.build(Engine.MYSQL, "rebuilt");
                Shop postgres = Shop.build(Engine.POSTGRES, "rebuilt");
                RocketMq broker = RocketMq.start();
                ServerProcess server = new ServerProcess(Build.launcher())) {
            List<Shop> shops = List.of(mysql, postgres);
            Transplant transplant = new Transplant(folder.resolve("embedded.tar.gz"), server.dataFolder());
            transplant.onto(mysql, postgres);
            transplant.ontoBroker(broker.nameServer());
            for (Shop shop : shops) {
                change(shop, "live", "db_a", "db_b", "paused", "finished", "feed");
                shop.insert("failed", 4, Shop.TOO_LONG);
            }
            server.start();

            for (Shop shop : shops) {
                assertStoppedJobsResume(server, shop);
                assertCopyIsCompleted(server, shop);
                catchUp(server, shop, "live", "database", "feed");
                for (String table : WRITTEN_TABLES) {
                    assertThat(notes(server, shop, table))
                            .as(table)
                            .containsExactly("1 stored", "2 changed", "4 logged", "9 new");
                }
                assertThat(server.query("SELECT price, sold, added FROM %s.db_b WHERE id = 1".formatted(shop.name())))
                        .hasToString("[[9.95, 2024-02-29 12:00:00.125, null]]");
                assertThat(broker.messagesIn(shop.name()))
                        .as("the changes, and no copied row")
                        .isEqualTo(3);
            }
            // Later folders have a large table, with a change of price in its overlay.
            assertThat(server.query("SELECT count(*), min(price) FROM mysql.live"))
                    .hasToString(folder.endsWith("format-1") ? "[[4, 9.95]]" : "[[1000004, 1.00]]");
            assertNoJobWarns(server, 14);
        }
    }

    @ParameterizedTest
    @MethodSource("folders")
    void jobsInFrontOfDorisSendTheBatchThatWasOnItsWayAndGoOn(Path folder) throws IOException {
        try (Shop mysql = Shop.build(Engine.MYSQL, "rebuilt");
                Shop postgres = Shop.build(Engine.POSTGRES, "rebuilt");
                DorisStandIn doris = DorisStandIn.start();
                ServerProcess server = new ServerProcess(Build.launcher()).inFrontOf(doris)) {
            List<Shop> shops = List.of(mysql, postgres);
            doris.execute(Files.readString(folder.resolve("doris.sql")).split(";\n"));
            Transplant transplant = new Transplant(folder.resolve("doris.tar.gz"), server.dataFolder());
            transplant.onto(mysql, postgres);
            transplant.ontoDoris(doris);
            for (Shop shop : shops) {
                WRITTEN_TABLES.forEach(table ->
                        doris.execute("INSERT INTO %s.%s (id, note) VALUES (1, 'stored'), (2, 'stored'), (3, 'stored')"
                                .formatted(shop.name(), table)));
                change(shop, "live", "db_a", "db_b");
            }
            server.start();

            for (Shop shop : shops) {
                catchUp(server, shop, "live", "database");
                assertThat(notes(doris, shop, "live"))
                        .containsExactly("1 stored", "2 changed", "5 on its way", "9 new");
                assertThat(notes(doris, shop, "db_a")).containsExactly("1 stored", "2 changed", "9 new");
                assertThat(notes(doris, shop, "db_b")).containsExactly("1 stored", "2 changed", "9 new");
            }
            assertNoJobWarns(server, 4);
        }
    }

    @ParameterizedTest
    @MethodSource("foldersWithMongoDb")
    void jobsOnMongoDbGoOnWhereTheyWere(Path folder) throws IOException {
        try (MongoShop shop = MongoShop.build("rebuilt");
                ServerProcess server = new ServerProcess(Build.launcher())) {
            new Transplant(folder.resolve("mongodb.tar.gz"), server.dataFolder()).onto(shop);
            shop.database()
                    .execute(
                            "{update: 'live', updates: [{q: {_id: 2}, u: {note: 'changed'}}]}",
                            "{insert: 'live', documents: [{_id: 9, note: 'new'}]}");
            server.start().execute("WAIT JOB whole TIMEOUT 120", "WAIT JOB appending TIMEOUT 120");

            String notes = "SELECT _id, json_extract_string(doc, '$.note') FROM mongodb.%s ORDER BY 1, 2";
            assertThat(server.query(notes.formatted("live")))
                    .hasToString("[[1, stored], [2, changed], [3, stored], [4, logged], [9, new]]");
            assertThat(server.query(notes.formatted("appended")))
                    .hasToString("[[1, stored], [2, changed], [2, stored], [3, stored], [4, logged], [9, new]]");
            assertThat(server.query("SELECT DISTINCT Status, ErrorMsg FROM jobs('type' = 'insert')"))
                    .containsExactly(List.of("RUNNING", ""));
        }
    }

    private static void assertStoppedJobsResume(ServerProcess server, Shop shop) {
        String status = "SELECT Status, ErrorMsg FROM jobs('type' = 'insert') WHERE Name = '" + shop.name() + "_%s'";
        assertThat(server.queryValue(status.formatted("finished"))).isEqualTo("FINISHED");
        assertThat(server.queryValue(status.formatted("paused"))).isEqualTo("PAUSED");
        assertThat(server.query(status.formatted("failed")).toString()).contains("PAUSED", Shop.TOO_LONG);
        for (String table : List.of("finished", "paused", "failed")) {
            assertThat(notes(server, shop, table)).as(table).containsExactly("1 stored", "2 stored", "3 stored");
        }

        server.execute(
                "ALTER TABLE %s.failed MODIFY COLUMN note VARCHAR(40)".formatted(shop.name()),
                "RESUME JOB %s_failed".formatted(shop.name()),
                "RESUME JOB %s_paused".formatted(shop.name()));
        catchUp(server, shop, "paused", "failed");
        assertThat(notes(server, shop, "paused")).containsExactly("1 stored", "2 changed", "9 new");
        assertThat(notes(server, shop, "failed"))
                .containsExactly("1 stored", "2 stored", "3 stored", "4 " + Shop.TOO_LONG);
    }

    /** The log had touched the last row, so the rest of the copy must leave that alone too. */
    private static void assertCopyIsCompleted(ServerProcess server, Shop shop) {
        catchUp(server, shop, "copying");
        assertThat(notes(server, shop, "copying"))
                .hasSize(Shop.ROWS_TO_COPY)
                .startsWith("1 stored")
                .endsWith((Shop.ROWS_TO_COPY - 1) + " rebuilt", Shop.ROWS_TO_COPY + " touched");
    }

    private static void assertNoJobWarns(ServerProcess server, int jobs) {
        assertThat(server.query("SELECT Name, ErrorMsg, Warnings FROM jobs('type' = 'insert')"))
                .hasSize(jobs)
                .allSatisfy(job -> assertThat(job.subList(1, 3)).as(job.get(0)).isSubsetOf("", "[]", null));
    }

    private static void change(Shop shop, String... tables) {
        for (String table : tables) {
            shop.database()
                    .execute(
                            "UPDATE %s SET note = 'changed' WHERE id = 2".formatted(table),
                            "DELETE FROM %s WHERE id = 3".formatted(table));
            shop.insert(table, 9, "new");
        }
    }

    private static void catchUp(ServerProcess server, Shop shop, String... jobs) {
        for (String job : jobs) {
            server.execute("WAIT JOB %s_%s TIMEOUT 120".formatted(shop.name(), job));
        }
    }

    private static List<String> notes(SqlEndpoint target, Shop shop, String table) {
        return target
                .query("SELECT id, note FROM %s.%s WHERE id < %d ORDER BY id"
                        .formatted(shop.name(), table, Shop.FIRST_FILLER))
                .stream()
                .map(row -> String.join(" ", row))
                .toList();
    }
}
