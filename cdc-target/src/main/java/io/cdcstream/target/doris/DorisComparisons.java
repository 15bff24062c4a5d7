package io.cdcstream.target.doris;

import io.cdcstream.job.target.Comparison;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.target.Marks;
import io.cdcstream.tvf.InsertPlan;
import java.util.Collection;

/**
 * They keep a journal apart from the sink's, which lists their scratch tables and settles their INSERTs: a mark that is
 * not yet visible, or a removal that arrives late, would cost a live row.
 */
record DorisComparisons(long jobId, Journal journal) implements Comparisons {
    @Override
    public Comparison of(InsertPlan plan, Comparison.Extent extent) {
        return new DorisComparison(jobId, plan, extent, journal);
    }

    @Override
    public void keepOnly(Collection<Long> runs) {
        journal.scratch().tables().stream()
                .filter(table -> !Marks.isOf(table.name(), jobId, runs))
                .forEach(journal.scratch()::drop);
    }

    @Override
    public void cancel() {
        journal.interrupt();
    }

    @Override
    public void close() {
        journal.close();
    }
}
