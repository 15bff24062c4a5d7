package io.cdcstream.job;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.reader.CopyStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A job's running totals. A stored format.
 *
 * @param planner what cut the table into splits; empty if nothing has
 * @param unrepresentable how many values became NULL, by column
 * @param notes the latest things that happened without harm
 * @param lastEventMillis 0 before the first logged change
 */
record Tally(
        long tasks,
        long scannedRows,
        long loadBytes,
        long copiedRows,
        long estimatedRows,
        String planner,
        Map<String, Long> unrepresentable,
        long truncations,
        long ignoredTruncations,
        List<String> notes,
        long lastEventMillis,
        long lastTaskMillis) {
    static final Tally ZERO = new Tally(0, 0, 0, 0, 0, "", Map.of(), 0, 0, List.of(), 0, 0);

    private static final int MOST_NOTES = 5;

    /** The totals once the batch is committed too. */
    Tally plus(Screened screened, List<Column> usedColumns, List<CopyStatus> copies) {
        long rows = 0;
        long bytes = 0;
        long copied = 0;
        Map<String, Long> nulled = new TreeMap<>(unrepresentable);
        for (Entry entry : screened.batch().entries()) {
            if (entry instanceof TableChanges changes) {
                rows += changes.size();
                bytes += changes.byteSize();
                copied += changes.isSnapshot() ? changes.size() : 0;
                usedColumns.forEach(column -> countUnrepresentable(changes, column.name(), nulled));
            }
        }
        Optional<CopyStatus> copy =
                copies.stream().filter(status -> !status.planner().isEmpty()).findFirst();
        List<String> allNotes =
                Stream.concat(notes.stream(), screened.notes().stream()).toList();
        Instant committed = screened.batch().lastCommitTime();
        return new Tally(
                tasks + 1,
                scannedRows + rows,
                loadBytes + bytes,
                copiedRows + copied,
                copy.map(CopyStatus::estimatedRows).orElse(estimatedRows),
                copy.map(status -> withPlanner(status.planner())).orElse(planner),
                nulled,
                truncations + screened.truncations(),
                ignoredTruncations + screened.ignoredTruncations(),
                List.copyOf(allNotes.subList(Math.max(0, allNotes.size() - MOST_NOTES), allNotes.size())),
                committed == null ? lastEventMillis : committed.toEpochMilli(),
                System.currentTimeMillis());
    }

    /** A copy that is resumed may go on with another planner. */
    private String withPlanner(String name) {
        return planner.isEmpty() ? name : planner.contains(name) ? planner : planner + ", then " + name;
    }

    private static void countUnrepresentable(TableChanges changes, String column, Map<String, Long> counts) {
        ColumnVector vector = changes.newRows().vector(changes.schema().indexOf(column));
        long count = 0;
        for (int row = 0; row < vector.size(); row++) {
            if (vector.state(row) == ColumnVector.State.UNREPRESENTABLE) {
                count++;
            }
        }
        if (count > 0) {
            counts.merge(column, count, Long::sum);
        }
    }

    /** The ways in which the target is known to differ. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        unrepresentable.forEach((column, count) -> warnings.add(
                "%d unrepresentable %s of column %s became NULL (zero dates, NaN or infinities). Correct them at the source."
                        .formatted(count, count == 1 ? "value" : "values", column)));
        if (ignoredTruncations > 0) {
            warnings.add(("TRUNCATE of the source table was ignored %s, so the target keeps rows that the source lost."
                            + " Create the job with \"on_truncate\" = \"apply\" to follow it.")
                    .formatted(ignoredTruncations == 1 ? "once" : ignoredTruncations + " times"));
        }
        return warnings;
    }
}
