package io.cdcstream.change;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a target applies in one transaction.
 *
 * <p>Entries are applied in order: a table has at most one of snapshot rows, and then at most one of logged changes.
 * Any other entry starts a batch, so that a job which must
 * stop at one has everything before it committed. A batch ends between source transactions, unless one is larger than
 * a batch or holds such an entry. A batch with no entries only moves the position.
 *
 * @param checkpoint where to resume once the entries are applied
 * @param lastCommitTime of the newest source transaction that the batch covers, if it covers any
 */
public record Batch(
        List<Entry> entries,
        Checkpoint checkpoint,
        @Nullable Instant lastCommitTime) {}
