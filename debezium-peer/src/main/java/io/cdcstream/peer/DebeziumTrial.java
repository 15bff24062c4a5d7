package io.cdcstream.peer;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's embedded engine in a benchmark. */
public final class DebeziumTrial {
    private DebeziumTrial() {}

    public static void main(String[] arguments) throws IOException {
        Trial.run((task, trial) -> DebeziumEngine.create(Connect.class)
                .using(settings(task))
                .notifying((batch, committer) -> {
                    for (ChangeEvent<SourceRecord, SourceRecord> event : batch) {
                        Envelopes.count(event.value(), trial);
                    }
                    committer.markProcessed(batch.get(batch.size() - 1));
                    committer.markBatchFinished();
                })
                .using(DebeziumMain::haltOnFailure)
                .build()
                .run());
    }

    private static Properties settings(Task task) {
        Properties settings = new Properties();
        settings.putAll(DebeziumProcess.DEFAULTS);
        settings.putAll(Map.of(
                "database.hostname", task.host(),
                "database.port", Integer.toString(task.port()),
                "database.user", task.user(),
                "database.password", task.password(),
                "table.include.list", task.qualifiedTable(),
                "tombstones.on.delete", "false",
                "snapshot.mode", task.log() ? "configuration_based" : "initial_only",
                "snapshot.mode.configuration.based.start.stream", "true",
                "snapshot.max.threads", Integer.toString(Task.PARALLELISM)));
        settings.putAll(
                task.mysql()
                        ? Map.of(
                                "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                                "database.server.id", Integer.toString(Task.SERVER_ID),
                                "database.include.list", task.database(),
                                "database.ssl.mode", "disabled",
                                "driver.allowPublicKeyRetrieval", "true")
                        : Map.of(
                                "connector.class",
                                "io.debezium.connector.postgresql.PostgresConnector",
                                "database.dbname",
                                task.database(),
                                "database.sslmode",
                                "disable",
                                "plugin.name",
                                "pgoutput",
                                "slot.name",
                                Task.SLOT,
                                "publication.name",
                                Task.PUBLICATION));
        settings.putAll(Envelopes.tuning());
        return settings;
    }
}
