package io.cdcstream.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.peer.Parent;
import io.cdcstream.peer.Task;
import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Folders;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A reader with no target, in a JVM of its own, timed from its first rows, which then do not count, to its last. */
record ChildRun(String module, String mainClass, String heap) implements Contender.Run {
    private static final long PATIENCE_MINUTES = 30;

    @Override
    public Reading measure(Rig rig, Dataset data, Dataset.Goal goal) throws IOException {
        Task task = goal.task();
        Usage source = Usage.of(data.source.server());
        Path folder = Files.createTempDirectory("cdc-stream-benchmark");
        Path log = folder.resolve("log");
        long launched = System.nanoTime();
        Process child = new ProcessBuilder(command(folder))
                .directory(folder.toFile())
                .redirectError(log.toFile())
                .start();
        try (BufferedReader said = child.inputReader(UTF_8)) {
            CompletableFuture.delayedExecutor(PATIENCE_MINUTES, TimeUnit.MINUTES)
                    .execute(child::destroyForcibly);
            Usage reader = new Usage(child.pid());
            Parent.tell(child, task.toProperties());
            long early = Long.parseLong(expect("[0-9]+ .*", said, log).split(" ")[0]);
            if (early >= task.rows()) {
                throw new IllegalStateException("All rows came at once. Give more with --rows.");
            }
            Reading.Mark first = Reading.Mark.now(reader, source);
            expect(task.rows() + " " + goal.checksum(), said, log);
            return Reading.between(
                    first, Reading.Mark.now(reader, source), task.rows() - early, reader, first.nanos() - launched);
        } finally {
            child.destroy();
            child.onExit().join();
            Folders.delete(folder);
        }
    }

    private String expect(String pattern, BufferedReader said, Path log) throws IOException {
        String line = said.readLine();
        // The JVM's own notices, such as a profiler's.
        while (line != null && line.startsWith("[")) {
            line = said.readLine();
        }
        if (line == null || !line.matches(pattern)) {
            throw new IllegalStateException("%s should have said '%s' and said '%s'. Its log ends with:%n%s"
                    .formatted(mainClass, pattern, line, ChildJvm.endOfLog(log)));
        }
        return line;
    }

    private List<String> command(Path folder) throws IOException {
        Path built = Rig.inCheckout(module + "/target");
        List<String> options = new ArrayList<>(List.of(
                // The peers get our server's options too, since they make Flink CDC, the faster peer, faster.
                "@" + Rig.inCheckout("bin/jvm.options"),
                heap,
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + folder,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        if (!Rig.javaOptions().isBlank()) {
            options.addAll(List.of(Rig.javaOptions().strip().split("\\s+")));
        }
        String classPath = ChildJvm.classPath(built.resolve("classes")) + File.pathSeparator + built.resolve("lib/*");
        return ChildJvm.command(options, classPath, mainClass);
    }
}
