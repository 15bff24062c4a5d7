package io.cdcstream.change;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The source transaction that a change belongs to. One larger than a batch spans several. */
public final class Transaction {
    private final LogPoint start;
    private final Instant commitTime;
    private long changeCount;

    /** Publishes {@code changeCount} to a target that is still applying an earlier part of the transaction. */
    private volatile @Nullable LogPoint end;

    public Transaction(LogPoint start, Instant commitTime) {
        this.start = start;
        this.commitTime = commitTime;
    }

    public Instant commitTime() {
        return commitTime;
    }

    /** Records the commit, which came after {@code changes} changes. */
    public void commit(LogPoint commitPoint, long changes) {
        changeCount = changes;
        end = commitPoint;
    }

    /** Whether the commit follows the first {@code changes} changes. */
    public boolean endsAfter(long changes) {
        return end != null && changes == changeCount;
    }

    public Position positionAfter(long changes) {
        return end != null && changes == changeCount
                ? new Position(end.fields(), 0)
                : new Position(start.fields(), changes);
    }
}
