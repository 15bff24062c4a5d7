package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Folders;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.doris.DorisCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code cdc-stream serve} on free loopback ports, in a temporary folder that goes on closing or exit. */
public final class ServerProcess implements SqlEndpoint, AutoCloseable {
    public static final String PASSWORD = UUID.randomUUID().toString();
    public static final String MONITOR_PASSWORD = UUID.randomUUID().toString();
    private static final Pattern READY =
            Pattern.compile("cdc-stream is ready on (\\S+):(\\d+)\\RIts status page is at (\\S+)\\R");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final List<String> command;
    private final Path folder;
    private final Map<String, String> environment =
            new HashMap<>(Map.of("CDC_STREAM_PASSWORD", PASSWORD, "CDC_STREAM_MONITOR_PASSWORD", MONITOR_PASSWORD));
    private volatile @Nullable Process process;
    private int port;
    private String statusPage = "";

    /** Starts nothing yet. The launcher is a command that takes the arguments of {@code bin/cdc-stream}. */
    public ServerProcess(List<String> launcher, String... options) throws IOException {
        this.folder = Files.createTempDirectory("cdc-stream-server");
        this.command = new ArrayList<>(launcher);
        command.addAll(List.of("serve", "--data-dir", folder.resolve("data").toString(), "--port", "0"));
        command.addAll(List.of(options));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Puts the server in front of Doris from its next start. */
    public ServerProcess inFrontOf(DorisCluster doris) {
        command.addAll(doris.commandLine());
        environment.put("DORIS_PASSWORD", doris.password());
        return this;
    }

    public ServerProcess start() {
        Process started = launch();
        Path output = folder.resolve("stdout");
        waitUntil(() -> !started.isAlive() || READY.matcher(read(output)).find());
        Matcher ready = READY.matcher(read(output));
        if (!ready.find()) {
            throw new IllegalStateException("The server ended with status " + started.exitValue() + ":\n" + log());
        }
        port = Integer.parseInt(ready.group(2));
        statusPage = ready.group(3);
        return this;
    }

    private synchronized Process launch() {
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(folder.resolve("stdout").toFile())
                .redirectError(Redirect.appendTo(folder.resolve("stderr").toFile()));
        builder.environment().putAll(environment);
        try {
            Process started = builder.start();
            process = started;
            return started;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM and gives the exit status. */
    public int stop() {
        Process running = requireNonNull(process);
        running.destroy();
        waitUntil(() -> !running.isAlive());
        return running.exitValue();
    }

    /** Sends SIGKILL, as {@code kill -9} does, and returns once the process is gone. */
    public void kill() {
        Process running = process;
        // For a process that has long ended, onExit would wait for whichever has its id now.
        if (running != null && running.isAlive()) {
            running.destroyForcibly().onExit().join();
        }
    }

    public boolean isAlive() {
        Process running = process;
        return running != null && running.isAlive();
    }

    public long pid() {
        return requireNonNull(process).pid();
    }

    public int port() {
        return port;
    }

    /** The address of the HTTP port, ending in a slash. */
    public String statusPage() {
        return statusPage;
    }

    public Path dataFolder() {
        return folder.resolve("data");
    }

    /** The standard error of all its runs. */
    public String log() {
        return read(folder.resolve("stderr"));
    }

    @Override
    public Connection connect() throws SQLException {
        return connect("");
    }

    private Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mysql://%s:%d/%s".formatted(Ports.LOOPBACK, port, database), "root", PASSWORD);
    }

    /** Runs SQL with a current database, also after a restart. */
    public SqlEndpoint in(String database) {
        return () -> connect(database);
    }

    @Override
    public synchronized void close() {
        kill();
        try {
            Folders.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void waitUntil(BooleanSupplier condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .until(condition::getAsBoolean);
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
