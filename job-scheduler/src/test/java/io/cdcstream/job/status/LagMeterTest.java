package io.cdcstream.job.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.LogPoint;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LagMeterTest {
    private static final long HOUR = 3_600_000;

    private final LagMeter meter = new LagMeter();

    private record Point(long offset) implements LogPoint {
        @Override
        public Map<String, String> fields() {
            return Map.of("pos", Long.toString(offset));
        }

        @Override
        public boolean reaches(LogPoint other) {
            return offset >= ((Point) other).offset;
        }
    }

    private void probe(long at, long end, long millis) {
        meter.saw(new Point(at), new Point(end), end - at, null, millis);
    }

    private JobStatus.Lag lag(long millis) {
        return meter.read(millis, 1).lag();
    }

    @Test
    void aQuietHourIsNoLagAndABacklogGrowsFromItsFirstSighting() {
        probe(10, 10, 1000);
        probe(10, 10, HOUR);
        assertThat(lag(HOUR + 1000)).isEqualTo(new JobStatus.Lag(0, 0, -1));

        probe(10, 50, HOUR + 2000);
        probe(10, 90, HOUR + 32_000);
        assertThat(lag(HOUR + 62_000)).isEqualTo(new JobStatus.Lag(60, 80, -1));
        meter.reached(new Point(60));
        assertThat(lag(HOUR + 62_000).seconds()).isEqualTo(30);
        meter.reached(new Point(90));
        assertThat(lag(HOUR + 62_000)).isEqualTo(new JobStatus.Lag(0, 0, -1));
    }

    @Test
    void aBacklogFromBeforeTheStartCountsFromTheLastCommitThatWasApplied() {
        probe(10, 90, 5 * HOUR);
        assertThat(meter.read(5 * HOUR, 2 * HOUR).lag().seconds()).isEqualTo(3 * 3600);
        assertThat(meter.read(5 * HOUR, 9 * HOUR).lag().seconds())
                .as("a source whose clock is ahead")
                .isZero();
    }

    @Test
    void aSourceThatDoesNotAnswerGivesNoZero() {
        probe(10, 10, 1000);
        meter.sawNothing(2000);
        assertThat(lag(3000)).isEqualTo(JobStatus.Lag.UNKNOWN);
    }

    @Test
    void daysOfBacklogStillFallEvenlyAsTheJobCatchesUp() {
        probe(0, 0, 0);
        for (long second = 10; second <= 200_000; second += 10) {
            probe(0, second, second * 1000);
        }
        for (long at = 0; at < 200_000; at += 20_000) {
            meter.reached(new Point(at));
            assertThat(lag(200_000_000).seconds()).isBetween(200_000 - at - 5000, 200_000 - at);
        }
    }
}
