package io.cdcstream.job.status;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Tells from the pace of the last minute how long a pass over rows will yet take. */
public final class TimeForecast {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();
    private static final int SAMPLES = 60;

    private record Sample(long rows, long nanos) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private long rows;

    public synchronized void record(long rowsSoFar, long nanos) {
        if (rowsSoFar < rows) {
            samples.clear();
        }
        rows = rowsSoFar;
        if (samples.isEmpty() || nanos - samples.getLast().nanos() >= SECOND) {
            samples.addLast(new Sample(rowsSoFar, nanos));
        }
        if (samples.size() > SAMPLES) {
            samples.removeFirst();
        }
    }

    /** Forgets the pace, which a pause or a failure would distort. */
    public synchronized void reset() {
        samples.clear();
    }

    public synchronized @Nullable Duration timeLeft(long totalRows, long nanos) {
        Sample first = samples.peekFirst();
        if (first == null || rows <= first.rows() || totalRows <= rows) {
            return null;
        }
        double secondsPerRow = (double) (nanos - first.nanos()) / SECOND / (rows - first.rows());
        return Duration.ofSeconds((long) Math.ceil(secondsPerRow * (totalRows - rows)));
    }
}
