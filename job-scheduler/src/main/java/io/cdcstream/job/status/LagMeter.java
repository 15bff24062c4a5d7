package io.cdcstream.job.status;

import io.cdcstream.change.LogPoint;
import io.cdcstream.source.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How far behind its source a job is. It remembers where the log ended at each probe, and the lag is the age of the
 * oldest such end that the job has yet to reach. So a quiet source has none, and the source's clock does not matter.
 */
public final class LagMeter {
    private static final int MOST_MARKS = 128;

    /** The log had reached {@code end} by then. */
    private record Mark(LogPoint end, long millis) {}

    /**
     * The meter at one moment.
     *
     * @param end the fields of the newest point of the log that was seen
     */
    public record Reading(
            JobStatus.Lag lag,
            Map<String, String> end,
            @Nullable Retention retention) {}

    private final List<Mark> ahead = new ArrayList<>();
    private Map<String, String> end = Map.of();
    private @Nullable Retention retention;
    private long bytes = -1;
    private boolean answering;
    private long lastProbeMillis;

    /** When the target was last known to be current. */
    private long currentMillis;

    /** The mark that stands for a stretch of the log that nobody watched grow, as while the server was stopped. */
    private @Nullable Mark unwatched;

    private boolean probed;
    private boolean outdated;

    /** Takes the answer to a question that was asked at {@code millis}, when the job was at {@code at}. */
    public synchronized void saw(
            LogPoint at, LogPoint logEnd, long bytesBehind, @Nullable Retention held, long millis) {
        end = logEnd.fields();
        retention = held;
        bytes = bytesBehind;
        lastProbeMillis = millis;
        Mark mark = new Mark(logEnd, millis);
        if (ahead.isEmpty() || !ahead.get(ahead.size() - 1).end().reaches(logEnd)) {
            if (ahead.size() == MOST_MARKS) {
                thin();
            }
            ahead.add(mark);
        }
        if (!probed) {
            unwatched = mark;
        }
        probed = true;
        answering = true;
        outdated = false;
        reached(at);
    }

    /** Drops the mark that leaves the smallest gap, so that the rest stay evenly spread over the backlog. */
    private void thin() {
        int densest = IntStream.range(1, ahead.size() - 1)
                .boxed()
                .min(Comparator.comparingLong(
                        i -> ahead.get(i + 1).millis() - ahead.get(i - 1).millis()))
                .orElseThrow();
        ahead.remove(densest);
    }

    public synchronized void sawNothing(long millis) {
        answering = false;
        outdated = false;
        lastProbeMillis = millis;
    }

    /** Asks for a probe soon, as when the job has stopped at something that the last one did not see. */
    public synchronized void outdate() {
        outdated = true;
    }

    /** All before the point is in the target. */
    public synchronized void reached(LogPoint at) {
        // From the newest, since after a failover the ends that the former server showed may never be reached.
        for (int i = ahead.size() - 1; i >= 0; i--) {
            if (at.reaches(ahead.get(i).end())) {
                currentMillis = ahead.get(i).millis();
                ahead.subList(0, i + 1).clear();
                break;
            }
        }
        if (ahead.isEmpty() && answering) {
            bytes = 0;
            currentMillis = lastProbeMillis;
        }
    }

    /** For when the job's position jumps, or its source is another server. */
    public synchronized void reset() {
        ahead.clear();
        end = Map.of();
        retention = null;
        probed = false;
        answering = false;
        lastProbeMillis = 0;
    }

    /** Whether the job has reached an end of the log that was seen at that time or later. */
    public synchronized boolean wasCurrentSince(long millis) {
        return currentMillis >= millis;
    }

    public synchronized long currentMillis() {
        return currentMillis;
    }

    public synchronized boolean isProbeDue(long nowMillis, Duration rest) {
        return outdated || Math.abs(nowMillis - lastProbeMillis) >= rest.toMillis();
    }

    /** {@code appliedMillis} is a time up to which the target is known to hold the source's commits. */
    public synchronized Reading read(long nowMillis, long appliedMillis) {
        long seconds = answering ? 0 : -1;
        if (!ahead.isEmpty()) {
            Mark oldest = ahead.get(0);
            long since = oldest.equals(unwatched) ? Math.min(oldest.millis(), appliedMillis) : oldest.millis();
            seconds = Math.max(0, nowMillis - since) / 1000;
        }
        long held = retention == null ? -1 : retention.heldBytes();
        return new Reading(new JobStatus.Lag(seconds, answering ? bytes : -1, held), end, retention);
    }
}
