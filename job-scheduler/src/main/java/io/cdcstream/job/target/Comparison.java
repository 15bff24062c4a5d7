package io.cdcstream.job.target;

import io.cdcstream.change.Batch;
import java.util.BitSet;
import java.util.List;

/**
 * Compares a keyed target table with the rows that a job's SELECT gives, and <em>marks</em> their target keys in a
 * scratch table. Once every source row is marked, the target's unmarked rows are those that it should not have.
 *
 * <p>Marks are durable when a call returns, and marking a key
 * twice does no harm. If the marks are gone, or the table's key has changed, a call fails rather than go on without them.
 */
public interface Comparison {
    /**
     * What is compared.
     *
     * @param run tells these marks from those of the job's other comparisons
     * @param rows a condition in Doris SQL on the table's key columns
     * @param columns those whose values count, apart from the key
     */
    record Extent(long run, String rows, List<String> columns) {}

    /** The copied rows in the extent that the target lacks, and those that it holds with other values, by index. */
    record Verdicts(BitSet missing, BitSet different) {}

    /**
     * The target's rows in the extent.
     *
     * @param unmarkedKeys the first few, for a message
     */
    record Census(long marked, long unmarked, List<String> unmarkedKeys) {}

    /** Throws if the target would refuse to make or to drop the scratch table, which it may leave behind. */
    default void check() {}

    /** Starts with no marks. */
    void begin();

    /** Whether the marks since this run's {@link #begin} are still there, as they should be after a restart. */
    boolean hasMarks();

    /** Marks the batch's new images that pass the filter. */
    void mark(Batch batch);

    /** Compares and marks the rows of a batch that has one entry, of copied rows. A value that does not fit differs. */
    Verdicts compare(Batch copied);

    /** Those of the extent's columns that are left out, since values of their type cannot be compared. */
    default List<String> incomparable() {
        return List.of();
    }

    Census census(int mostKeys);

    /** Deletes the unmarked rows in the extent. After a failure, {@link Target#settle} ends any doubt about it. */
    void removeUnmarked();
}
