package io.cdcstream.benchmark;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that all benchmarks take, and the servers that they start with them. */
final class Rig {
    static final String HEAP = "-Xmx256m";

    private static final long SOURCE_BYTES_A_ROW = 350;

    private static Path checkout = Path.of(".");

    @Option(
            names = "--rows",
            description = "Rows to copy; the backlog has half as many changes. Default: ${DEFAULT-VALUE}.")
    long rows = 2_000_000;

    @Option(names = "--source", description = "mysql or postgres. Default: both.")
    Optional<Engine> only = Optional.empty();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A further parameter of our jobs' source.")
    Map<String, String> parameters = new LinkedHashMap<>();

    @Option(names = "--memory-limit", description = "That of our server. Default: its own.")
    Optional<String> memoryLimit = Optional.empty();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    boolean help;

    static void useCheckout(Path root) {
        checkout = root;
    }

    static Path inCheckout(String path) {
        return checkout.resolve(path);
    }

    /** The caller's {@code JAVA_OPTS}, which every measured JVM gets after its own: for a profiler, say. */
    static String javaOptions() {
        return System.getenv().getOrDefault("JAVA_OPTS", "");
    }

    List<Engine> engines() {
        return only.map(List::of).orElse(List.of(Engine.MYSQL, Engine.POSTGRES));
    }

    /** With room to keep the rows in memory. */
    SourceServer startSource(Engine engine) {
        long mebibytes = Math.max(1024, (rows * SOURCE_BYTES_A_ROW) >> 20);
        SourceServer server = engine == Engine.MYSQL
                ? TestDatabases.start(
                        engine, "innodb-buffer-pool-size=" + mebibytes + "M", "loose-innodb-redo-log-capacity=1G")
                : TestDatabases.start(engine, "shared_buffers=" + mebibytes + "MB", "max_wal_size=4GB");
        System.out.printf("%n%s %s%n", engine.type(), server.version());
        return server;
    }

    /** Not started yet. */
    ServerProcess server(String... options) throws IOException {
        return new ServerProcess(
                List.of(
                        "env",
                        "JAVA_OPTS=" + HEAP + " " + javaOptions(),
                        inCheckout("bin/cdc-stream").toString()),
                Stream.concat(Stream.of(options), memoryLimit.map(size -> "--memory-limit=" + size).stream())
                        .toArray(String[]::new));
    }
}
