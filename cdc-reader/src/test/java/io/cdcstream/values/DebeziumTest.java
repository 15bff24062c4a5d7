package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.peer.DebeziumProcess;
import io.cdcstream.reader.TestReader;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Debezium reads the same snapshot and log as we do. The source's own SELECT settles each disagreement: we must be right,
 * and Debezium's answer must be one that {@link DebeziumDifferences} lists.
 */
@Tag("long")
class DebeziumTest {
    private static final ZoneId ZONE = DebeziumDifferences.ZONE;
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final List<String> JVM = List.of(
            "-Xmx384m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dfile.encoding=UTF-8",
            "-Duser.timezone=" + ZONE);
    private static final int LOGGED = 1_000_000;

    private record Ours(Rows rows, int row) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void agreesWithDebeziumOrIsRight(Engine engine) throws Exception {
        SourceServer server = TestDatabases.shared(engine);
        Assumptions.assumeTrue(
                engine == Engine.POSTGRES || server.supports(Feature.MYSQL_8),
                "Debezium's connector is for MySQL 8 and later");
        try (Workload workload = new Workload(engine, ZONE, Workload.SEED)) {
            List<TypeCase> types = DebeziumDifferences.withoutWhatStopsIt(workload.defineTypes());
            WideTables tables = new WideTables(workload, types, 3 * Workload.RANDOM_ROWS);
            int each = tables.rows() * tables.names().size();
            tables.insert(0);
            List<JsonNode> events = new ArrayList<>();
            Map<String, Ours> ours = new HashMap<>();
            try (DebeziumProcess debezium =
                            DebeziumProcess.start(settings(workload), JVM, folder.resolve("debezium.log"));
                    TestReader reader = workload.read(INITIAL, TestReader.options(folder), tables.names())) {
                reader.catchUp();
                take(debezium, each, events);
                tables.insert(LOGGED);
                reader.catchUp();
                take(debezium, each, events);
                for (TableChanges changes : Workload.changes(reader)) {
                    Rows rows = changes.newRows();
                    for (int row = 0; row < rows.size(); row++) {
                        ours.put(
                                changes.table().name() + " "
                                        + rows.vector(rows.columns().size() - 1).format(row),
                                new Ours(rows, row));
                    }
                }
            }
            settle(engine, tables, events, ours);
        }
    }

    private static void settle(Engine engine, WideTables tables, List<JsonNode> events, Map<String, Ours> ours) {
        Map<String, Map<String, List<String>>> source = tables.expected();
        Mismatches mismatches = new Mismatches();
        Set<DebeziumDifferences.Difference> met = new HashSet<>();
        for (JsonNode event : events) {
            String table = event.at("/payload/source/table").asText();
            JsonNode after = event.at("/payload/after");
            String path = event.at("/payload/op").asText().equals("r") ? "snapshot" : "log";
            Ours row = ours.remove(table + " " + after.get("id"));
            assertThat(row).as("our row for %s", event.get("payload")).isNotNull();
            List<String> expected = source.get(table).get(after.get("id").asText());
            List<TypeCase> columns = tables.columns(table);
            mismatches.compare("our " + path, columns, row.rows(), row.row(), expected);

            Map<String, JsonNode> schemas = new HashMap<>();
            event.at("/schema/fields/1/fields")
                    .forEach(field -> schemas.put(field.get("field").asText(), field));
            for (int i = 0; i < columns.size(); i++) {
                TypeCase type = columns.get(i);
                ColumnVector vector = row.rows().vector(i);
                String theirs = DebeziumValues.text(schemas.get("c" + i), after.get("c" + i), vector.type(), ZONE);
                if (!agree(type, vector, row.row(), theirs)) {
                    String truth = vector.hasText(row.row()) && !vector.hasValue(row.row())
                            ? "!" + vector.getText(row.row())
                            : expected.get(i);
                    String answer = "the %s of Debezium has %s for %s"
                            .formatted(path, Mismatches.shown(theirs), Mismatches.shown(truth));
                    DebeziumDifferences.explaining(engine, type, path, truth, theirs)
                            .ifPresentOrElse(met::add, () -> mismatches.add(type + " " + path, answer));
                }
            }
        }
        mismatches.assertNone("seed " + Workload.SEED);
        assertThat(ours).as("rows that Debezium did not give").isEmpty();
        List<TypeCase> types = tables.names().stream()
                .flatMap(name -> tables.columns(name).stream())
                .toList();
        assertThat(met).as("listed differences that still occur").containsAll(DebeziumDifferences.about(engine, types));
    }

    /** Debezium's NULL agrees with a value that we cannot represent, since that reads as NULL. */
    private static boolean agree(TypeCase type, ColumnVector vector, int row, String theirs) {
        try {
            return Objects.equals(
                    Texts.comparable(type, vector.type(), vector.format(row)),
                    Texts.comparable(type, vector.type(), theirs));
        } catch (RuntimeException notOfThatType) {
            return false;
        }
    }

    private static void take(DebeziumProcess debezium, int count, List<JsonNode> events)
            throws IOException, InterruptedException {
        for (int i = 0; i < count; i++) {
            events.add(Texts.parse(debezium.next(PATIENCE)));
        }
    }

    /** Its defaults, except where a setting makes it more exact. */
    private static Map<String, String> settings(Workload workload) {
        SourceServer server = workload.database.server();
        Map<String, String> settings = new HashMap<>(Map.of(
                "database.hostname",
                server.host(),
                "database.port",
                "" + server.port(),
                "database.user",
                server.user(),
                "database.password",
                server.password(),
                "errors.max.retries",
                "0",
                "poll.interval.ms",
                "20"));
        settings.putAll(
                workload.mysql
                        ? Map.of(
                                "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                                "database.server.id", "90999",
                                "database.include.list", workload.database.name(),
                                "schema.history.internal.store.only.captured.tables.ddl", "true",
                                "driver.allowPublicKeyRetrieval", "true",
                                "bigint.unsigned.handling.mode", "precise",
                                "enable.time.adjuster", "false")
                        : Map.of(
                                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                                "database.dbname", workload.database.name(),
                                "plugin.name", "pgoutput",
                                "slot.name", "debezium_" + workload.database.name(),
                                "interval.handling.mode", "string"));
        return settings;
    }
}
