package io.cdcstream.job.status;

import io.cdcstream.change.Position;
import io.cdcstream.job.state.Progress;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One commit to the target, or one attempt that ended without it.
 *
 * @param from the position before it; null if the job reads no log
 */
public record Task(
        long id,
        Status status,
        String error,
        Instant started,
        Instant finished,
        long rows,
        long filteredRows,
        long bytes,
        @Nullable Position from,
        @Nullable Position to) {

    /** How it ended. */
    public enum Status {
        SUCCESS,
        FAILED,
        CANCELED
    }

    public static Task committed(long id, Instant started, Progress before, Progress after) {
        return new Task(
                id,
                Status.SUCCESS,
                "",
                started,
                Instant.now(),
                after.tally().scannedRows() - before.tally().scannedRows(),
                after.tally().filteredRows() - before.tally().filteredRows(),
                after.tally().loadBytes() - before.tally().loadBytes(),
                before.checkpoint().position(),
                after.checkpoint().position());
    }

    public static Task ended(long id, Status status, String error, Progress at) {
        Instant now = Instant.now();
        Position position = at.checkpoint().position();
        return new Task(id, status, error, now, now, 0, 0, 0, position, position);
    }

    long millis() {
        return Duration.between(started, finished).toMillis();
    }
}
