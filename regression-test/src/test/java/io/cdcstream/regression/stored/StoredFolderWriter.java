package io.cdcstream.regression.stored;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Tools;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Adds a folder to {@code regression-test/stored}, and runs only when it is named. {@code -Dstored.name} is the new
 * folder, and {@code -Dstored.checkout} a built checkout, if another than this one is to write it.
 */
class StoredFolderWriter {
    private final Path folder = Path.of("stored", requireNonNull(System.getProperty("stored.name"), "-Dstored.name"));
    private final Path checkout = Path.of(System.getProperty("stored.checkout", ".."));

    @Test
    void embeddedTablesAndFeeds() throws IOException {
        try (Shop mysql = Shop.build(Engine.MYSQL, "stored");
                Shop postgres = Shop.build(Engine.POSTGRES, "stored");
                RocketMq broker = RocketMq.start();
                ServerProcess server = server().start()) {
            List<Shop> shops = List.of(mysql, postgres);
            for (Shop shop : shops) {
                live(server, shop);
                standingStill(server, shop);
                String to = "ROCKETMQ ('name_server' = '%s', 'topic' = '%s', 'queues' = '2')";
                shop.before("feed");
                createFromTo(server, shop, "feed", "feed", to.formatted(broker.nameServer(), shop.name()));
            }
            leaveChangeInOverlay(server, mysql);
            shops.forEach(shop -> shop.before("copying"));
            shops.forEach(shop -> create(server, shop, "copying", "'max_rows_per_second' = '10'", "initial"));
            for (Shop shop : shops) {
                shop.database().execute("UPDATE copying SET note = 'touched' WHERE id = " + Shop.ROWS_TO_COPY);
                String copied = "SELECT count(*) >= 10 AND sum(note = 'touched') = 1 FROM %s.copying";
                until(() -> server.queryValue(copied.formatted(shop.name())).equals("1"));
            }
            assertThat(server.stop()).isZero();
            keep(server, "embedded");
        }
    }

    @Test
    void ledgersOfDoris() throws IOException {
        try (Shop mysql = Shop.build(Engine.MYSQL, "stored");
                Shop postgres = Shop.build(Engine.POSTGRES, "stored");
                DorisStandIn doris = DorisStandIn.start();
                ServerProcess server = server().inFrontOf(doris).start()) {
            List<Shop> shops = List.of(mysql, postgres);
            shops.forEach(shop -> live(server, shop));
            for (Shop shop : shops) {
                Hold load = doris.holdAt(Step.BEFORE_BEGIN, shop.name() + ".live");
                shop.insert("live", 5, "on its way");
                load.awaitArrival();
            }
            server.kill();
            keep(server, "doris");
            List<String> definitions = new ArrayList<>();
            for (Shop shop : shops) {
                definitions.addAll(List.of("CREATE DATABASE " + shop.name(), "USE " + shop.name()));
                for (String table : List.of("live", "db_a", "db_b")) {
                    definitions.add(doris.query("SHOW CREATE TABLE %s.%s".formatted(shop.name(), table))
                            .get(0)
                            .get(1)
                            .replaceAll(".*storage_format.*\n|;$", ""));
                }
            }
            Files.writeString(folder.resolve("doris.sql"), String.join(";\n", definitions) + ";\n");
        }
    }

    @Test
    void jobsOnMongoDb() throws IOException {
        try (MongoShop shop = MongoShop.build("stored");
                ServerProcess server = server().start()) {
            Map<String, String> parameters = shop.parameters();
            server.execute(
                    "CREATE DATABASE mongodb",
                    "CREATE TABLE mongodb.appended (_id VARCHAR(100), doc JSON) DUPLICATE KEY (_id)",
                    """
                    CREATE JOB appending ON STREAMING DO
                    INSERT INTO mongodb.appended SELECT * FROM cdc_stream(%s, 'table' = 'live')""".formatted(SourceParameters.asSql(parameters)));
            parameters.remove("type");
            server.execute(
                    "CREATE JOB whole ON STREAMING FROM MONGODB (%s) TO DATABASE mongodb"
                            .formatted(SourceParameters.asSql(parameters)),
                    "WAIT JOB appending TIMEOUT 120",
                    "WAIT JOB whole TIMEOUT 120");
            shop.database().execute("{insert: 'live', documents: [{_id: 4, note: 'logged'}]}");
            server.execute("WAIT JOB appending TIMEOUT 120", "WAIT JOB whole TIMEOUT 120");
            assertThat(server.stop()).isZero();
            keep(server, "mongodb");
        }
    }

    /** A job of each form, which has copied its tables and read the log. */
    private static void live(ServerProcess server, Shop shop) {
        server.execute("CREATE DATABASE " + shop.name());
        shop.before("live");
        create(server, shop, "live", "'max_interval' = '1'", "initial");
        catchUp(server, shop, "live");
        shop.before("database");
        createFromTo(server, shop, "database", "db_*", "DATABASE " + shop.name());
        shop.alter();
        List.of("live", "db_a", "db_b").forEach(table -> shop.insert(table, 4, "logged"));
        catchUp(server, shop, "live");
        catchUp(server, shop, "database");
    }

    private static void standingStill(ServerProcess server, Shop shop) {
        create(server, shop, "finished", "'max_lag' = '90'", "snapshot");
        catchUp(server, shop, "finished");
        for (String table : List.of("paused", "failed")) {
            shop.before(table);
            create(server, shop, table, "'max_lag' = '90'", "initial");
            catchUp(server, shop, table);
        }
        server.execute("PAUSE JOB %s_paused".formatted(shop.name()));
        shop.insert("failed", 4, Shop.TOO_LONG);
        String status = "SELECT Status FROM jobs('type' = 'insert') WHERE Name = '%s_failed'".formatted(shop.name());
        until(() -> server.queryValue(status).equals("PAUSED"));
    }

    /** A large table keeps its newest changes apart. A job looks at the size in its first batch after a start. */
    private static void leaveChangeInOverlay(ServerProcess server, Shop shop) {
        String hundred = IntStream.range(0, 100).mapToObj("(%d)"::formatted).collect(joining(", "));
        server.execute(
                "USE " + shop.name(),
                "CREATE TABLE hundred (n INT) DUPLICATE KEY (n)",
                "INSERT INTO hundred VALUES " + hundred,
                """
                INSERT INTO live (id) SELECT %d + a.n * 10000 + b.n * 100 + c.n AS id
                FROM hundred a, hundred b, hundred c ORDER BY id""".formatted(Shop.FIRST_FILLER));
        assertThat(server.stop()).isZero();
        server.start();
        shop.database().execute("UPDATE live SET price = 1 WHERE id = 1");
        catchUp(server, shop, "live");
    }

    private static void create(ServerProcess server, Shop shop, String table, String properties, String offset) {
        Map<String, String> parameters = shop.parameters();
        parameters.putAll(
                Map.of("table", table, "offset", offset, "include_delete_sign", "true", "snapshot_split_size", "10"));
        server.execute("USE " + shop.name(), Shop.target(table), """
                CREATE JOB %s_%s PROPERTIES (%s) ON STREAMING DO
                INSERT INTO %s (id, note, price, sold, __DORIS_DELETE_SIGN__) SELECT * FROM cdc_stream(%s)""".formatted(
                        shop.name(), table, properties, table, SourceParameters.asSql(parameters)));
    }

    private static void createFromTo(ServerProcess server, Shop shop, String job, String tables, String to) {
        Map<String, String> parameters = shop.parameters();
        parameters.remove("type");
        parameters.put("include_tables", tables);
        server.execute("CREATE JOB %s_%s ON STREAMING FROM %s (%s) TO %s"
                .formatted(
                        shop.name(),
                        job,
                        shop.name().toUpperCase(Locale.ROOT),
                        SourceParameters.asSql(parameters),
                        to));
        catchUp(server, shop, job);
    }

    private static void catchUp(ServerProcess server, Shop shop, String job) {
        server.execute("WAIT JOB %s_%s TIMEOUT 120".formatted(shop.name(), job));
    }

    private static void until(Callable<Boolean> state) {
        await().atMost(Duration.ofMinutes(1)).until(state);
    }

    private ServerProcess server() throws IOException {
        return new ServerProcess(Build.launcher(Build.classPath(checkout)));
    }

    private void keep(ServerProcess server, String name) throws IOException {
        Path archive = Files.createDirectories(folder).resolve(name + ".tar.gz").toAbsolutePath();
        assertThat(archive)
                .as("what a release has stored is never written again")
                .doesNotExist();
        String parent = server.dataFolder().getParent().toString();
        Tools.run("tar", "-czf", archive.toString(), "--owner=0", "--group=0", "--numeric-owner", "-C", parent, "data");
    }
}
