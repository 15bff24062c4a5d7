package io.cdcstream.regression.rocketmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.rocketmq.client.exception.MQClientException;

/** Writes and watches feed jobs. Each has its topic's name. */
record Feeds(ServerProcess server, RocketMq broker) {
    static Map<String, String> from(TestDatabase source, String... keysAndValues) {
        Map<String, String> keys = SourceParameters.of(source);
        keys.remove("type");
        keys.put("offset", "initial");
        return with(keys, keysAndValues);
    }

    private static Map<String, String> with(Map<String, String> keys, String... keysAndValues) {
        for (int i = 0; i < keysAndValues.length; i += 2) {
            keys.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return keys;
    }

    String statement(String name, Map<String, String> source, String... keysAndValues) {
        Map<String, String> keys = with(new LinkedHashMap<>(), "name_server", broker.nameServer(), "topic", name);
        with(keys, "access_key", RocketMq.ACCESS_KEY, "secret_key", RocketMq.SECRET_KEY, "queues", "4");
        String type = source.containsKey("uri") ? "MONGODB" : source.containsKey("schema") ? "POSTGRES" : "MYSQL";
        return "CREATE JOB %s ON STREAMING FROM %s (%s) TO ROCKETMQ (%s)"
                .formatted(
                        name, type, SourceParameters.asSql(source), SourceParameters.asSql(with(keys, keysAndValues)));
    }

    /** Returns once the rows that the source has now are sent. */
    Inbox create(String name, Map<String, String> source, String... keysAndValues) throws MQClientException {
        server.execute(statement(name, source, keysAndValues));
        catchUp(name);
        return new Inbox(broker, name);
    }

    void catchUp(String name) {
        server.execute("WAIT JOB " + name + " TIMEOUT 150");
    }

    String status(String name, String column) {
        return server.queryValue("SELECT %s FROM jobs('type' = 'insert') WHERE Name = '%s'".formatted(column, name));
    }

    void awaitStatus(String name, String column, String... parts) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(status(name, column)).contains(parts));
    }

    void dropAll() {
        server.query("SELECT Name FROM jobs('type' = 'insert')")
                .forEach(job -> server.execute("DROP JOB " + job.get(0)));
    }
}
