package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.peer.DebeziumProcess;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the SQL of docs/migrating.md, with only the account, the address and the offset filled in. */
class MigratingPageTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String TABLE = "CREATE TABLE orders (id INT PRIMARY KEY, total INT)";
    private static final int MANY = 20_000;

    private static ServerProcess server;
    private static String page;
    private TestDatabase source;
    private SqlEndpoint target;

    @BeforeAll
    static void startServer() throws IOException {
        page = Files.readString(Build.CHECKOUT.resolve("docs/migrating.md"));
        server = new ServerProcess(Build.launcher()).start();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void dropEverything() {
        if (source != null) {
            server.execute("DROP JOB IF EXISTS orders", "DROP DATABASE db1");
            source.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{transaction_id=null, ts_sec=0, file=%s, pos=%s, kind=SPECIFIC, gtids=, row=1, event=2, server_id=1}",
                "{\"transaction_id\":null,\"ts_sec\":1,\"file\":\"%s\",\"pos\":%s,\"row\":1,\"server_id\":1,\"event\":2}",
                "{\"timestamp\":%3$s}"
            })
    void mysqlFromInsideATransaction(String form) throws SQLException {
        prepare(TestDatabases.mysql().assume(Feature.MYSQL_8));
        source.execute("INSERT INTO orders VALUES (1, 0), (2, 0), (3, 0)", "FLUSH BINARY LOGS");
        List<List<String>> files = source.query("SHOW BINARY LOGS");
        String file = files.get(files.size() - 1).get(0);
        String millis = source.queryValue("SELECT floor(unix_timestamp(now(3)) * 1000)");
        source.execute("UPDATE orders SET total = 1", "DELETE FROM orders WHERE id = 3");
        List<List<String>> events = source.query("SHOW BINLOG EVENTS IN '" + file + "'");
        String begin = firstPosition(events, "Query");
        fillTarget(Map.of(1, 1, 2, 0, 3, 0));

        String ofChangeEvent = "{\"file\":\"%s\",\"pos\":%s}".formatted(file, firstPosition(events, "Update_rows"));
        assertThatThrownBy(() -> createJob(ofChangeEvent)).hasMessageContaining("inside a transaction");
        takeOver(form.formatted(file, begin, millis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pgoutput", "test_decoding"})
    void postgresFromInsideATransaction(String plugin) throws SQLException {
        prepare(TestDatabases.postgres());
        source.execute(
                "SELECT pg_create_logical_replication_slot('debezium', '%s')".formatted(plugin),
                "INSERT INTO orders VALUES (1, 0), (2, 0), (3, 0)",
                "CREATE PUBLICATION dbz_publication FOR ALL TABLES",
                "CREATE TABLE marks (lsn pg_lsn)",
                "UPDATE orders SET total = 1 WHERE id = 1; INSERT INTO marks SELECT pg_current_wal_insert_lsn();"
                        + " UPDATE orders SET total = 1 WHERE id > 1",
                "SELECT pg_replication_slot_advance('debezium', lsn) FROM marks",
                "DELETE FROM orders WHERE id = 3");
        fillTarget(Map.of(1, 1, 2, 0, 3, 0));

        takeOver(copySlot());
    }

    @Test
    void anOffsetFromAnUnfinishedSnapshotIsRefused() {
        prepare(TestDatabases.mysql());
        assertThatThrownBy(() -> createJob("{\"file\":\"binlog.000001\",\"pos\":4,\"snapshot\":true}"))
                .hasMessageContaining("before its snapshot was done");
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void afterDebeziumWasKilledInsideATransaction(Engine engine, @TempDir Path folder) throws Exception {
        SourceServer database = TestDatabases.shared(engine);
        prepare(engine == Engine.MYSQL ? database.assume(Feature.MYSQL_8) : database);
        source.execute("INSERT INTO orders VALUES (0, 0)");
        Path offsets = folder.resolve("offsets");
        Map<Integer, Integer> rows = new HashMap<>();
        try (DebeziumProcess debezium =
                DebeziumProcess.start(settings(offsets), List.of("-Xmx256m"), folder.resolve("log"))) {
            apply(debezium.next(PATIENCE), rows);
            source.execute(IntStream.rangeClosed(1, MANY)
                    .mapToObj(id -> "(" + id + ", 1)")
                    .collect(joining(", ", "INSERT INTO orders VALUES ", "")));
            while (rows.size() < MANY / 4) {
                apply(debezium.next(PATIENCE), rows);
            }
            // It is held up now, as nobody takes its events. A kill during a write would leave the file empty.
            await().atMost(PATIENCE)
                    .during(Duration.ofSeconds(2))
                    .until(() -> Files.size(offsets) > 0
                            && Files.getLastModifiedTime(offsets).toMillis() < System.currentTimeMillis() - 1000);
            debezium.handle().destroyForcibly();
            assertThatThrownBy(() -> {
                        while (true) {
                            apply(debezium.next(PATIENCE), rows);
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
        assertThat(rows.size()).isLessThan(MANY);
        fillTarget(rows);
        source.execute("UPDATE orders SET total = 2 WHERE id % 1000 = 1", "DELETE FROM orders WHERE id = 0");

        Matcher stored =
                Pattern.compile("\\{[^{}]*\"(pos|lsn)\"[^{}]*}").matcher(Files.readString(offsets, ISO_8859_1));
        assertThat(stored.find()).as(Files.readString(offsets, ISO_8859_1)).isTrue();
        if (engine == Engine.MYSQL) {
            assertThat(JSON.readTree(stored.group()).path("event").asInt()).isGreaterThan(2);
        }
        takeOver(engine == Engine.MYSQL ? stored.group() : copySlot());
    }

    private static String firstPosition(List<List<String>> events, String type) {
        return events.stream()
                .filter(event -> event.get(2).equals(type))
                .findFirst()
                .orElseThrow()
                .get(1);
    }

    private void prepare(SourceServer database) {
        source = database.newDatabase();
        source.execute(TABLE);
        server.execute("CREATE DATABASE db1");
        target = server.in("db1");
        target.execute("CREATE TABLE orders (id INT, total INT) UNIQUE KEY (id)");
    }

    private void fillTarget(Map<Integer, Integer> rows) {
        target.execute(rows.entrySet().stream()
                .map(row -> "(" + row.getKey() + ", " + row.getValue() + ")")
                .collect(joining(", ", "INSERT INTO orders VALUES ", "")));
    }

    private String copySlot() {
        List<String> statements = block("On PostgreSQL");
        source.execute(statements.get(0));
        return "{\"lsn\":\"%s\"}".formatted(source.queryValue(statements.get(1)));
    }

    private void takeOver(String offset) throws SQLException {
        createJob(offset);
        List<String> verify = block("On cdc-stream");
        target.execute(verify.get(0));
        String rows = "SELECT id, total FROM orders ORDER BY id";
        assertThat(target.query(rows)).isEqualTo(source.query(rows));

        // What the old pipeline got wrong.
        target.execute("INSERT INTO orders VALUES (2, -1), (-1, -1)");
        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(verify.get(1));
            assertThat(SqlEndpoint.rows(statement.getResultSet()).get(0).subList(2, 5))
                    .as("missing, extra and different")
                    .containsExactly("0", "1", "1");
        }
        if (source.server().engine() == Engine.POSTGRES) {
            source.execute(block("On PostgreSQL, at the end").get(0));
        }
        source.execute("UPDATE orders SET total = 3 WHERE id = 1");
        target.execute(verify.get(0));
        assertThat(target.query(rows)).isEqualTo(source.query(rows));
        assertThat(target.queryValue("SELECT Warnings FROM jobs('type' = 'insert')"))
                .isEmpty();
    }

    private void createJob(String offset) {
        String sql = block(
                        source.server().engine() == Engine.MYSQL
                                ? "On cdc-stream, for MySQL"
                                : "On cdc-stream, for PostgreSQL")
                .get(0)
                .replaceFirst("'\\{.*}'", Matcher.quoteReplacement("'" + offset + "'"));
        Map<String, String> parameters = SourceParameters.of(source);
        for (String name : List.of("jdbc_url", "user", "password", "database")) {
            sql = sql.replaceFirst(
                    "\"%s\" = \"[^\"]*\"".formatted(name),
                    Matcher.quoteReplacement(SourceParameters.asSql(Map.of(name, parameters.get(name)))));
        }
        target.execute(sql);
    }

    /** The statements of the page's block that begins with this comment. */
    private static List<String> block(String comment) {
        Matcher block =
                Pattern.compile("(?s)```sql\n-- " + comment + "\n(.*?);\n```").matcher(page);
        assertThat(block.find()).as(comment).isTrue();
        return List.of(block.group(1).split(";\n", -1));
    }

    private Map<String, String> settings(Path offsets) {
        SourceServer database = source.server();
        Map<String, String> settings = new HashMap<>(Map.of(
                "database.hostname", database.host(),
                "database.port", Integer.toString(database.port()),
                "database.user", database.user(),
                "database.password", database.password(),
                "offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore",
                "offset.storage.file.filename", offsets.toString(),
                "offset.flush.interval.ms", "0",
                "max.batch.size", "333",
                "poll.interval.ms", "20"));
        settings.putAll(
                database.engine() == Engine.MYSQL
                        ? Map.of(
                                "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                                "database.server.id", "90998",
                                "database.include.list", source.name(),
                                "driver.allowPublicKeyRetrieval", "true")
                        : Map.of(
                                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                                "database.dbname", source.name(),
                                "plugin.name", "pgoutput"));
        return settings;
    }

    private static void apply(String event, Map<Integer, Integer> rows) throws IOException {
        JsonNode row = JSON.readTree(event).at("/payload/after");
        rows.put(row.get("id").asInt(), row.get("total").asInt());
    }
}
