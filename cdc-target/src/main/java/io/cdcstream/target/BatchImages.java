package io.cdcstream.target;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.Operation;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The row images that a batch leaves to be written, in source order. Nothing is copied until {@link #append}.
 *
 * <p>An appending target appends them all. A keyed target first removes the target keys of the old images, and then
 * upserts the new ones, of which the last wins where several have one target key.
 */
public final class BatchImages {
    private final InsertPlan plan;
    private final List<TableChanges> entries = new ArrayList<>();
    private final List<int[]> usedColumns = new ArrayList<>();
    private boolean truncates;

    /** Each holds an entry's index, a change's index and whether the image is the old one. Newest first. */
    private long[] images = new long[16];

    private int size;

    private BatchImages(InsertPlan plan) {
        this.plan = plan;
    }

    public static BatchImages of(Batch batch, InsertPlan plan) {
        return of(batch.entries(), plan);
    }

    static BatchImages of(List<Entry> entries, InsertPlan plan) {
        BatchImages result = new BatchImages(plan);
        entries.stream().filter(entry -> entry.table().equals(plan.source())).forEach(result::take);
        Set<RowKey> settled = new HashSet<>();
        for (int entry = result.entries.size() - 1; entry >= 0; entry--) {
            if (plan.target().model().keyed()) {
                result.reduce(entry, settled);
            } else {
                result.keepAll(entry);
            }
        }
        return result;
    }

    public InsertPlan plan() {
        return plan;
    }

    /** Whether the source table's rows are to be removed before the images are written. */
    public boolean truncates() {
        return truncates;
    }

    public int size() {
        return size;
    }

    /** Whether it is sure that no two new images have one target key, unless a part of it is NULL. */
    public boolean givesEachKeyOnce() {
        return entries.stream().skip(1).noneMatch(TableChanges::isSnapshot)
                && entries.stream()
                        .map(TableChanges::schema)
                        .allMatch(schema -> plan.filter() == null
                                && plan.joins() == null
                                && !schema.key().isEmpty()
                                && targetKeyFollows(schema)
                                && schema.keyColumns().stream().allMatch(this::isInTargetKey))
                && entries.stream().filter(TableChanges::isSnapshot).allMatch(BatchImages::hasDistinctKeys);
    }

    /** Two keys of the source can arrive alike, as timestamps in a repeated hour do. */
    private static boolean hasDistinctKeys(TableChanges copied) {
        Set<RowKey> keys = new HashSet<>();
        for (int change = 0; change < copied.size(); change++) {
            if (!keys.add(RowKey.of(
                    copied.newRows(), copied.newRow(change), copied.schema().key()))) {
                return false;
            }
        }
        return true;
    }

    private boolean isInTargetKey(SourceColumn column) {
        return plan.mappings().stream()
                .anyMatch(mapping -> mapping.plain()
                        && mapping.inputColumns().contains(column.name())
                        && plan.target().key().contains(mapping.column().name())
                        && mapping.column().type().kind() == column.type().kind());
    }

    public boolean isOld(int image) {
        return (at(image) & 1) != 0;
    }

    /** Whether the source logged every column that the plan reads. */
    public boolean isWhole(int image) {
        return isWhole(entryOf(image), rowsOf(image), rowOf(image));
    }

    /** Appends the images from {@code from} on as rows of the plan's input, up to a limit. Gives how many. */
    public int append(int from, int to, long byteLimit, Rows into) {
        int image = from;
        while (image < to && into.byteSize() < byteLimit) {
            int entry = entryOf(image);
            ResultSchema.Writer writer = plan.input().writer(entries.get(entry), into);
            do {
                if (isOld(image)) {
                    writer.appendOldImage(changeOf(image));
                } else {
                    writer.appendNewImage(changeOf(image));
                }
                image++;
            } while (image < to && entryOf(image) == entry && into.byteSize() < byteLimit);
        }
        return image - from;
    }

    /** The image's source key and table, for a message. */
    public String describe(int image) {
        return "row %s of %s".formatted(describeKey(image), plan.source());
    }

    /** Counts the image as left out, or throws its fault if there is no room for that. */
    public void reject(int image, Rejects rejects, Supplier<CdcException> fault) {
        rejects.drop(plan.source(), () -> describeKey(image), fault);
    }

    /** The image's source key, for a message. */
    public String describeKey(int image) {
        TableSchema schema = entries.get(entryOf(image)).schema();
        return RowKey.describe(
                rowsOf(image),
                rowOf(image),
                schema.splitColumns().stream().map(schema.columns()::indexOf).toList());
    }

    /** Whether any of these input columns is in this state in the image. */
    public boolean has(int image, List<String> columns, ColumnVector.State state) {
        TableSchema schema = entries.get(entryOf(image)).schema();
        return columns.stream()
                .mapToInt(schema::indexOf)
                .anyMatch(column -> column >= 0 && rowsOf(image).vector(column).state(rowOf(image)) == state);
    }

    private void take(Entry entry) {
        if (entry instanceof Entry.Truncate) {
            truncates = true;
            entries.clear();
            usedColumns.clear();
        } else if (entry instanceof TableChanges changes) {
            entries.add(changes);
            usedColumns.add(plan.input().sourceColumns().stream()
                    .mapToInt(column -> changes.schema().indexOf(column.name()))
                    .toArray());
        }
    }

    private void keepAll(int entry) {
        TableChanges changes = entries.get(entry);
        for (int change = changes.size() - 1; change >= 0; change--) {
            if (changes.operation(change).hasNewImage()) {
                add(entry, change, false);
                if (!isWhole(entry, changes.newRows(), changes.newRow(change))) {
                    throw notLogged(changes, changes.newRows(), changes.newRow(change), "a large value");
                }
            }
            if (changes.operation(change) == Operation.DELETE || changes.changesKey(change)) {
                add(entry, change, true);
            }
        }
    }

    /**
     * Walks the changes from the newest back.
     *
     * @param settled the source keys whose fate a later change has decided
     */
    private void reduce(int entry, Set<RowKey> settled) {
        TableChanges changes = entries.get(entry);
        List<Integer> key = changes.schema().key();
        // Then the images of a source key all have one target key, and the last of them decides alone.
        boolean lastDecides = plan.filter() == null && plan.joins() == null && targetKeyFollows(changes.schema());
        boolean keepsEveryNewImage = key.isEmpty() || !(lastDecides || plan.appliesDeletes());

        for (int change = changes.size() - 1; change >= 0; change--) {
            Operation operation = changes.operation(change);
            boolean whole = operation.hasNewImage() && isWhole(entry, changes.newRows(), changes.newRow(change));
            if (whole && (keepsEveryNewImage || isLastOfItsKey(changes, change, settled))) {
                add(entry, change, false);
            }
            // An update that cannot be upserted must not take the row away either, unless the row left its key.
            boolean removes = operation == Operation.DELETE
                    || (operation == Operation.UPDATE && (whole || changes.changesKey(change)));
            if (plan.appliesDeletes() && removes) {
                boolean last = settled.add(RowKey.of(changes.oldRows(), changes.oldRow(change), key));
                if (last || !lastDecides) {
                    add(entry, change, true);
                    requireTargetKey(entry, change);
                }
            }
        }
    }

    /** Rows of the snapshot have distinct keys, so they are looked up but not remembered. */
    private static boolean isLastOfItsKey(TableChanges changes, int change, Set<RowKey> settled) {
        if (changes.isSnapshot() && settled.isEmpty()) {
            return true;
        }
        RowKey key = RowKey.of(
                changes.newRows(), changes.newRow(change), changes.schema().key());
        return changes.isSnapshot() ? !settled.contains(key) : settled.add(key);
    }

    private boolean targetKeyFollows(TableSchema schema) {
        return targetKeyInputs().allMatch(column -> schema.key().contains(schema.indexOf(column)));
    }

    private Stream<String> targetKeyInputs() {
        return plan.mappings().stream()
                .filter(mapping -> plan.target().key().contains(mapping.column().name()))
                .flatMap(mapping -> mapping.inputColumns().stream());
    }

    private void requireTargetKey(int entry, int change) {
        TableChanges changes = entries.get(entry);
        Rows rows = changes.oldRows();
        int row = changes.oldRow(change);
        if (!isWhole(entry, rows, row)
                && targetKeyInputs()
                        .mapToInt(changes.schema()::indexOf)
                        .anyMatch(column -> column >= 0 && isAbsent(rows, column, row))) {
            throw notLogged(changes, rows, row, "the old value of a column in the target's key");
        }
    }

    private CdcException notLogged(TableChanges changes, Rows rows, int row, String what) {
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

    private boolean isWhole(int entry, Rows rows, int row) {
        for (int column : usedColumns.get(entry)) {
            if (isAbsent(rows, column, row)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAbsent(Rows rows, int column, int row) {
        return rows.vector(column).state(row) == ColumnVector.State.ABSENT;
    }

    private void add(int entry, int change, boolean old) {
        if (size == images.length) {
            images = Arrays.copyOf(images, size * 2);
        }
        images[size++] = (long) entry << 32 | (long) change << 1 | (old ? 1 : 0);
    }

    private long at(int image) {
        return images[size - 1 - image];
    }

    private int entryOf(int image) {
        return (int) (at(image) >>> 32);
    }

    private int changeOf(int image) {
        return (int) at(image) >>> 1;
    }

    private Rows rowsOf(int image) {
        TableChanges changes = entries.get(entryOf(image));
        return isOld(image) ? changes.oldRows() : changes.newRows();
    }

    private int rowOf(int image) {
        TableChanges changes = entries.get(entryOf(image));
        return isOld(image) ? changes.oldRow(changeOf(image)) : changes.newRow(changeOf(image));
    }
}
