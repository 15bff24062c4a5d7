package io.cdcstream.source.postgres;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a state of the source that it does not announce. */
final class Polling {
    private static final long LONGEST_PAUSE_MILLIS = 250;

    private Polling() {}

    /** Whether the condition came true within the limit. */
    static boolean until(Duration limit, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long pause = 1; !condition.getAsBoolean(); pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS)) {
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            Thread.sleep(pause);
        }
        return true;
    }
}
