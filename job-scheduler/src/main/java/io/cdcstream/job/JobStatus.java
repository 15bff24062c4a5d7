package io.cdcstream.job;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment, for a display of progress.
 *
 * @param copying whether the snapshot is unfinished
 * @param estimatedRows the source's guess at the size of the table; 0 until it is known
 * @param scannedRows copied rows and logged changes together
 * @param lagBytes of the log that are not yet applied; -1 if unknown
 * @param lastEventTime when the newest applied transaction was committed at the source
 * @param error why it is retrying or paused; empty if nothing failed, as after PAUSE JOB
 * @param warnings each is a way in which the target may differ from the source
 */
public record JobStatus(
        long id,
        String name,
        State state,
        Health health,
        boolean copying,
        long copiedRows,
        long estimatedRows,
        long scannedRows,
        long lagBytes,
        @Nullable Instant lastEventTime,
        String error,
        List<String> warnings) {

    /** Doris's states. */
    public enum State {
        PENDING,
        RUNNING,
        PAUSED,
        FINISHED
    }

    /** Whether the target can be trusted. */
    public enum Health {
        OK,
        /** The last attempt failed, and another will follow by itself. */
        RETRYING,
        /** There are warnings. */
        MAY_DIFFER,
        /** The job is paused. */
        PAUSED
    }
}
