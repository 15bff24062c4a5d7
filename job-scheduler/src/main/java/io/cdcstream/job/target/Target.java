package io.cdcstream.job.target;

import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Where jobs write. Methods may be called from several threads at once, and fail with {@link CdcException}. */
public interface Target {
    boolean hasDatabase(String database);

    TargetTable describe(TableName table);

    /**
     * Throws unless the target can evaluate the plan, row by row and with the same answer each time. Changes nothing.
     *
     * @return how it would apply changes, a sentence each, for EXPLAIN
     */
    List<String> check(InsertPlan plan);

    /** Ends, one way or the other, a commit that a failure or a crash cut short. Comes before each run of the job. */
    default void settle(long jobId) {}

    /** The state that the job's last committed batch was applied with, if there was one. */
    Optional<String> recover(long jobId);

    /** A job has at most one sink open at a time. */
    Sink open(long jobId, InsertPlan plan);

    /** Makes what the job's sink or {@link #settle} is waiting for fail, from any thread. */
    default void interrupt(long jobId) {}

    /** The properties of RESUME JOB by which a user answers what this target pauses a job to ask. */
    default Set<String> decisions() {
        return Set.of();
    }

    /** Takes one of the {@link #decisions} for a paused job. Throws unless the job was paused for it. */
    default void decide(long jobId, String property, String answer) {
        throw new IllegalArgumentException(property);
    }

    /** The ways in which the target may differ because of such answers. Does not wait. */
    default List<String> warnings(long jobId) {
        return List.of();
    }

    /** Whether one of the {@link #warnings} is about changes still to come, so that no comparison can end it. */
    default boolean isLasting(String warning) {
        return false;
    }

    /** A job has at most one comparison open at a time. */
    Comparison compare(long jobId, InsertPlan plan, Comparison.Extent extent);

    /** Removes all that the job's comparisons have left. None is open. */
    default void dropMarks(long jobId) {}

    /** Lets the job write the table that now has its target's name, whatever became of its earlier rows. No sink is open. */
    default void startOver(long jobId) {}

    /** Removes a dropped job's state, and leaves its rows. */
    void forget(long jobId);
}
