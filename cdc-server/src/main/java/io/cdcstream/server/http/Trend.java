package io.cdcstream.server.http;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** One job's throughput and lag over one span, in a ring of fixed size. NaN stands for a step with no reading. */
final class Trend {
    private final ChartSpan span;
    private final float[] rows = new float[ChartSpan.POINTS];
    private final int[] millis = new int[ChartSpan.POINTS];
    private final float[] worstLag = new float[ChartSpan.POINTS];
    private long newestStep;

    Trend(ChartSpan span) {
        this.span = span;
        Arrays.fill(worstLag, Float.NaN);
    }

    /** Spreads the rows read between two moments over the steps between them. A negative lag is unknown. */
    void add(long fromMillis, long toMillis, long rowsRead, long lagSeconds) {
        long length = span.stepMillis();
        long last = (toMillis - 1) / length;
        for (long step = Math.max(fromMillis / length, last - ChartSpan.POINTS + 1); step <= last; step++) {
            int slot = (int) (step % ChartSpan.POINTS);
            if (step > newestStep) {
                newestStep = step;
                rows[slot] = 0;
                millis[slot] = 0;
                worstLag[slot] = Float.NaN;
            }
            int overlap = (int) (Math.min(toMillis, (step + 1) * length) - Math.max(fromMillis, step * length));
            rows[slot] += (float) rowsRead * overlap / (toMillis - fromMillis);
            millis[slot] += overlap;
            if (lagSeconds >= 0 && (Float.isNaN(worstLag[slot]) || worstLag[slot] < lagSeconds)) {
                worstLag[slot] = lagSeconds;
            }
        }
    }

    /** The mean of each step, oldest first. */
    double[] rowsPerSecond() {
        return oldestFirst(slot -> 1000.0 * rows[slot] / millis[slot]);
    }

    /** The highest of each step, oldest first. */
    double[] lagSeconds() {
        return oldestFirst(slot -> worstLag[slot]);
    }

    private double[] oldestFirst(IntToDoubleFunction valueIn) {
        return IntStream.rangeClosed(1, ChartSpan.POINTS)
                .mapToDouble(i -> valueIn.applyAsDouble((int) ((newestStep + i) % ChartSpan.POINTS)))
                .toArray();
    }
}
