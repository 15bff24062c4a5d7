package io.cdcstream.job;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.reader.CopyStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A job's running totals. A stored format.
 *
 * @param planner what cut the table into splits; empty if nothing has
 * @param warnings those that batches raised
 * @param notes the latest things that happened without harm
 * @param lastEventMillis 0 before the first logged change
 * @param currentMillis when the target was last known to hold all that the source had committed
 */
record Tally(
        long tasks,
        long scannedRows,
        long filteredRows,
        long loadBytes,
        long copiedRows,
        long estimatedRows,
        String planner,
        long truncations,
        List<Warning> warnings,
        List<String> notes,
        long lastEventMillis,
        long lastTaskMillis,
        long currentMillis,
        FilterWindow window) {
    static final Tally ZERO = new Tally(0, 0, 0, 0, 0, 0, "", 0, List.of(), List.of(), 0, 0, 0, FilterWindow.EMPTY);

    private static final int MOST_NOTES = 5;

    /** The totals once the batch is committed too, and without the warnings that were cleared. */
    Tally plus(Screen.Passed screened, List<CopyStatus> copies, List<Warning> cleared, long current) {
        long rows = 0;
        long bytes = 0;
        long copied = 0;
        for (Entry entry : screened.batch().entries()) {
            if (entry instanceof TableChanges changes) {
                rows += changes.size();
                bytes += changes.byteSize();
                // Rows that a repair writes belong to no copy.
                copied += changes.isSnapshot() && !copies.isEmpty() ? changes.size() : 0;
            }
        }
        List<Warning> raised = Warning.addAll(
                screened.warnings(),
                warnings.stream().filter(warning -> !cleared.contains(warning)).toList());
        Optional<CopyStatus> copy =
                copies.stream().filter(status -> !status.planner().isEmpty()).findFirst();
        List<String> allNotes =
                Stream.concat(notes.stream(), screened.notes().stream()).toList();
        Instant committed = screened.batch().lastCommitTime();
        return new Tally(
                tasks + 1,
                scannedRows + rows,
                filteredRows,
                loadBytes + bytes,
                copiedRows + copied,
                copy.map(CopyStatus::estimatedRows).filter(guess -> guess > 0).orElse(estimatedRows),
                copy.map(status -> withPlanner(status.planner())).orElse(planner),
                truncations + screened.truncations(),
                raised,
                List.copyOf(allNotes.subList(Math.max(0, allNotes.size() - MOST_NOTES), allNotes.size())),
                committed == null ? lastEventMillis : committed.toEpochMilli(),
                System.currentTimeMillis(),
                Math.max(currentMillis, current),
                window);
    }

    /** With the rows that the last batch went without. {@code recent} includes that batch. */
    Tally filtering(Rejects rejects, TableId table, FilterWindow recent) {
        List<Warning> raised = rejects.count() == 0
                ? List.of()
                : List.of(Warning.raise(
                        Warning.Kind.FILTERED_ROWS,
                        table.toString(),
                        rejects.firstFault(),
                        rejects.count(),
                        rejects.keys()));
        return new Tally(
                tasks,
                scannedRows,
                filteredRows + rejects.count(),
                loadBytes,
                copiedRows,
                estimatedRows,
                planner,
                truncations,
                Warning.addAll(raised, warnings),
                notes,
                lastEventMillis,
                lastTaskMillis,
                currentMillis,
                recent.plus(0, rejects.count()));
    }

    /** A copy that is resumed may go on with another planner. */
    private String withPlanner(String name) {
        return planner.isEmpty() ? name : planner.contains(name) ? planner : planner + ", then " + name;
    }
}
