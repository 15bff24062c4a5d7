package io.cdcstream.job.target;

import io.cdcstream.change.Batch;
import java.time.Duration;
import java.util.function.Supplier;

/** Writes one job's batches. Used by one thread at a time. */
public interface Sink extends AutoCloseable {
    /**
     * Commits the batch and the state together, durably, or does neither; where that takes several steps, {@link
     * Target#settle} makes it so after a failure. The state holds the batch's checkpoint and
     * means nothing to the sink; {@link Target#recover} gives it back, also after a crash.
     *
     * <p>A keyed target reduces the changes. When deletes are applied, it takes each source key's first old and last
     * new image, removes the old target key, and upserts the new image if it passes the filter. Otherwise it filters
     * first and keeps the last new image left. An old image that is whole and fails the filter removes nothing,
     * since its target key may be another row's. A new image with an absent value is not upserted. An appending target
     * gets the rows that a query would see.
     *
     * <p>A truncation in the batch removes the rows of the plan's {@link Shard}. The runner has already taken out those
     * that are to be ignored. A schema change needs no action, since the runner has dealt with it before.
     *
     * <p>A row with a value that does not fit goes to {@code rejects}, which may let it be left out. The state counts
     * such rows, so it is asked for once they are known.
     *
     * @throws CdcException with {@link ErrorCode#BAD_ROW}, naming key and column, if a value does not fit
     */
    void apply(Batch batch, Rejects rejects, Supplier<String> state);

    /** Leaves no row out. */
    default void apply(Batch batch, String state) {
        apply(batch, Rejects.none(), () -> state);
    }

    /** How long from now the next batch should gather changes, unless it fills up first. */
    default Duration rest() {
        return Duration.ZERO;
    }

    @Override
    void close();
}
