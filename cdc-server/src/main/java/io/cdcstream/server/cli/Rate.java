package io.cdcstream.server.cli;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** How fast a count has grown over the last few seconds. */
final class Rate {
    private static final long WINDOW_NANOS = Duration.ofSeconds(10).toNanos();

    private final Deque<Sample> samples = new ArrayDeque<>();

    private record Sample(long nanos, long count) {}

    void restart() {
        samples.clear();
    }

    /** Adds a reading, and gives the growth a second. */
    double update(long nanos, long count) {
        samples.addLast(new Sample(nanos, count));
        while (nanos - samples.getFirst().nanos() > WINDOW_NANOS) {
            samples.removeFirst();
        }
        Sample oldest = samples.getFirst();
        return nanos == oldest.nanos() ? 0 : Math.max(0, count - oldest.count()) * 1e9 / (nanos - oldest.nanos());
    }
}
