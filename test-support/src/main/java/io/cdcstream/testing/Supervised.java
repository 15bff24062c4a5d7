package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A server process that stops, and whose folder is deleted, when this JVM ends in any way, even by kill -9. */
public final class Supervised implements ServerControl, AutoCloseable {
    // The shell's input is a pipe from this JVM, so it ends when the JVM does. A line on it restarts the server.
    private static final String SCRIPT = """
            trap '' INT TERM HUP
            signal=$1 folder=$2
            shift 2
            exec 3<&0
            while :; do
              "$@" </dev/null &
              server=$!
              (read -r asked <&3; [ -e "$folder/stopped" ] || kill -s "${asked:-$signal}" "$server"; [ -n "$asked" ]) &
              listener=$!
              wait "$server"
              : >"$folder/stopped"
              wait "$listener" || break
              rm "$folder/stopped" "$folder/restarting"
            done
            rm -rf "$folder"
            """;

    private final Path folder;
    private final Process shell;

    public Supervised(List<String> command, Path folder, String stopSignal) throws IOException {
        List<String> line = new ArrayList<>(List.of("sh", "-c", SCRIPT, "sh", stopSignal, folder.toString()));
        line.addAll(command);
        this.folder = folder;
        this.shell = new ProcessBuilder(line)
                .directory(new File("/"))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("server.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    public boolean hasStopped() {
        return Files.exists(folder.resolve("stopped"));
    }

    public String log() throws IOException {
        return new String(Files.readAllBytes(folder.resolve("server.log")), UTF_8);
    }

    @Override
    public void restart(String signal) {
        Path restarting = folder.resolve("restarting");
        try {
            Files.createFile(restarting);
            shell.getOutputStream().write((signal + "\n").getBytes(UTF_8));
            shell.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        await("the server's end")
                .pollInSameThread()
                .atMost(Duration.ofMinutes(3))
                .until(() -> Files.notExists(restarting));
    }

    @Override
    public void stop() {
        close();
    }

    @Override
    public void close() {
        try {
            shell.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Commands.awaitExit(shell, Duration.ofMinutes(1));
    }
}
