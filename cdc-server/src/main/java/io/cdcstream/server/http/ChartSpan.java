package io.cdcstream.server.http;

import java.time.Duration;
import java.util.Arrays;

/** How far back a chart goes. Each has the same number of points. */
enum ChartSpan {
    MINUTES(Duration.ofMinutes(5)),
    HOUR(Duration.ofHours(1)),
    DAY(Duration.ofDays(1));

    static final int POINTS = 150;

    private final long stepMillis;

    ChartSpan(Duration length) {
        this.stepMillis = length.toMillis() / POINTS;
    }

    static ChartSpan named(String name) {
        return Arrays.stream(values())
                .filter(span -> span.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(MINUTES);
    }

    long stepMillis() {
        return stepMillis;
    }
}
