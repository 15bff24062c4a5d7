package io.cdcstream.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.testing.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** {@code debezium-embedded} in a child JVM. This class uses none of Debezium's, so it can sit beside Flink CDC. */
public final class DebeziumProcess implements AutoCloseable {
    /** No event is an empty line. */
    private static final String END = "";

    static final Map<String, String> DEFAULTS = Map.of(
            "name", "peer",
            "topic.prefix", "peer",
            "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory",
            "include.schema.changes", "false");

    private final Process process;
    private final Path log;
    private final BlockingQueue<String> events = new ArrayBlockingQueue<>(1024);
    private final Thread pump = new Thread(this::pump, "debezium-events");

    private DebeziumProcess(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /**
     * Starts reading, without waiting for the connection.
     *
     * @param settings Debezium's own properties, from {@code connector.class} on. Offsets are kept in memory.
     * @param log gets the child's warnings and errors
     */
    public static DebeziumProcess start(Map<String, String> settings, List<String> jvmOptions, Path log)
            throws IOException {
        List<String> options = new ArrayList<>(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        options.addAll(jvmOptions);
        List<String> command = ChildJvm.command(
                options,
                ChildJvm.classPathOf(DebeziumProcess.class),
                DebeziumProcess.class.getPackageName() + ".DebeziumMain");
        Properties properties = new Properties();
        properties.putAll(DEFAULTS);
        properties.putAll(settings);
        Process process =
                new ProcessBuilder(command).redirectError(log.toFile()).start();
        Parent.tell(process, properties);
        DebeziumProcess started = new DebeziumProcess(process, log);
        started.pump.setDaemon(true);
        started.pump.start();
        return started;
    }

    /** The next change event in Debezium's JSON. Fails, with the end of its log, if none comes. */
    public String next(Duration patience) throws IOException, InterruptedException {
        String event = events.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
        if (event == null || event.equals(END)) {
            throw new IOException("Debezium %s. Its log ends with:\n%s"
                    .formatted(event == null ? "gave no event in " + patience : "stopped", ChildJvm.endOfLog(log)));
        }
        return event;
    }

    /** For reading its CPU time and memory. */
    public ProcessHandle handle() {
        return process.toHandle();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        pump.interrupt();
    }

    private void pump() {
        try {
            try (BufferedReader lines = process.inputReader(UTF_8)) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    events.put(line);
                }
            } catch (IOException e) {
                process.destroyForcibly();
            }
            events.put(END);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
