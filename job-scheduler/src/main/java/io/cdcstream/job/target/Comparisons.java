package io.cdcstream.job.target;

import io.cdcstream.tvf.InsertPlan;
import java.util.Collection;

/** One job's connection for comparing tables. One thread uses it, between the batches of the job's sink. */
public interface Comparisons extends AutoCloseable {
    /** Costs next to nothing, and needs no closing. */
    Comparison of(InsertPlan plan, Comparison.Extent extent);

    /** Drops the job's scratch tables, but for those of these {@linkplain Comparison.Extent#run runs}. */
    void keepOnly(Collection<Long> runs);

    /** Makes the call under way and all later ones fail, from any thread. */
    void cancel();

    /** Keeps the marks, until {@link Target#dropMarks}. */
    @Override
    void close();
}
