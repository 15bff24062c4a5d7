package io.cdcstream.job;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.JobStatus.Code;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a job is paused or retrying. A stored format.
 *
 * @param truncation the number of the truncation that stopped the job, if that is the reason. Its offset would not
 *     do, since the boundary before it depends on the keepalives that a connection happened to get.
 */
record Failure(
        Code code, String message, long millis, @Nullable Long truncation) {

    private Failure(Code code, String message, @Nullable Long truncation) {
        this(code, message, System.currentTimeMillis(), truncation);
    }

    static Failure byHand() {
        return new Failure(Code.MANUAL_PAUSE_ERR, "The job was paused by PAUSE JOB.", null);
    }

    static Failure of(Throwable thrown) {
        if (thrown instanceof TruncationStop stop) {
            return new Failure(Code.CANNOT_RESUME_ERR, String.valueOf(stop.getMessage()), stop.number());
        }
        if (thrown instanceof OutOfMemoryError || thrown.getCause() instanceof OutOfMemoryError) {
            return new Failure(
                    Code.INTERNAL_ERR,
                    "The server ran out of memory. Start it with a larger heap (-Xmx) or run fewer jobs, then resume the job.",
                    null);
        }
        CdcException failure = CdcException.from(thrown);
        Code code = switch (failure.code()) {
            case SOURCE_UNAVAILABLE, SOURCE_MISCONFIGURED -> Code.GET_REMOTE_DATA_ERROR;
            case POSITION_LOST, UNSUPPORTED_CHANGE, DECISION_NEEDED -> Code.CANNOT_RESUME_ERR;
            case BAD_ROW -> Code.TOO_MANY_FAILURE_ROWS_ERR;
            default -> Code.INTERNAL_ERR;
        };
        return new Failure(code, failure.getMessage(), null);
    }

    JobStatus.Trouble toTrouble() {
        return new JobStatus.Trouble(code, message, Instant.ofEpochMilli(millis));
    }
}
