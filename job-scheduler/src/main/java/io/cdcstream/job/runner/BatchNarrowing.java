package io.cdcstream.job.runner;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.OffendingTransaction;
import io.cdcstream.job.state.PauseException;
import io.cdcstream.job.state.Warning;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the transaction for which a batch was refused, by reading that stretch again in ever smaller batches. So the
 * job pauses right before it, and moving past it loses nothing else. Only the reader can cut a batch, since only it
 * knows the checkpoint at the cut.
 */
final class BatchNarrowing {
    private static final int PARTS = 16;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final String job;
    private final BooleanSupplier stopping;
    private int batchTransactions = ReaderOptions.ANY_NUMBER;
    private @Nullable Position until;

    BatchNarrowing(String job, BooleanSupplier stopping) {
        this.job = job;
        this.stopping = stopping;
    }

    int batchTransactions() {
        return batchTransactions;
    }

    /** True once, when the stretch has gone in after all. The job should then read at full size again. */
    boolean ends(Source source, @Nullable Position reached) {
        if (until == null || reached == null) {
            return false;
        }
        LogPoint at = source.locate(reached);
        LogPoint end = source.locate(until);
        if (!at.reaches(end) || (end.reaches(at) && reached.consumed() < until.consumed())) {
            return false;
        }
        until = null;
        batchTransactions = ReaderOptions.ANY_NUMBER;
        return true;
    }

    /**
     * Returns if the job should read again with {@link #batchTransactions}, and else throws what pauses it.
     *
     * @param before how far the job had come
     * @param batch the one that was being written; null if the failure came from elsewhere
     */
    void judge(RuntimeException thrown, @Nullable Position before, @Nullable Batch batch, JobReader reader)
            throws InterruptedException {
        if (before == null || !isAboutAChange(thrown)) {
            throw thrown;
        }
        Optional<OffendingTransaction> offence;
        if (batch == null) {
            offence = reader.endOfFailure()
                    .map(end -> new OffendingTransaction(before, new Position(end.fields(), 0), 0, List.of()));
        } else if (Failure.of(thrown).truncation() != null
                && batch.entries().get(0) instanceof Entry.Truncate truncate) {
            offence = Optional.of(new OffendingTransaction(before, truncate.after(), 0, List.of()));
        } else if (batch.entries().stream().allMatch(BatchNarrowing::isSnapshot)) {
            throw thrown;
        } else if (narrows(batch, thrown instanceof PauseException)) {
            return;
        } else {
            offence = readToEnd(before, batch, reader);
        }
        throw offence.<RuntimeException>map(
                        found -> new PauseException(Failure.of(thrown).at(found, job)))
                .orElse(thrown);
    }

    private static boolean isAboutAChange(RuntimeException thrown) {
        return thrown instanceof PauseException
                || (thrown instanceof CdcException known
                        && (known.code() == ErrorCode.BAD_ROW || known.code() == ErrorCode.UNSUPPORTED_CHANGE));
    }

    private static boolean isSnapshot(Entry entry) {
        return entry instanceof TableChanges changes && changes.isSnapshot();
    }

    /** {@code atStart} if the first entry is known to be the trouble. */
    private boolean narrows(Batch batch, boolean atStart) {
        Position end = requireNonNull(batch.checkpoint().position());
        int transactions = end.consumed() > 0 ? 1 : 0;
        for (Entry entry : batch.entries()) {
            transactions += entry instanceof TableChanges changes && !changes.isSnapshot() ? endsIn(changes) : 1;
        }
        if (batchTransactions == 1 || (transactions == 1 && end.consumed() == 0)) {
            return false;
        }
        batchTransactions = atStart ? 1 : Math.max(1, Math.min(transactions, batchTransactions) / PARTS);
        until = end;
        return true;
    }

    private static int endsIn(TableChanges changes) {
        int ends = 0;
        for (int change = 0; change < changes.size(); change++) {
            ends += changes.endsTransaction(change) ? 1 : 0;
        }
        return ends;
    }

    /** A large transaction goes on in later batches. Empty if its end does not come in time. */
    private Optional<OffendingTransaction> readToEnd(Position before, Batch first, JobReader reader)
            throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Set<String> keys = new LinkedHashSet<>();
        long changes = 0;
        for (Batch batch = first; !stopping.getAsBoolean() && System.nanoTime() - deadline < 0; ) {
            if (batch != null) {
                changes += collect(batch, keys);
                Position after = requireNonNull(batch.checkpoint().position());
                if (after.consumed() == 0) {
                    return Optional.of(new OffendingTransaction(before, after, changes, List.copyOf(keys)));
                }
            }
            try {
                batch = reader.poll(POLL);
            } catch (CdcException unreadable) {
                break;
            }
        }
        return Optional.empty();
    }

    private static long collect(Batch batch, Set<String> keys) {
        long count = 0;
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                count += changes.size();
                List<Integer> key = changes.schema().key();
                for (int change = 0; change < changes.size() && keys.size() < Warning.MOST_KEYS; change++) {
                    if (changes.operation(change).hasOldImage()) {
                        keys.add(Warning.brief(RowKey.describe(changes.oldRows(), changes.oldRow(change), key)));
                    }
                    if (changes.operation(change).hasNewImage()) {
                        keys.add(Warning.brief(RowKey.describe(changes.newRows(), changes.newRow(change), key)));
                    }
                }
            }
        }
        return count;
    }
}
