package io.cdcstream.change;

import io.cdcstream.data.Rows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes to one table under one schema, in source order. Nothing is merged: that is the target's business.
 *
 * <p>An old image always holds the key. Its other columns are absent unless {@link TableSchema#logsWholeOldRow()}. A
 * new image is whole, with one exception: a PostgreSQL update may leave a large value absent if its column is not used,
 * or if the row has since left that key at the source, in which case a later change says where it went.
 */
public final class TableChanges implements Entry {
    private static final int BYTES_PER_CHANGE = 32;

    private final TableSchema schema;
    private final Rows oldRows;
    private final Rows newRows;
    private final List<Change> changes = new ArrayList<>();
    private int oldCount;
    private int newCount;

    private record Change(
            Operation operation,
            int oldRow,
            int newRow,
            @Nullable Transaction transaction,
            long number,
            int sequence) {}

    private static final Change COPIED = new Change(Operation.READ, -1, -1, null, 0, 0);

    public TableChanges(TableSchema schema) {
        this(schema, schema.newRows());
    }

    private TableChanges(TableSchema schema, Rows newRows) {
        this.schema = schema;
        this.oldRows = new Rows(newRows.columns());
        this.newRows = newRows;
    }

    /** Rows of the snapshot, taken over without a copy. */
    public static TableChanges copied(TableSchema schema, Rows rows) {
        TableChanges copied = new TableChanges(schema, rows);
        copied.newCount = rows.size();
        return copied;
    }

    /** A copy under a schema that has more columns after these. They hold NULL. */
    public TableChanges widened(TableSchema wider) {
        TableChanges copy = new TableChanges(wider);
        widen(oldRows, oldCount, copy.oldRows);
        widen(newRows, newCount, copy.newRows);
        copy.changes.addAll(changes);
        copy.oldCount = oldCount;
        copy.newCount = newCount;
        return copy;
    }

    private static void widen(Rows from, int size, Rows into) {
        for (int column = 0; column < into.columns().size(); column++) {
            for (int row = 0; row < size; row++) {
                if (column < from.columns().size()) {
                    into.vector(column).appendFrom(from.vector(column), row);
                } else {
                    into.vector(column).appendNull();
                }
            }
        }
    }

    /**
     * Records a logged change whose images were just appended to {@link #oldRows} and {@link #newRows}.
     *
     * @param number its number in the transaction, from 1
     */
    public void add(Operation operation, Transaction transaction, long number, int sequence) {
        int oldRow = operation.hasOldImage() ? oldCount++ : -1;
        int newRow = operation.hasNewImage() ? newCount++ : -1;
        changes.add(new Change(operation, oldRow, newRow, transaction, number, sequence));
    }

    /** Forgets the logged changes from {@code size} on, and images that were appended since the last {@link #add}. */
    public void truncate(int size) {
        while (changes.size() > size) {
            Operation operation = changes.remove(changes.size() - 1).operation();
            oldCount -= operation.hasOldImage() ? 1 : 0;
            newCount -= operation.hasNewImage() ? 1 : 0;
        }
        oldRows.truncate(oldCount);
        newRows.truncate(newCount);
    }

    @Override
    public TableId table() {
        return schema.id();
    }

    public TableSchema schema() {
        return schema;
    }

    /** Whether these are rows of the snapshot, which have distinct keys, rather than logged changes. */
    public boolean isSnapshot() {
        return changes.isEmpty() && newCount > 0;
    }

    public int size() {
        return isSnapshot() ? newCount : changes.size();
    }

    public long byteSize() {
        return oldRows.byteSize() + newRows.byteSize() + (long) changes.size() * BYTES_PER_CHANGE;
    }

    public Rows oldRows() {
        return oldRows;
    }

    public Rows newRows() {
        return newRows;
    }

    public Operation operation(int change) {
        return at(change).operation();
    }

    /** The change's row in {@link #oldRows}, or -1. */
    public int oldRow(int change) {
        return at(change).oldRow();
    }

    /** The change's row in {@link #newRows}, or -1. */
    public int newRow(int change) {
        return isSnapshot() ? change : at(change).newRow();
    }

    public boolean changesKey(int change) {
        return operation(change) == Operation.UPDATE
                && !RowKey.of(oldRows, oldRow(change), schema.key())
                        .equals(RowKey.of(newRows, newRow(change), schema.key()));
    }

    /** Orders logged changes across the tables of a batch. */
    public int sequence(int change) {
        return at(change).sequence();
    }

    /** Null for a row of the snapshot. */
    public @Nullable Instant commitTime(int change) {
        Transaction transaction = at(change).transaction();
        return transaction == null ? null : transaction.commitTime();
    }

    public boolean endsTransaction(int change) {
        Transaction transaction = at(change).transaction();
        return transaction != null && transaction.endsAfter(at(change).number());
    }

    /** Where a reader starts to get what follows this change. Null for a row of the snapshot. */
    public @Nullable Position positionAfter(int change) {
        Transaction transaction = at(change).transaction();
        return transaction == null ? null : transaction.positionAfter(at(change).number());
    }

    /** Where a reader starts to get this change again. Null for a row of the snapshot. */
    public @Nullable Position positionBefore(int change) {
        Transaction transaction = at(change).transaction();
        return transaction == null ? null : transaction.positionAfter(at(change).number() - 1);
    }

    private Change at(int change) {
        return isSnapshot() ? COPIED : changes.get(change);
    }
}
