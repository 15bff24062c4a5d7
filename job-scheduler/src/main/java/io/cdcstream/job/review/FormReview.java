package io.cdcstream.job.review;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import io.cdcstream.job.state.SchemaBridge;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.BoundInsert;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of an {@link AlterReview} that depends on the job's form. It changes nothing. */
sealed interface FormReview permits InsertReview, TablesReview {
    /**
     * What the job's start will hold.
     *
     * @param risks the ways in which the target may come to differ
     * @param changed whether the job has to begin again from its checkpoint
     * @param effects what the statement itself does that may make the target differ
     */
    record Outcome(
            BoundInsert.@Nullable Pins pins,
            @Nullable SchemaBridge bridge,
            List<Problem> risks,
            boolean changed,
            List<String> effects) {}

    /** The tables that the job goes on reading. */
    List<TableId> staying();

    /** The table that a warning about the statement concerns; empty for all. */
    String subject();

    /** For a job that goes on from this checkpoint. Throws if the report then holds any problem. */
    Outcome check(Checkpoint from, Report report);
}
