package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Waits until queries see a transaction that the log has already delivered, as one held by a synchronous standby. */
final class CommitVisibility {
    private final Connections pool;
    private final Duration limit;
    private final Runnable whileWaiting;

    /** The last snapshot: its lowest running id, its first unassigned one, and those running. */
    private int @Nullable [] snapshot;

    CommitVisibility(Connections pool, Duration limit, Runnable whileWaiting) {
        this.pool = pool;
        this.limit = limit;
        this.whileWaiting = whileWaiting;
    }

    void await(int transactionId) throws InterruptedException {
        boolean visible = sees(transactionId)
                || Polling.until(limit, () -> {
                    whileWaiting.run();
                    String text = pool.query("SELECT pg_current_snapshot()::text", row -> row.getString(1))
                            .get(0);
                    snapshot = Arrays.stream(text.split("[:,]"))
                            .mapToInt(id -> (int) Long.parseLong(id))
                            .toArray();
                    return sees(transactionId);
                });
        if (!visible) {
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "Transaction %s is in the log, but queries still do not see it after %d seconds."
                            .formatted(Integer.toUnsignedString(transactionId), limit.toSeconds()),
                    "Check that the server's synchronous standbys are running.");
        }
    }

    /** The log has only the low half of an id, which is compared around the circle. */
    private boolean sees(int transactionId) {
        return snapshot != null
                && transactionId - snapshot[1] < 0
                && Arrays.stream(snapshot).skip(2).noneMatch(running -> running == transactionId);
    }
}
