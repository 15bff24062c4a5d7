package io.cdcstream.reader;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The state of one table's snapshot. Guarded by the {@link Merger}, apart from its planner, its status and, once a split is claimed, its log start. */
final class TableCopy implements AutoCloseable {
    private final TableId table;
    private final RangeLedger ranges;
    private final TouchedSet.Keys touched;
    private final SplitPlanner planner;
    private final AtomicLong splits = new AtomicLong();
    private long rows;
    private int epoch;
    private @Nullable LogPoint logStart;

    TableCopy(TableId table, Checkpoint.Copy from, TouchedSet.Keys touched, SplitPlanner planner) {
        this.table = table;
        this.ranges = new RangeLedger(from.finished());
        this.touched = touched;
        this.planner = planner;
        this.rows = from.rows();
    }

    TableId table() {
        return table;
    }

    RangeLedger ranges() {
        return ranges;
    }

    SplitPlanner planner() {
        return planner;
    }

    /** From where the log gives the table's changes. Null if the log is not read. */
    @Nullable
    LogPoint logStart() {
        return logStart;
    }

    void startLogAt(@Nullable LogPoint point) {
        logStart = point;
    }

    int epoch() {
        return epoch;
    }

    void nextEpoch() {
        epoch++;
    }

    /** Leaves the change's old and new key to the log from now on. */
    void touch(TableChanges changes, int change) {
        List<Integer> key = changes.schema().key();
        if (key.isEmpty()) {
            // Nothing tells its rows apart, so the copy gives them all, and some may repeat.
            return;
        }
        if (changes.operation(change).hasOldImage()) {
            touched.add(RowKey.of(changes.oldRows(), changes.oldRow(change), key));
        }
        if (changes.operation(change).hasNewImage()) {
            touched.add(RowKey.of(changes.newRows(), changes.newRow(change), key));
        }
    }

    IntPredicate untouched(TableSchema schema, Rows split) {
        return touched.size() == 0 ? row -> true : row -> !touched.contains(RowKey.of(split, row, schema.key()));
    }

    void finish(KeyRange range, int deliveredRows) {
        ranges.finish(range);
        rows += deliveredRows;
        splits.incrementAndGet();
    }

    Checkpoint.Copy progress() {
        return new Checkpoint.Copy(ranges.finished(), rows, touched.size());
    }

    CopyStatus status() {
        return new CopyStatus(table, planner.name(), planner.estimatedRows(), splits.get());
    }

    @Override
    public void close() {
        planner.close();
    }
}
