package io.cdcstream.benchmark;

import static java.util.stream.Collectors.joining;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Each transaction updates rows all over the table and raises a counter in row 1, which a client of the embedded target
 * polls. So the figures include that client's query and half its pause.
 */
@Command(name = "latency", description = "Measures the time from a commit to the embedded target, then an idle job.")
final class Latency implements Callable<Integer> {
    private static final int CHANGES_A_TRANSACTION = 50;
    private static final int WARM_UP_SECONDS = 10;
    private static final int SETTLING_SECONDS = 40;
    private static final int IDLE_SECONDS = 20;
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    @Mixin
    Rig rig = new Rig();

    @Option(names = "--rate", description = "Changes a second. Default: ${DEFAULT-VALUE}.")
    int rate = 5000;

    @Option(names = "--seconds", description = "After a warm-up of 10. Default: ${DEFAULT-VALUE}.")
    int seconds = 30;

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException, ExecutionException {
        for (Engine engine : rig.engines()) {
            try (SourceServer source = rig.startSource(engine);
                    ServerProcess server = rig.server()) {
                Dataset data = new Dataset(Workload.ORDERS, source, rig.rows);
                Reading copy = JobRun.time(rig, server, data, data.load().task());
                System.out.printf(Locale.ROOT, "  copy: %,.0f rows a second%n", copy.rowsASecond());
                SqlEndpoint target = server.in(JobRun.DATABASE);
                follow(data.source, target);
                System.out.printf(
                        Locale.ROOT,
                        "  heap in use after a collection: %d MiB%n",
                        new Usage(server.pid()).liveHeapMebibytes());
                target.execute("WAIT JOB j");
                idle(new Usage(server.pid()));
                JobRun.require("checksum", Dataset.checksum(data.source, "orders"), Dataset.checksum(target, "orders"));
                server.stop();
                long launched = System.nanoTime();
                server.start();
                System.out.printf(
                        Locale.ROOT,
                        "  start: accepts connections after %.1f s%n",
                        (System.nanoTime() - launched) / 1e9);
            }
        }
        return 0;
    }

    private void follow(SqlEndpoint source, SqlEndpoint target)
            throws SQLException, InterruptedException, ExecutionException {
        int aSecond = Math.max(1, rate / CHANGES_A_TRANSACTION);
        int count = aSecond * (WARM_UP_SECONDS + seconds);
        long base = Long.parseLong(source.queryValue("SELECT customer_id FROM orders WHERE id = 1"));
        FutureTask<long[]> writer = new FutureTask<>(() -> write(source, count, aSecond));
        new Thread(writer, "writer").start();
        long[] seen = new long[count];
        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            for (int arrived = 0; arrived < count; LockSupport.parkNanos(POLL_NANOS)) {
                ResultSet row = statement.executeQuery("SELECT customer_id FROM orders WHERE id = 1");
                int now = row.next() ? (int) (row.getLong(1) - base) : arrived;
                Arrays.fill(seen, arrived, now, System.nanoTime());
                arrived = now;
                if (writer.isDone()) {
                    writer.get();
                }
            }
        }
        long[] committed = writer.get();
        Arrays.setAll(seen, i -> seen[i] - committed[i]);
        long[] delays =
                Arrays.stream(seen, aSecond * WARM_UP_SECONDS, count).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "  latency at %,.0f changes a second: median %.0f ms, p99 %.0f ms, worst %.0f ms%n",
                (count - 1) * 1e9 * CHANGES_A_TRANSACTION / (committed[count - 1] - committed[0]),
                delays[delays.length / 2] / 1e6,
                delays[delays.length * 99 / 100] / 1e6,
                delays[delays.length - 1] / 1e6);
    }

    /** Gives the time of each commit. */
    private long[] write(SqlEndpoint source, int count, int aSecond) throws SQLException {
        Random random = new Random(1);
        long[] committed = new long[count];
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            long began = System.nanoTime();
            for (int i = 0; i < count; i++) {
                LockSupport.parkNanos(began + TimeUnit.SECONDS.toNanos(i) / aSecond - System.nanoTime());
                String keys = random.longs(CHANGES_A_TRANSACTION - 1, 2, rig.rows + 1)
                        .mapToObj(Long::toString)
                        .collect(joining(", "));
                statement.execute("UPDATE orders SET customer_id = customer_id + 1 WHERE id IN (1, " + keys + ")");
                committed[i] = System.nanoTime();
            }
        }
        return committed;
    }

    private static void idle(Usage server) throws InterruptedException {
        // The job first folds the table's overlay, and the compiler finishes what the load has left it.
        TimeUnit.SECONDS.sleep(SETTLING_SECONDS);
        double before = server.cpuSeconds();
        TimeUnit.SECONDS.sleep(IDLE_SECONDS);
        System.out.printf(
                Locale.ROOT, "  idle: %.1f%% of a core%n", (server.cpuSeconds() - before) * 100 / IDLE_SECONDS);
        System.out.printf(Locale.ROOT, "  peak: %d MiB%n", server.peakMebibytes());
    }
}
