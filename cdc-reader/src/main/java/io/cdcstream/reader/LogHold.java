package io.cdcstream.reader;

import io.cdcstream.change.LogPoint;
import org.jspecify.annotations.Nullable;

/**
 * Without backfill, the log must not overtake a split between its read and its delivery. Workers therefore hold the log
 * back in rounds, and between rounds let it catch up, so that neither starves. Guarded by the {@link Merger}.
 */
final class LogHold {
    private final int roundSize;
    private int holders;
    private int joined;
    private @Nullable LogPoint owed;

    LogHold(int roundSize) {
        this.roundSize = roundSize;
    }

    boolean active() {
        return holders > 0;
    }

    boolean tryJoin(LogCursor cursor) {
        if (active() ? joined == roundSize : !cursor.reaches(owed)) {
            return false;
        }
        joined = active() ? joined + 1 : 1;
        holders++;
        return true;
    }

    /** The next round starts once the log has got this far. */
    void owe(@Nullable LogPoint point) {
        owed = point;
    }

    void leave() {
        holders--;
    }
}
