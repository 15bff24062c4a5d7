package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a new connection's log, up to our position, is the one that we read.
 *
 * <p>A promoted standby or a restored disk has the same identity and may have our slot, yet its log can have forked
 * before our position. Its slot is then from before the fork, so the log is read again from there: it must hold the last
 * transaction that we took, and no later one for our tables.
 */
final class Rejoin {
    /**
     * The last transaction that we took.
     *
     * @param commit where its commit record begins
     * @param commitTime 0 if we have taken none since {@code commit}
     */
    record Landmark(Lsn commit, long commitTime) {
        static Landmark parse(String text) {
            String[] parts = text.split(" ", 2);
            return new Landmark(new Lsn(Long.parseLong(parts[0])), Long.parseLong(parts[1]));
        }

        String text() {
            return commit.value() + " " + commitTime;
        }
    }

    private final Lsn position;
    private final Landmark landmark;
    private final Lsn start;
    private @Nullable Landmark awaited;
    private volatile boolean proven;

    Rejoin(Lsn position, Landmark landmark, Lsn slot) {
        boolean slotHoldsIt = landmark.commit().reaches(slot);
        this.position = position;
        this.landmark = landmark;
        this.start =
                new Lsn(Math.min(position.value(), Math.max(landmark.commit().value(), slot.value())));
        this.awaited = slotHoldsIt && landmark.commitTime() != 0 ? landmark : null;
        passed(start);
    }

    Landmark landmark() {
        return landmark;
    }

    /** Where to ask the server to begin. */
    Lsn start() {
        return start;
    }

    /** Until then the slot must stay where it is, or the next connection would find nothing amiss. */
    boolean isProven() {
        return proven;
    }

    /** The server has sent every commit before the point. */
    void passed(Lsn point) {
        if (awaited != null && !awaited.commit().reaches(point)) {
            throw forked("lacks a transaction that the job has already applied");
        }
        if (!proven && awaited == null && point.reaches(position)) {
            proven = true;
        }
    }

    /** Meets any transaction, since the last that we took may have been for a table that has left the job since. */
    void met(Landmark transaction) {
        if (transaction.equals(awaited)) {
            awaited = null;
        }
        passed(transaction.commit());
    }

    /** Says whether a transaction that changes our tables lies after our position. */
    boolean isNew(Landmark transaction) {
        boolean after = transaction.commit().reaches(position);
        if (awaited != null || !(after || transaction.equals(landmark))) {
            throw forked("holds a transaction that the job has not seen");
        }
        return after;
    }

    private CdcException forked(String how) {
        return new CdcException(
                ErrorCode.POSITION_LOST,
                ("Before our position, %s, the server's log %s. The server was restored to an earlier time, or is a"
                                + " standby that was behind the job when it was promoted.")
                        .formatted(position, how),
                Advice.COPY_AGAIN);
    }
}
