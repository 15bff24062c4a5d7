package io.cdcstream.job.state;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.reader.CopyStatus;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * A job's running totals. A stored format.
 *
 * @param warnings those that batches raised
 * @param notes the latest things that happened without harm
 * @param lastEventMillis 0 before the first logged change
 * @param currentMillis when the target was last known to hold all that the source had committed
 */
public record Tally(
        long tasks,
        long scannedRows,
        long filteredRows,
        long loadBytes,
        long copiedRows,
        CopyProgress copying,
        long truncations,
        List<Warning> warnings,
        List<String> notes,
        long lastEventMillis,
        long lastTaskMillis,
        long currentMillis,
        FilterWindow window) {
    static final Tally ZERO =
            new Tally(0, 0, 0, 0, 0, CopyProgress.NONE, 0, List.of(), List.of(), 0, 0, 0, FilterWindow.EMPTY);
    private static final int MOST_NOTES = 5;

    /** With these too, and without the warnings that were cleared. */
    public Tally telling(List<String> newNotes, List<Warning> raised, List<Warning> cleared) {
        List<Warning> standing =
                warnings.stream().filter(warning -> !cleared.contains(warning)).toList();
        List<String> allNotes = Stream.concat(notes.stream(), newNotes.stream()).toList();
        return new Tally(
                tasks,
                scannedRows,
                filteredRows,
                loadBytes,
                copiedRows,
                copying,
                truncations,
                Warning.bounded(Warning.addAll(raised, standing)),
                List.copyOf(allNotes.subList(Math.max(0, allNotes.size() - MOST_NOTES), allNotes.size())),
                lastEventMillis,
                lastTaskMillis,
                currentMillis,
                window);
    }

    /** The totals once the batch is committed too. */
    public Tally plus(Batch batch, int newTruncations, List<CopyStatus> copies, long current) {
        long rows = 0;
        long bytes = 0;
        long copied = 0;
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                rows += changes.size();
                bytes += changes.byteSize();
                // Rows that a repair writes belong to no copy.
                copied += changes.isSnapshot() && !copies.isEmpty() ? changes.size() : 0;
            }
        }
        Instant committed = batch.lastCommitTime();
        return new Tally(
                tasks + 1,
                scannedRows + rows,
                filteredRows,
                loadBytes + bytes,
                copiedRows + copied,
                copying.plus(copied, batch.checkpoint(), copies),
                truncations + newTruncations,
                warnings,
                notes,
                committed == null ? lastEventMillis : committed.toEpochMilli(),
                System.currentTimeMillis(),
                Math.max(currentMillis, current),
                window);
    }

    /** With the rows that the last batch went without. {@code recent} includes that batch. */
    public Tally filtering(Rejects rejects, FilterWindow recent) {
        List<Warning> raised = rejects.dropped().stream()
                .map(rows -> Warning.raise(
                        Warning.Kind.FILTERED_ROWS,
                        rows.table().toString(),
                        rows.firstFault(),
                        rows.count(),
                        rows.keys()))
                .toList();
        return new Tally(
                tasks,
                scannedRows,
                filteredRows + rejects.count(),
                loadBytes,
                copiedRows,
                copying,
                truncations,
                Warning.bounded(Warning.addAll(raised, warnings)),
                notes,
                lastEventMillis,
                lastTaskMillis,
                currentMillis,
                recent.plus(0, rejects.count()));
    }
}
