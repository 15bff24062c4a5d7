package io.cdcstream.target.doris;

import io.cdcstream.job.thread.Threads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** The couriers of one job, which take writes to different tables side by side. */
final class Crew implements AutoCloseable {
    /** A load mostly waits for Doris to publish it. A database allows 1,000 at a time, for all its clients. */
    private static final int MOST_COURIERS = 8;

    private final Cluster cluster;
    private final Path folder;
    private final Interruption interruption;
    private final List<Courier> couriers = new ArrayList<>();
    private final List<SqlPort> ports = new ArrayList<>();

    /** The first courier shares {@code sql} with the calling thread. */
    Crew(Cluster cluster, Path folder, SqlPort sql, Interruption interruption) {
        this.cluster = cluster;
        this.folder = folder;
        this.interruption = interruption;
        couriers.add(new Courier(cluster, folder, sql, interruption));
    }

    Courier first() {
        return couriers.get(0);
    }

    /** Hands the items out until the work on one gives false or throws, and returns once nothing is under way. */
    <T> void each(List<T> items, BiPredicate<Courier, T> work) {
        int wanted = Math.min(items.size(), MOST_COURIERS);
        while (couriers.size() < wanted) {
            Interruption own = interruption.forAnotherThread();
            SqlPort sql = new SqlPort(cluster, own);
            ports.add(sql);
            couriers.add(new Courier(cluster, folder, sql, own));
        }
        Queue<T> left = new ConcurrentLinkedQueue<>(items);
        Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<Void>> others = IntStream.range(1, wanted)
                .mapToObj(couriers::get)
                .map(courier -> CompletableFuture.runAsync(() -> drain(left, courier, work, failures), Crew::start))
                .toList();
        try {
            drain(left, first(), work, failures);
        } finally {
            others.forEach(CompletableFuture::join);
        }
        if (!failures.isEmpty()) {
            throw failures.element();
        }
    }

    private static <T> void drain(
            Queue<T> left, Courier courier, BiPredicate<Courier, T> work, Queue<RuntimeException> failures) {
        try {
            T item = left.poll();
            while (item != null && work.test(courier, item)) {
                item = left.poll();
            }
        } catch (RuntimeException e) {
            failures.add(e);
        } finally {
            left.clear();
        }
    }

    private static void start(Runnable work) {
        Threads.start(Thread.currentThread().getName() + "-load", work);
    }

    @Override
    public void close() {
        ports.forEach(SqlPort::close);
    }
}
