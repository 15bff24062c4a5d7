package io.cdcstream.job.state;

import io.cdcstream.change.Position;
import io.cdcstream.sql.Quoting;
import io.cdcstream.tvf.Offsets;
import java.util.List;

/**
 * The source transaction that a job has stopped at. All before it is in the target. A stored format.
 *
 * @param before lies within it if it is so large that a part was applied
 * @param changes how many row changes lie between the two; 0 if that is not known
 * @param keys those of the first of them
 */
public record OffendingTransaction(Position before, Position after, long changes, List<String> keys) {
    /** Uses single quotes alone, so that it can also be pasted from within the JSON of ErrorMsg. */
    String describe(String job, boolean maySkip) {
        String offsets = "The offset before that transaction is %s".formatted(Offsets.format(before));
        if (!maySkip) {
            return offsets + ", and the one after it is %s.".formatted(Offsets.format(after));
        }
        return offsets
                + ". To skip %s and let the target differ, run ALTER JOB %s PROPERTIES ('offset' = %s), then resume the job."
                        .formatted(
                                changes == 0 ? "it" : changes == 1 ? "its 1 change" : "its " + changes + " changes",
                                Quoting.name(job),
                                Quoting.string(Offsets.format(after)));
    }
}
