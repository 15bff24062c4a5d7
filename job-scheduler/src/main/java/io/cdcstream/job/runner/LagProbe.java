package io.cdcstream.job.runner;

import io.cdcstream.change.LogPoint;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.status.LagMeter;
import io.cdcstream.source.Source;

/** Asks a job's source where its log ends, and tells the job's meter. */
final class LagProbe {
    private LagProbe() {}

    /** {@code at} is where the job is. Gives the end of the log. */
    static LogPoint take(Source source, LogPoint at, LagMeter meter, Services services) {
        long asked = System.currentTimeMillis();
        boolean answered = false;
        try {
            LogPoint end = source.logEnd();
            source.spareWriters();
            long behind = at.reaches(end) ? 0 : source.bytesAfter(at);
            meter.saw(at, end, behind, source.retention().orElse(null), asked);
            answered = true;
            return end;
        } finally {
            if (!answered) {
                meter.sawNothing(System.currentTimeMillis());
            }
            count(services, answered, Math.max(0, System.currentTimeMillis() - asked));
        }
    }

    private static void count(Services services, boolean answered, long millis) {
        services.counters().updateAndGet(counters -> counters.plusProbe(answered, millis));
    }
}
