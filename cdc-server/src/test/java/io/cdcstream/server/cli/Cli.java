package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.session.Account;
import io.cdcstream.testing.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The command line in a JVM of its own, with its output in files. */
final class Cli implements AutoCloseable {
    static final Duration DEADLINE = Duration.ofMinutes(2);

    /** A build that a script started in the background ignores SIGINT, and so would all that it starts. */
    private static final List<String> HEEDING_CTRL_C = ifItWorks("env", "--default-signal=INT");

    private static final List<String> JAVA =
            List.of(ChildJvm.program("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", Main.class.getName());

    private final Process process;
    private final Path out;
    private final Path err;

    /** Starts in {@code directory}, so that the default data folder is there. */
    Cli(Path directory, Map<String, String> environment, String... arguments) throws IOException {
        this(JAVA, directory, environment, arguments);
    }

    private Cli(List<String> launcher, Path directory, Map<String, String> environment, String... arguments)
            throws IOException {
        out = Files.createTempFile(directory, "out", ".txt");
        err = Files.createTempFile(directory, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(launcher))
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.command().addAll(0, HEEDING_CTRL_C);
        builder.command().addAll(List.of(arguments));
        Arrays.stream(Account.values()).map(Account::passwordVariable).forEach(builder.environment()::remove);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().putAll(environment);
        process = builder.start();
    }

    private static List<String> ifItWorks(String... prefix) {
        ProcessBuilder trial = new ProcessBuilder(prefix);
        trial.command().add("true");
        try {
            return trial.start().onExit().join().exitValue() == 0 ? List.of(prefix) : List.of();
        } catch (IOException e) {
            return List.of();
        }
    }

    static Cli start(Path directory, String... arguments) throws IOException {
        return new Cli(directory, Map.of(), arguments);
    }

    static Cli through(List<String> launcher, Path directory, String... arguments) throws IOException {
        return new Cli(launcher, directory, Map.of(), arguments);
    }

    Cli input(String text) throws IOException {
        try (OutputStream in = process.getOutputStream()) {
            in.write(text.getBytes(UTF_8));
        }
        return this;
    }

    Cli exitsWith(int status) throws IOException, InterruptedException {
        try {
            assertThat(process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS))
                    .as(err())
                    .isTrue();
            assertThat(process.exitValue()).as(err()).isEqualTo(status);
            return this;
        } finally {
            close();
        }
    }

    /** Waits for the text on either output. */
    Cli prints(String text) {
        await().atMost(DEADLINE).until(() -> !process.isAlive() || (out() + err()).contains(text));
        assertThat(out() + err()).contains(text);
        return this;
    }

    Cli terminate() {
        process.destroy();
        return this;
    }

    /** As Ctrl-C does. */
    Cli interrupt() throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -INT " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
        return this;
    }

    String out() {
        return read(out);
    }

    String err() {
        return read(err);
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
