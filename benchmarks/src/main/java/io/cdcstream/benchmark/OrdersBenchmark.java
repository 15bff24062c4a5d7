package io.cdcstream.benchmark;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.regression.TableDigest;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times a copy and a backlog from statement to {@code WAIT JOB}, and checks both targets against the source. */
@Command(
        name = "bin/benchmark",
        description = "Copies the orders table, follows a backlog of changes, and checks both.")
public final class OrdersBenchmark implements Callable<Integer> {
    @Parameters(index = "0", hidden = true)
    Path checkout = Path.of(".");

    @Option(
            names = "--rows",
            description = "Rows to copy; the backlog has half as many changes. Default: ${DEFAULT-VALUE}.")
    long rows = 2_000_000;

    @Option(names = "--source", description = "mysql or postgres. Default: both.")
    Optional<Engine> only = Optional.empty();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A further parameter of cdc_stream.")
    Map<String, String> parameters = new LinkedHashMap<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new OrdersBenchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        if (rows < OrdersWorkload.ROWS_PER_TRANSACTION) {
            System.err.println("--rows must be at least " + OrdersWorkload.ROWS_PER_TRANSACTION + ".");
            return 2;
        }
        boolean equal = true;
        for (Engine engine : only.map(List::of).orElse(List.of(Engine.values()))) {
            String[] roomy = engine == Engine.MYSQL
                    ? new String[] {"innodb-buffer-pool-size=1G", "loose-innodb-redo-log-capacity=1G"}
                    : new String[] {"shared_buffers=1GB", "max_wal_size=4GB"};
            List<String> launcher = List.of(
                    "env",
                    "JAVA_OPTS=-Xmx512m " + System.getenv().getOrDefault("JAVA_OPTS", ""),
                    checkout.resolve("bin/cdc-stream").toString());
            try (SourceServer source = TestDatabases.start(engine, roomy);
                    ServerProcess server = new ServerProcess(launcher)) {
                System.out.println(engine.type() + " " + source.version());
                equal &= measure(new OrdersWorkload(source.newDatabase("bench"), rows), server);
            }
        }
        return equal ? 0 : 1;
    }

    private boolean measure(OrdersWorkload workload, ServerProcess server) throws IOException, SQLException {
        workload.load();
        server.start().execute("CREATE DATABASE bench");
        SqlEndpoint target = server.in("bench");
        for (String table : List.of("orders", "orders_log")) {
            target.execute("CREATE TABLE %s (%s) UNIQUE KEY (id)".formatted(table, workload.targetDefinition()));
        }

        time(server, "copy", workload.rows(), "rows", createJob("orders", workload), "WAIT JOB orders");
        target.execute(
                "DROP JOB orders", createJob("orders_log", workload), "WAIT JOB orders_log", "PAUSE JOB orders_log");
        workload.writeBacklog();
        time(server, "log", workload.changes(), "changes", "RESUME JOB orders_log", "WAIT JOB orders_log");

        boolean equal = true;
        for (String table : List.of("orders", "orders_log")) {
            TableDigest wanted = TableDigest.of(workload.source(), "SELECT * FROM " + table);
            TableDigest actual = TableDigest.of(target, "SELECT * FROM " + table);
            System.out.printf(
                    "  %-10s %s: %s%n", table, actual, actual.equals(wanted) ? "equal" : "DIFFERS from " + wanted);
            equal &= actual.equals(wanted);
        }
        return equal;
    }

    private String createJob(String table, OrdersWorkload workload) {
        Map<String, String> all = SourceParameters.of(workload.source());
        all.putAll(Map.of("table", table, "offset", "initial", "include_delete_sign", "true"));
        all.putAll(parameters);
        return "CREATE JOB %1$s ON STREAMING DO INSERT INTO %1$s (%2$s) SELECT %2$s FROM cdc_stream(%3$s)"
                .formatted(table, OrdersWorkload.COLUMNS + ", __DORIS_DELETE_SIGN__", SourceParameters.asSql(all));
    }

    private static void time(ServerProcess server, String phase, long count, String unit, String... statements)
            throws IOException {
        Duration cpuBefore = cpuTime(server);
        long start = System.nanoTime();
        server.in("bench").execute(statements);
        double seconds = (System.nanoTime() - start) / 1e9;
        double cpuSeconds = cpuTime(server).minus(cpuBefore).toMillis() / 1e3;
        System.out.printf(
                Locale.ROOT,
                "  %-10s %,d %s in %.1f s: %,.0f a second, %.1f s of CPU, peak RSS so far %s%n",
                phase,
                count,
                unit,
                seconds,
                count / seconds,
                cpuSeconds,
                peakMemory(server));
    }

    private static Duration cpuTime(ServerProcess server) {
        return ProcessHandle.of(server.pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
    }

    private static String peakMemory(ServerProcess server) throws IOException {
        Path status = Path.of("/proc/" + server.pid() + "/status");
        Matcher peak =
                Pattern.compile("VmHWM:\\s*(\\d+) kB").matcher(Files.exists(status) ? Files.readString(status) : "");
        return peak.find() ? Long.parseLong(peak.group(1)) / 1024 + " MiB" : "unknown";
    }
}
