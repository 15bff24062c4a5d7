package io.cdcstream.job.state;

import static java.util.stream.Collectors.toMap;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.reader.CopyStatus;
import java.util.List;
import java.util.Map;

/**
 * How far the copies have come that are under way, counted from when there last was none. A stored format.
 *
 * @param estimatedRows the guess at their total; 0 until there is one
 * @param planner what cut the job's tables into splits; empty if nothing has
 */
public record CopyProgress(long rows, long estimatedRows, String planner) {
    static final CopyProgress NONE = new CopyProgress(0, 0, "");

    CopyProgress plus(long copied, Checkpoint reached, List<CopyStatus> copies) {
        String planners = planner;
        for (CopyStatus copy : copies) {
            // A copy that is resumed may go on with another planner, as may that of another table.
            if (!planners.contains(copy.planner())) {
                planners = planners.isEmpty() ? copy.planner() : planners + ", then " + copy.planner();
            }
        }
        return reached.copying()
                ? new CopyProgress(rows + copied, estimate(rows + copied, reached, copies), planners)
                : new CopyProgress(0, 0, planners);
    }

    /** The rows of the finished tables are known, and those of the others are the source's guess. */
    private long estimate(long done, Checkpoint reached, List<CopyStatus> copies) {
        Map<TableId, Long> guesses = copies.stream().collect(toMap(CopyStatus::table, CopyStatus::estimatedRows));
        long guessed = 0;
        long finished = done;
        for (Checkpoint.Table table : reached.tables()) {
            if (table.copy() != null) {
                guessed += guesses.getOrDefault(table.id(), 0L);
                finished -= table.copy().rows();
            }
        }
        return guessed == 0 ? estimatedRows : guessed + Math.max(0, finished);
    }
}
