package io.cdcstream.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class TrendTest {
    @Test
    void aStepHasItsMeanThroughputAndItsWorstLag() {
        Trend hour = new Trend(ChartSpan.HOUR);
        hour.add(0, 12_000, 2400, 7);
        hour.add(12_000, 24_000, 0, 1);
        hour.add(24_000, 26_000, 10, -1);

        assertThat(hour.rowsPerSecond())
                .hasSize(ChartSpan.POINTS)
                .startsWith(Double.NaN)
                .endsWith(Double.NaN, 100, 5);
        assertThat(hour.lagSeconds()).endsWith(Double.NaN, 7, Double.NaN);
    }

    @Test
    void aLateReadingLeavesNeitherGapNorSpike() {
        Trend minutes = new Trend(ChartSpan.MINUTES);
        minutes.add(1000, 7000, 600, 0);

        assertThat(minutes.rowsPerSecond()).endsWith(Double.NaN, 100, 100, 100, 100);
    }

    @Test
    void whatIsOlderThanTheSpanIsForgotten() {
        Trend minutes = new Trend(ChartSpan.MINUTES);
        minutes.add(0, 2000, 1_000_000, 99);
        minutes.add(2000, Duration.ofDays(400).toMillis(), 0, 0);

        assertThat(minutes.rowsPerSecond()).hasSize(ChartSpan.POINTS).containsOnly(0);
        assertThat(minutes.lagSeconds()).containsOnly(0);
    }
}
