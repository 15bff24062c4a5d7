package io.cdcstream.target.doris;

import java.time.Duration;

/** Spaces out the small loads of all jobs into one table, since each leaves a version that Doris has to compact. */
final class Pace {
    private static final long SHORTEST = Duration.ofSeconds(1).toNanos();
    private static final long LONGEST = Duration.ofSeconds(30).toNanos();

    private long interval = SHORTEST;
    private long lastTurn = System.nanoTime();

    /** After a load that began at this {@link System#nanoTime}, books the moment for its job's next one. */
    synchronized long nextTurn(long began) {
        long now = System.nanoTime();
        // Turns that full loads did not wait for are not owed, so only those of other jobs still count.
        lastTurn = (lastTurn - began > 0 ? lastTurn : began) + interval;
        interval = Math.max(SHORTEST, interval - interval / 4);
        return lastTurn - now > LONGEST ? now + LONGEST : lastTurn;
    }

    /** Gives back a turn that was booked and not waited for. */
    synchronized void giveBack(long turn) {
        if (turn - System.nanoTime() > 0) {
            lastTurn -= interval;
        }
    }

    synchronized void slowDown() {
        interval = Math.min(LONGEST, interval * 2);
    }
}
