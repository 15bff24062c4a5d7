package io.cdcstream.data;

import static io.cdcstream.data.ValueText.MICROS_PER_SECOND;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Turns instants into a zone's wall clock. It remembers the last offset, so each thread has its own. */
public final class WallClock {
    private final ZoneRules rules;
    private long offsetMicros;

    /** The offset holds from here until {@code until}, in seconds since 1970. */
    private long from;

    private long until;

    /** The clocks went back at {@code from}, and until here show times that they have shown before. */
    private long repeatsUntil;

    public WallClock(ZoneId zone) {
        rules = zone.getRules();
    }

    /** Whether the zone still sets its clocks back every year. */
    public static boolean repeatsYearly(ZoneId zone) {
        return !zone.getRules().getTransitionRules().isEmpty();
    }

    public long offsetMicros(long epochSecond) {
        moveTo(epochSecond);
        return offsetMicros;
    }

    /** Whether an earlier instant has the same wall clock. */
    public boolean repeats(long epochSecond) {
        moveTo(epochSecond);
        return epochSecond < repeatsUntil;
    }

    private void moveTo(long second) {
        if (second >= from && second < until) {
            return;
        }
        Instant instant = Instant.ofEpochSecond(second);
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        from = previous == null ? Long.MIN_VALUE : previous.toEpochSecond();
        until = next == null ? Long.MAX_VALUE : next.toEpochSecond();
        repeatsUntil = previous == null ? from : from - previous.getDuration().toSeconds();
        offsetMicros = rules.getOffset(instant).getTotalSeconds() * MICROS_PER_SECOND;
    }
}
