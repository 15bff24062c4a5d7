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
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The row images that a batch leaves to be written, in source order. Nothing is copied until they are asked for as rows.
 *
 * <p>An appending target appends them all. A keyed target first removes the target keys of the old images, and then
 * upserts the new ones, of which the last wins where several have one target key.
 */
public final class BatchImages {
    private final InsertPlan plan;
    private final List<TableChanges> entries = new ArrayList<>();

    /** For each entry, the columns that the plan reads and some old image lacks; and the same for new images. */
    private final List<ColumnVector[]> oldGaps = new ArrayList<>();

    private final List<ColumnVector[]> newGaps = new ArrayList<>();
    private boolean truncates;

    /** Each holds an entry's index, a change's index and whether the image is the old one. Newest first. */
    private long[] images = {};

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
        result.images = new long
                [result.entries.stream().mapToInt(BatchImages::countImages).sum()];
        KeySet settled = new KeySet(result.entries.stream()
                .filter(changes -> !changes.isSnapshot())
                .mapToInt(BatchImages::countImages)
                .sum());
        for (int entry = result.entries.size() - 1; entry >= 0; entry--) {
            if (plan.target().model().keyed()) {
                result.reduce(entry, settled);
            } else {
                result.keepAll(entry);
            }
        }
        return result;
    }

    private static int countImages(TableChanges changes) {
        return changes.oldRows().size() + changes.newRows().size();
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
        KeySet seen = new KeySet(copied.size());
        KeySet.Keys keys = new KeySet.Keys(copied.newRows(), copied.schema().key());
        for (int row = 0, rows = copied.size(); row < rows; row++) {
            if (!seen.add(keys, row)) {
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
        return isWhole((isOld(image) ? oldGaps : newGaps).get(entryOf(image)), rowOf(image));
    }

    /** All images as rows of the plan's input, for reading only: they may share the batch's vectors. */
    public Rows rows() {
        return sharedRows().orElseGet(() -> {
            Rows rows = new Rows(plan.input().columns());
            append(0, size, Long.MAX_VALUE, rows);
            return rows;
        });
    }

    /** The same if that needs no copy, as for rows of the snapshot or inserts alone. */
    public Optional<Rows> sharedRows() {
        return entries.size() == 1
                        && size > 0
                        && size == entries.get(0).newRows().size()
                        && !isOld(0)
                        && runFrom(0, size) == size
                ? plan.input().share(entries.get(0))
                : Optional.empty();
    }

    /** Appends the images from {@code from} on as rows of the plan's input, up to about a limit. Gives how many. */
    public int append(int from, int to, long byteLimit, Rows into) {
        int image = from;
        while (image < to && into.byteSize() < byteLimit) {
            int entry = entryOf(image);
            TableChanges changes = entries.get(entry);
            ResultSchema.Writer writer = plan.input().writer(changes, into);
            long bytesPerImage = 1 + changes.byteSize() / countImages(changes);
            do {
                long room = Math.min(to - image, 1 + (byteLimit - into.byteSize()) / bytesPerImage);
                int count = runFrom(image, (int) room);
                writer.appendImages(changeOf(image), count, isOld(image));
                image += count;
            } while (image < to && entryOf(image) == entry && into.byteSize() < byteLimit);
        }
        return image - from;
    }

    /** How many images from this one on are all old or all new, and of changes in a row, so that they move as one piece. */
    private int runFrom(int image, int most) {
        long first = at(image);
        int count = 1;
        while (count < most && at(image + count) == first + 2L * count) {
            count++;
        }
        return count;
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
            oldGaps.clear();
            newGaps.clear();
        } else if (entry instanceof TableChanges changes) {
            entries.add(changes);
            oldGaps.add(gapsIn(changes.schema(), changes.oldRows()));
            newGaps.add(gapsIn(changes.schema(), changes.newRows()));
        }
    }

    private ColumnVector[] gapsIn(TableSchema schema, Rows rows) {
        return plan.input().sourceColumns().stream()
                .map(column -> rows.vector(schema.indexOf(column.name())))
                .filter(ColumnVector::hasAbsent)
                .toArray(ColumnVector[]::new);
    }

    private void keepAll(int entry) {
        TableChanges changes = entries.get(entry);
        for (int change = changes.size() - 1; change >= 0; change--) {
            if (changes.operation(change).hasNewImage()) {
                add(entry, change, false);
                if (!isWhole(newGaps.get(entry), changes.newRow(change))) {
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
    private void reduce(int entry, KeySet settled) {
        TableChanges changes = entries.get(entry);
        List<Integer> key = changes.schema().key();
        // Then the images of a source key all have one target key, and the last of them decides alone.
        boolean lastDecides = plan.filter() == null && plan.joins() == null && targetKeyFollows(changes.schema());
        boolean keepsEveryNewImage = key.isEmpty() || !(lastDecides || plan.appliesDeletes());
        KeySet.Keys oldKeys = new KeySet.Keys(changes.oldRows(), key);
        KeySet.Keys newKeys = new KeySet.Keys(changes.newRows(), key);
        ColumnVector[] gaps = newGaps.get(entry);
        ColumnVector[] keyInputs = targetKeyInputs()
                .map(changes.schema()::indexOf)
                .filter(column -> column >= 0)
                .map(changes.oldRows()::vector)
                .toArray(ColumnVector[]::new);

        if (changes.isSnapshot()) {
            // Its rows have distinct keys, so they are looked up but not remembered.
            for (int row = changes.size() - 1; row >= 0; row--) {
                if (isWhole(gaps, row) && (keepsEveryNewImage || !settled.contains(newKeys, row))) {
                    add(entry, row, false);
                }
            }
            return;
        }
        for (int change = changes.size() - 1; change >= 0; change--) {
            int oldRow = changes.oldRow(change);
            int newRow = changes.newRow(change);
            boolean whole = newRow >= 0 && isWhole(gaps, newRow);
            if (whole && (keepsEveryNewImage || settled.add(newKeys, newRow))) {
                add(entry, change, false);
            }
            // An update that cannot be upserted must not take the row away either, unless the row left its key.
            boolean removes = oldRow >= 0 && (newRow < 0 || whole || !oldKeys.same(oldRow, newKeys, newRow));
            if (plan.appliesDeletes() && removes && (settled.add(oldKeys, oldRow) || !lastDecides)) {
                add(entry, change, true);
                if (!isWhole(keyInputs, oldRow)) {
                    throw notLogged(
                            changes, changes.oldRows(), oldRow, "the old value of a column in the target's key");
                }
            }
        }
    }

    private boolean targetKeyFollows(TableSchema schema) {
        return targetKeyInputs().allMatch(column -> schema.key().contains(schema.indexOf(column)));
    }

    private Stream<String> targetKeyInputs() {
        return plan.mappings().stream()
                .filter(mapping -> plan.target().key().contains(mapping.column().name()))
                .flatMap(mapping -> mapping.inputColumns().stream());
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

    private static boolean isWhole(ColumnVector[] columns, int row) {
        for (ColumnVector column : columns) {
            if (column.state(row) == ColumnVector.State.ABSENT) {
                return false;
            }
        }
        return true;
    }

    private void add(int entry, int change, boolean old) {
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
