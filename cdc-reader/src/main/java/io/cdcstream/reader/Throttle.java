package io.cdcstream.reader;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Holds the threads that read a source's tables to so many rows a second, all together. It never concerns the log. */
public final class Throttle {
    public static final Throttle NONE = new Throttle(0);

    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    private final int rowsPerSecond;
    private long paidUntil = System.nanoTime();

    /** @param rowsPerSecond 0 for no limit */
    public Throttle(int rowsPerSecond) {
        this.rowsPerSecond = rowsPerSecond;
    }

    /** How many of the rows wanted each thread should read at once, so that a round takes no more than a second's worth. */
    public int portion(int wanted, int threads) {
        return rowsPerSecond == 0 ? wanted : Math.max(1, Math.min(wanted, rowsPerSecond / threads));
    }

    /** Call after reading rows, and while holding nothing on the source. Returns once more may be read. */
    public void pay(long rows) throws InterruptedException {
        if (rowsPerSecond > 0) {
            TimeUnit.NANOSECONDS.sleep(charge(rows, System.nanoTime()));
        }
    }

    /** The nanoseconds to wait. The time that the read took counts, but a longer rest earns no burst. */
    synchronized long charge(long rows, long now) {
        long cost = (long) ((double) rows * SECOND / rowsPerSecond);
        long began = now - Math.min(cost, SECOND);
        paidUntil = (paidUntil - began > 0 ? paidUntil : began) + cost;
        return Math.max(0, paidUntil - now);
    }
}
