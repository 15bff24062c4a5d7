package io.cdcstream.job;

import io.cdcstream.change.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One commit to the target, or one attempt that ended without it.
 *
 * @param from the position before it; null if the job reads no log
 */
record Task(
        long id,
        Status status,
        String error,
        Instant started,
        Instant finished,
        long rows,
        long bytes,
        @Nullable Position from,
        @Nullable Position to) {

    /** How it ended. */
    enum Status {
        SUCCESS,
        FAILED,
        CANCELED
    }
}
