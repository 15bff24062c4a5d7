package io.cdcstream.target;

import io.cdcstream.change.Operation;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.tvf.InsertPlan;
import java.util.List;
import java.util.stream.Stream;

/** Decides which images of one entry of a batch are written under a plan. */
final class Reduction {
    private final InsertPlan plan;
    private final TableChanges changes;
    private final KeySet.Keys oldKeys;
    private final KeySet.Keys newKeys;

    /** The columns that the plan reads, and that some old image lacks. */
    private final ColumnVector[] oldGaps;

    private final ColumnVector[] newGaps;

    /** Those of {@link #oldGaps} that the target's key is made from. */
    private final ColumnVector[] keyGaps;

    /** Whether the images of a source key all have one target key, so that the last of them decides alone. */
    private final boolean lastDecides;

    private final boolean keepsEveryNewImage;

    /** Takes the images that are to be written, newest first. */
    interface Kept {
        void add(int change, boolean old);
    }

    Reduction(InsertPlan plan, TableChanges changes) {
        TableSchema schema = changes.schema();
        List<Integer> read = plan.input().sourceColumns().stream()
                .map(column -> schema.indexOf(column.name()))
                .toList();
        List<Integer> keyInputs = targetKey(plan)
                .flatMap(mapping -> mapping.inputColumns().stream())
                .map(schema::indexOf)
                .toList();
        this.plan = plan;
        this.changes = changes;
        this.oldKeys = new KeySet.Keys(changes.oldRows(), schema.key());
        this.newKeys = new KeySet.Keys(changes.newRows(), schema.key());
        this.oldGaps = gaps(changes.oldRows(), read);
        this.newGaps = gaps(changes.newRows(), read);
        this.keyGaps = gaps(changes.oldRows(), keyInputs);
        this.lastDecides =
                plan.filter() == null && plan.joins() == null && schema.key().containsAll(keyInputs);
        this.keepsEveryNewImage = schema.key().isEmpty() || !(lastDecides || plan.appliesDeletes());
    }

    TableChanges changes() {
        return changes;
    }

    /** Old and new, before any is left out. */
    int countImages() {
        return changes.oldRows().size() + changes.newRows().size();
    }

    /** Whether the source logged every column that the plan reads. */
    boolean isWhole(boolean old, int row) {
        return isKnown(old ? oldGaps : newGaps, row);
    }

    /** Whether each source key has a target key of its own, and is left with one image at most. */
    boolean givesEachKeyOnce() {
        return lastDecides
                && !changes.schema().key().isEmpty()
                && changes.schema().keyColumns().stream().allMatch(this::isInTargetKey)
                && (!changes.isSnapshot() || hasDistinctKeys());
    }

    /**
     * Walks the changes from the newest back.
     *
     * @param settled the source keys whose fate a later change has decided
     */
    void choose(KeySet settled, Kept kept) {
        boolean keyed = plan.target().model().keyed();
        boolean copied = changes.isSnapshot();
        for (int change = changes.size() - 1; change >= 0; change--) {
            if (!keyed) {
                keepAll(change, kept);
            } else if (copied) {
                reduceCopied(change, settled, kept);
            } else {
                reduceLogged(change, settled, kept);
            }
        }
    }

    private void keepAll(int change, Kept kept) {
        if (changes.operation(change).hasNewImage()) {
            if (!isKnown(newGaps, changes.newRow(change))) {
                throw notLogged(changes.newRows(), changes.newRow(change), "a large value");
            }
            kept.add(change, false);
        }
        if (changes.operation(change) == Operation.DELETE || changes.changesKey(change)) {
            kept.add(change, true);
        }
    }

    /** Rows of the snapshot have distinct keys, so they are looked up but not remembered. */
    private void reduceCopied(int row, KeySet settled, Kept kept) {
        if (isKnown(newGaps, row) && (keepsEveryNewImage || !settled.contains(newKeys, row))) {
            kept.add(row, false);
        }
    }

    private void reduceLogged(int change, KeySet settled, Kept kept) {
        int oldRow = changes.oldRow(change);
        int newRow = changes.newRow(change);
        boolean whole = newRow >= 0 && isKnown(newGaps, newRow);
        if (whole && (keepsEveryNewImage || settled.add(newKeys, newRow))) {
            kept.add(change, false);
        }
        // An update that cannot be upserted must not take the row away either, unless the row left its key.
        boolean removes = oldRow >= 0 && (newRow < 0 || whole || !oldKeys.same(oldRow, newKeys, newRow));
        if (plan.appliesDeletes() && removes && (settled.add(oldKeys, oldRow) || !lastDecides)) {
            if (!isKnown(keyGaps, oldRow)) {
                throw notLogged(changes.oldRows(), oldRow, "the old value of a column in the target's key");
            }
            kept.add(change, true);
        }
    }

    /** Two keys of the source can arrive alike, as timestamps in a repeated hour do. */
    private boolean hasDistinctKeys() {
        int rows = changes.size();
        KeySet seen = new KeySet(rows);
        for (int row = 0; row < rows; row++) {
            if (!seen.add(newKeys, row)) {
                return false;
            }
        }
        return true;
    }

    private boolean isInTargetKey(SourceColumn column) {
        return targetKey(plan)
                .anyMatch(mapping -> mapping.plain()
                        && mapping.inputColumns().contains(column.name())
                        && mapping.column().type().kind() == column.type().kind());
    }

    private static Stream<InsertPlan.Mapping> targetKey(InsertPlan plan) {
        return plan.mappings().stream()
                .filter(mapping -> plan.target().key().contains(mapping.column().name()));
    }

    private static ColumnVector[] gaps(Rows rows, List<Integer> columns) {
        return columns.stream()
                .filter(column -> column >= 0)
                .map(rows::vector)
                .filter(ColumnVector::hasAbsent)
                .toArray(ColumnVector[]::new);
    }

    private static boolean isKnown(ColumnVector[] columns, int row) {
        for (ColumnVector column : columns) {
            if (column.state(row) == ColumnVector.State.ABSENT) {
                return false;
            }
        }
        return true;
    }

    private CdcException notLogged(Rows rows, int row, String what) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "The source did not log %s for row %s of %s, and %s needs it."
                        .formatted(
                                what,
                                RowKey.describe(rows, row, changes.schema().key()),
                                plan.source(),
                                plan.target().name()),
                "Run %s on the source, then RESYNC JOB here."
                        .formatted(changes.schema().wholeRowsCommand()));
    }
}
