package io.cdcstream.regression.stored;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.bson.BsonTimestamp;

/**
 * Unpacks a stored folder, and makes new servers pass for those that it was written on. The shops go through the same
 * history. What no history can repeat is replaced in the stored text: ports, the servers' identities and places in their
 * logs. Only values change, so the folder keeps its format.
 */
final class Transplant {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path data;

    Transplant(Path archive, Path data) throws IOException {
        this.data = data;
        Tools.run(
                "tar",
                "-xzf",
                archive.toAbsolutePath().toString(),
                "-C",
                data.getParent().toString());
    }

    /** Whatever the shops commit from now on comes after the position of every job. */
    void onto(Shop mysql, Shop postgres) throws IOException {
        mysql.alter();
        repeatHistory(postgres);
        Map<String, String> values = placeOf(mysql);
        String lsn = postgres.database().queryValue("SELECT pg_current_wal_insert_lsn() - '0/0'");
        values.putAll(Map.of("lsn", lsn, "landmark", lsn + " 0"));
        String identity = postgres.database().queryValue("""
                SELECT 'postgresql:' || system_identifier || ':' || oid FROM pg_control_system(), pg_database
                WHERE datname = current_database()""");
        String uuid = values.get("server_uuid");
        edit(stored -> {
            String text = stored.replaceAll(
                            "jdbc:mysql://[\\w.:/]+", mysql.database().jdbcUrl())
                    .replaceAll(
                            "jdbc:postgresql://[\\w.:/]+", postgres.database().jdbcUrl())
                    .replaceAll("postgresql:\\d+:\\d+", identity)
                    .replaceAll("\\b\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\b", uuid);
            return withValues(text, values);
        });
    }

    void onto(MongoShop shop) throws IOException {
        Map<String, String> values = placeOf(shop.database());
        String uri = shop.database().server().uri();
        edit(stored -> withValues(stored.replaceAll("mongodb://[\\w.:]+", uri), values));
    }

    /** The new broker's queues are empty. */
    void ontoBroker(String nameServer) throws IOException {
        edit(text ->
                text.replaceAll("(?<='name_server' = ')[^']+", nameServer).replaceAll("(?<=\"nextOffset\":)\\d+", "0"));
    }

    void ontoDoris(SqlEndpoint doris) throws IOException {
        for (Path file : files("ledger.json")) {
            JsonNode ledger = JSON.readTree(file.toFile());
            for (JsonNode footprint : ledger.get("footprints")) {
                JsonNode table = footprint.get("table");
                String show = "SHOW PARTITIONS FROM %s.%s"
                        .formatted(
                                table.get("database").asText(),
                                table.get("name").asText());
                doris.query(show)
                        .forEach(row -> ((ObjectNode) footprint.get("partitions")).put(row.get(1), row.get(0)));
            }
            JSON.writeValue(file.toFile(), ledger);
        }
    }

    private void repeatHistory(Shop postgres) throws IOException {
        Map<String, JsonNode> jobs = new HashMap<>();
        for (Path file : files("job.json")) {
            JsonNode job = JSON.readTree(file.toFile());
            jobs.put(job.at("/definition/name").asText(), job);
        }
        for (String event : Shop.HISTORY) {
            JsonNode job = jobs.get(Engine.POSTGRES.type() + "_" + event);
            if (event.equals("alter")) {
                postgres.alter();
            } else if (job != null) {
                String id = job.at("/definition/id").asText();
                postgres.before(event, transactionOfPublication(job));
                postgres.database()
                        .execute(
                                "CREATE PUBLICATION doris_pub_%s FOR TABLE %s WITH (publish_via_partition_root = true)"
                                        .formatted(id, event.equals("database") ? "db_a, db_b" : event),
                                "SELECT pg_create_logical_replication_slot('doris_cdc_%s', 'pgoutput')".formatted(id));
            }
        }
        postgres.endHistory();
        // Past any place in the former server's log that a schema may name.
        postgres.database().execute("SELECT pg_switch_wal()", "CHECKPOINT", "SELECT pg_switch_wal()", "CHECKPOINT");
    }

    private static long transactionOfPublication(JsonNode job) throws IOException {
        JsonNode checkpoint = JSON.readTree(job.at("/start/checkpoint").asText());
        JsonNode facts =
                JSON.readTree(checkpoint.at("/tables/0/schema/attributes/facts").asText());
        return Long.parseLong(facts.at("/facts/publishing/version").asText());
    }

    private static Map<String, String> placeOf(Shop mysql) {
        List<List<String>> logs = mysql.database().query("SHOW BINARY LOGS");
        List<String> last = logs.get(logs.size() - 1);
        return new HashMap<>(Map.of(
                "file", last.get(0),
                "pos", last.get(1),
                "file_created", "0",
                "server_uuid", mysql.database().queryValue("SELECT @@server_uuid"),
                "gtids", mysql.database().queryValue("SELECT @@gtid_executed").replace("\n", "")));
    }

    /** Just after an event of its own, whose token a job could have stored. */
    private static Map<String, String> placeOf(MongoTestDatabase database) {
        try (var events = database.collection("live").watch().cursor()) {
            database.execute("{insert: 'live', documents: [{_id: 4, note: 'rebuilt'}]}");
            var event = events.next();
            BsonTimestamp time = event.getClusterTime();
            return Map.of(
                    "cluster_time",
                    time.getTime() + ":" + (time.getInc() + 1),
                    "resume_token",
                    event.getResumeToken().getString("_data").getValue());
        }
    }

    private static String withValues(String stored, Map<String, String> values) {
        String text = stored;
        for (Map.Entry<String, String> field : values.entrySet()) {
            text = withValue(text, field.getKey(), field.getValue());
        }
        return text;
    }

    /** A checkpoint is JSON in a string of other JSON, so its quotes come after backslashes. */
    private static String withValue(String text, String field, String value) {
        return text.replaceAll("(\\\\\"" + field + "\\\\+\":\\\\+\")[^\\\\]*", "$1" + Matcher.quoteReplacement(value));
    }

    private void edit(UnaryOperator<String> change) throws IOException {
        for (Path file : files("job.json", "ledger.json")) {
            Files.writeString(file, change.apply(Files.readString(file)));
        }
        for (Path file : files("tables.duckdb")) {
            SqlEndpoint tables = () -> DriverManager.getConnection("jdbc:duckdb:" + file);
            tables.execute(tables.query("SELECT job_id, state FROM job_states").stream()
                    .map(job -> "UPDATE job_states SET state = $$%s$$ WHERE job_id = %s"
                            .formatted(change.apply(job.get(1)), job.get(0)))
                    .toArray(String[]::new));
        }
    }

    private List<Path> files(String... names) throws IOException {
        try (Stream<Path> files = Files.walk(data)) {
            return files.filter(
                            file -> List.of(names).contains(file.getFileName().toString()))
                    .toList();
        }
    }
}
