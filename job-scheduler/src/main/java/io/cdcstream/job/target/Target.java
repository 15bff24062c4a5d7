package io.cdcstream.job.target;

import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import java.util.Optional;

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

    /** The state that the job's last committed batch was applied with, if there was one. */
    Optional<String> recover(long jobId);

    /** A job has at most one sink open at a time. */
    Sink open(long jobId, InsertPlan plan);

    /** Removes a dropped job's state, and leaves its rows. */
    void forget(long jobId);
}
