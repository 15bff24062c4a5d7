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

    /** Runs a Doris {@code CREATE TABLE IF NOT EXISTS} that names its database. */
    void createTable(String sql);

    /** Throws what {@link #createTable} would, as far as that can be known without making the table. */
    default void checkTable(String sql) {}

    /** Takes back a table that {@link #createTable} made for a job that did not come to be. */
    default void dropTable(TableName table) {}

    /**
     * Runs one Doris {@code ALTER TABLE} for the job, between its batches, and returns once the table can be written in
     * its new shape. If a crash cuts it short, {@link #settle} waits for its end, so that {@link #describe} then tells
     * whether it happened. No job takes the change for someone else's damage to the table.
     */
    void alterTable(long jobId, TableName table, String sql);

    /**
     * Throws unless the target can evaluate the plan, row by row and with the same answer each time. Changes nothing.
     *
     * @return how it would apply changes, a sentence each, for EXPLAIN
     */
    List<String> check(InsertPlan plan);

    /** Whether the plan's table has any row in the plan's {@link Shard}. */
    boolean holdsRows(InsertPlan plan);

    /** Ends, one way or the other, a commit that a failure or a crash cut short. Comes before each run of the job. */
    default void settle(long jobId) {}

    /** The state that the job's last committed batch was applied with, if there was one. */
    Optional<String> recover(long jobId);

    /**
     * A job has at most one sink open at a time. Opening one costs next to nothing for each plan, and the
     * tables are checked by its batches. A plan from before the job's own {@link #alterTable} may stay while it has no rows.
     *
     * @param plans one for each source table; several may write one target table
     */
    Sink open(long jobId, List<InsertPlan> plans);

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

    /** A job has at most one open at a time, and none during {@link #settle}. */
    Comparisons compare(long jobId);

    /** Removes all that the job's comparisons have left. None is open. */
    default void dropMarks(long jobId) {}

    /** Lets the job write the table that now has its target's name, whatever became of its earlier rows. No sink is open. */
    default void startOver(long jobId) {}

    /** The same for the rows of one source table, which are about to be copied again. It may be repeated. */
    default void startOver(long jobId, InsertPlan plan) {}

    /** Removes a dropped job's state, and leaves its rows. */
    void forget(long jobId);
}
