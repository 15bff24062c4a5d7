package io.cdcstream.server.http;

import static java.util.Objects.requireNonNull;

import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.thread.Threads;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads all jobs every two seconds, for the charts. It keeps about 6 kB for each, and only in memory. */
public final class JobHistory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobHistory.class);
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private final long startNanos = System.nanoTime();
    private final Map<Long, Readings> byJob = new HashMap<>();
    private final ScheduledExecutorService reader = Threads.clock("cdc-history");
    private volatile long lastMillis;

    /** A job's series, oldest first, with NaN where there is no reading. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Series(double[] rowsPerSecond, double[] lagSeconds) {}

    private static final class Readings {
        final Map<ChartSpan, Trend> trends = new EnumMap<>(ChartSpan.class);
        private boolean counting;
        private long total;

        Readings(boolean isNewJob) {
            this.counting = isNewJob;
            Arrays.stream(ChartSpan.values()).forEach(span -> trends.put(span, new Trend(span)));
        }

        /** The growth. A job from before the start shows 0 until its target has answered, and that jump is none. */
        long advanceTo(long newTotal) {
            long growth = counting ? Math.max(0, newTotal - total) : 0;
            counting |= newTotal > 0;
            total = newTotal;
            return growth;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A reading logs its own failure, and closing ends them.
    public JobHistory(Supplier<List<JobStatus>> jobs) {
        read(jobs);
        long period = ChartSpan.MINUTES.stepMillis();
        reader.scheduleWithFixedDelay(() -> read(jobs), period, period, TimeUnit.MILLISECONDS);
    }

    private void read(Supplier<List<JobStatus>> jobs) {
        try {
            add(jobs.get());
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Cannot read the status of the jobs", e);
        }
    }

    private synchronized void add(List<JobStatus> jobs) {
        long now = Math.max(uptimeMillis(), lastMillis + 1);
        byJob.keySet().retainAll(jobs.stream().map(JobStatus::id).collect(Collectors.toSet()));
        for (JobStatus job : jobs) {
            Readings readings = byJob.computeIfAbsent(job.id(), id -> new Readings(lastMillis > 0));
            long rows = readings.advanceTo(job.scannedRows());
            readings.trends
                    .values()
                    .forEach(trend -> trend.add(lastMillis, now, rows, job.lag().seconds()));
        }
        lastMillis = now;
    }

    synchronized Series of(long jobId, ChartSpan span) {
        Readings readings = byJob.get(jobId);
        Trend trend = readings == null ? new Trend(span) : requireNonNull(readings.trends.get(span));
        return new Series(trend.rowsPerSecond(), trend.lagSeconds());
    }

    /** Whether the scheduler still answers. */
    boolean isCurrent() {
        return uptimeMillis() - lastMillis < LONGEST_SILENCE.toMillis();
    }

    private long uptimeMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    @Override
    public void close() {
        reader.shutdownNow();
    }
}
