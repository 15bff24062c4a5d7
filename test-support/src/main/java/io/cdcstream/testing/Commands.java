package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Finds and runs other programs. */
final class Commands {
    private static final Duration LIMIT = Duration.ofMinutes(15);

    private Commands() {}

    static Stream<Path> searchPath() {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of);
    }

    static Optional<Path> find(String program) {
        return searchPath()
                .map(folder -> folder.resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Gives what the command printed, or throws with that if it fails. */
    static String run(List<String> command) throws IOException {
        Path output = Files.createTempFile("cdc-stream-command", ".log");
        try {
            // The working folder may be one that the servers' account cannot enter.
            Process process = new ProcessBuilder(command)
                    .directory(new File("/"))
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            process.getOutputStream().close();
            boolean succeeded = awaitExit(process, LIMIT) && process.exitValue() == 0;
            String printed = new String(Files.readAllBytes(output), UTF_8);
            if (!succeeded) {
                throw new IOException(String.join(" ", command) + " failed:\n" + printed);
            }
            return printed;
        } finally {
            Files.delete(output);
        }
    }

    /** Kills the process and gives false if it has not ended in time. */
    static boolean awaitExit(Process process, Duration limit) {
        try {
            if (process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                return true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        return false;
    }
}
