package io.cdcstream.job.state;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Why a job is paused or retrying. A stored format.
 *
 * @param truncation the number of the truncation that stopped the job, if that is the reason. Its offset would not
 *     do, since the boundary before it depends on the keepalives that a connection happened to get.
 * @param schemaVersion likewise the version that a schema change leads to
 * @param autoResume null unless the job will try again by itself
 */
public record Failure(
        FailureCode code,
        String message,
        long millis,
        @Nullable Long truncation,
        @Nullable Integer schemaVersion,
        @Nullable OffendingTransaction offence,
        @Nullable AutoResume autoResume) {

    /**
     * Doris's back-off.
     *
     * @param number of the coming try, from 1
     */
    public record AutoResume(int number, long dueMillis) {
        public static final int MOST = 10;

        private static final Duration FIRST_DELAY = Duration.ofSeconds(10);
        private static final Duration LONGEST_DELAY = Duration.ofMinutes(5);

        static AutoResume after(int number, long failedMillis) {
            long delay = Math.min(FIRST_DELAY.toMillis() << (number - 1), LONGEST_DELAY.toMillis());
            return new AutoResume(number, failedMillis + delay);
        }
    }

    private static Failure plain(FailureCode code, String message) {
        return new Failure(code, message, System.currentTimeMillis(), null, null, null, null);
    }

    public static Failure byHand() {
        return plain(FailureCode.MANUAL_PAUSE_ERR, "The job was paused by PAUSE JOB.");
    }

    public static Failure altered() {
        return plain(FailureCode.MANUAL_PAUSE_ERR, "The job was altered, and waits for RESUME JOB.");
    }

    public static Failure of(Throwable thrown) {
        if (thrown instanceof PauseException stop) {
            return stop.failure();
        }
        if (thrown instanceof OutOfMemoryError || thrown.getCause() instanceof OutOfMemoryError) {
            return plain(
                    FailureCode.INTERNAL_ERR,
                    "The server ran out of memory. Start it with a larger heap (-Xmx) or run fewer jobs, then resume the job.");
        }
        CdcException failure = CdcException.from(thrown);
        FailureCode code = switch (failure.code()) {
            case SOURCE_UNAVAILABLE, TABLE_BUSY, SOURCE_MISCONFIGURED -> FailureCode.GET_REMOTE_DATA_ERROR;
            case POSITION_LOST, UNSUPPORTED_CHANGE, DECISION_NEEDED -> FailureCode.CANNOT_RESUME_ERR;
            case BAD_ROW -> FailureCode.TOO_MANY_FAILURE_ROWS_ERR;
            default -> FailureCode.INTERNAL_ERR;
        };
        return plain(code, failure.getMessage());
    }

    /** {@code number} counts the truncations that the job has met, from 1. */
    public static Failure ofTruncation(String job, TableId table, TableName target, long number) {
        String message = ("%s was emptied by TRUNCATE, and on_truncate is stop. All before it is in %s."
                        + " To empty the target too and go on, run RESUME JOB %s PROPERTIES ('on_truncate' = 'apply');"
                        + " to keep its rows, give 'ignore'.")
                .formatted(table, target, Quoting.name(job));
        return new Failure(
                FailureCode.CANNOT_RESUME_ERR, message, System.currentTimeMillis(), number, null, null, null);
    }

    public static Failure ofSchemaChange(String message, int version) {
        return new Failure(
                FailureCode.CANNOT_RESUME_ERR, message, System.currentTimeMillis(), null, version, null, null);
    }

    /** A truncation and a schema change have better ways on than being skipped. */
    public Failure at(OffendingTransaction transaction, String job) {
        String where = transaction.describe(job, truncation == null && schemaVersion == null);
        return new Failure(code, message + " " + where, millis, truncation, schemaVersion, transaction, autoResume);
    }

    /** As the reason for a pause, given the one that the failed attempt was to end. */
    public Failure following(@Nullable Failure earlier) {
        if (code != FailureCode.INTERNAL_ERR && code != FailureCode.GET_REMOTE_DATA_ERROR) {
            return this;
        }
        int tried = earlier == null || earlier.autoResume == null ? 0 : earlier.autoResume.number();
        return tried < AutoResume.MOST
                ? withAutoResume(AutoResume.after(tried + 1, millis))
                : plain(
                        FailureCode.CANNOT_RESUME_ERR,
                        "%s The job tried %d times to resume by itself, and now waits for RESUME JOB."
                                .formatted(message, tried));
    }

    Failure withAutoResume(@Nullable AutoResume next) {
        return new Failure(code, message, millis, truncation, schemaVersion, offence, next);
    }
}
