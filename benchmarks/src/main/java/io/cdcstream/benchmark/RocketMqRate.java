package io.cdcstream.benchmark;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.cdcstream.peer.Task;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A feed in Debezium's format into one broker, which shares the machine and flushes as it does by default. */
@Command(name = "rocketmq", description = "Measures a copy and a backlog into a RocketMQ topic.")
final class RocketMqRate implements Callable<Integer> {
    private static final String TOPIC = "orders";

    @Mixin
    Rig rig = new Rig();

    @Override
    public Integer call() throws IOException, SQLException {
        for (Engine engine : rig.engines()) {
            try (SourceServer source = rig.startSource(engine);
                    Dataset data = new Dataset(Workload.ORDERS, source, rig.rows)) {
                System.out.println("\n| Work | Messages a second | CPU, µs a message | Peak MiB |\n|---|--:|--:|--:|");
                measure("copy", data, data.load().task());
                measure("log", data, data.writeBacklog().task());
            }
        }
        return 0;
    }

    private void measure(String work, Dataset data, Task task) throws IOException, SQLException {
        data.rewind(task);
        Map<String, String> keys = JobRun.sourceKeys(rig, data, task);
        String type = requireNonNull(keys.remove("type"));
        keys.put("include_tables", task.table());
        try (RocketMq broker = RocketMq.start();
                ServerProcess server = rig.server()) {
            long launched = System.nanoTime();
            String create = "CREATE JOB j ON STREAMING FROM %s (%s) TO ROCKETMQ ('name_server' = '%s', 'topic' = '%s')"
                    .formatted(type, SourceParameters.asSql(keys), broker.nameServer(), TOPIC);
            Reading reading = JobRun.time(server, server.start(), create, data, task, launched);
            // The broker files a message under its queue a moment after it has stored it.
            await().atMost(Duration.ofMinutes(2)).until(() -> broker.messagesIn(TOPIC) >= task.rows());
            JobRun.require("message count", task.rows(), broker.messagesIn(TOPIC));
            System.out.printf(
                    Locale.ROOT,
                    "| %s into RocketMQ | %,.0f | %.1f | %.0f |%n",
                    work,
                    reading.rowsASecond(),
                    reading.cpu(),
                    reading.peakMebibytes());
        }
    }
}
