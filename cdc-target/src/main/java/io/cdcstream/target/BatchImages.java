package io.cdcstream.target;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The row images that a batch leaves to be written, in source order. Nothing is copied until they are asked for as rows.
 *
 * <p>An appending target appends them all. A keyed target first removes the target keys of the old images, and then
 * upserts the new ones, of which the last wins where several have one target key.
 */
public final class BatchImages {
    private final InsertPlan plan;
    private final List<Reduction> entries = new ArrayList<>();
    private boolean truncates;

    /** Each holds an entry's index, a change's index and whether the image is the old one. Newest first. */
    private final long[] images;

    private int size;

    BatchImages(List<Entry> batch, InsertPlan plan) {
        this.plan = plan;
        batch.stream().filter(entry -> entry.table().equals(plan.source())).forEach(this::take);
        this.images = new long[entries.stream().mapToInt(Reduction::countImages).sum()];
        KeySet settled = new KeySet(entries.stream()
                .filter(entry ->
                        plan.target().model().keyed() && !entry.changes().isSnapshot())
                .mapToInt(Reduction::countImages)
                .sum());
        for (int entry = entries.size() - 1; entry >= 0; entry--) {
            long ofEntry = (long) entry << 32;
            entries.get(entry)
                    .choose(settled, (change, old) -> images[size++] = ofEntry | (long) change << 1 | (old ? 1 : 0));
        }
    }

    public static BatchImages of(Batch batch, InsertPlan plan) {
        return new BatchImages(batch.entries(), plan);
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

    /** Of the changes that the images come from. */
    public long byteSize() {
        return entries.stream().mapToLong(entry -> entry.changes().byteSize()).sum();
    }

    /** Whether it is sure that no two images have one key of a keyed target, unless a part of it is NULL. */
    public boolean givesEachKeyOnce() {
        return entries.stream().skip(1).noneMatch(entry -> entry.changes().isSnapshot())
                && entries.stream().allMatch(Reduction::givesEachKeyOnce);
    }

    public boolean isOld(int image) {
        return (at(image) & 1) != 0;
    }

    /** Whether the source logged every column that the plan reads. */
    public boolean isWhole(int image) {
        return entries.get(entryOf(image)).isWhole(isOld(image), rowOf(image));
    }

    /** A copy of all images as rows of the plan's input. */
    Rows rows() {
        Rows rows = new Rows(plan.input().columns());
        append(0, size, Long.MAX_VALUE, rows);
        return rows;
    }

    /** Appends the images from {@code from} on as rows of the plan's input, up to about a limit. Gives how many. */
    public int append(int from, int to, long byteLimit, Rows into) {
        int image = from;
        while (image < to && into.byteSize() < byteLimit) {
            int entry = entryOf(image);
            TableChanges changes = changesOf(image);
            ResultSchema.Writer writer = plan.input().writer(changes, into);
            long bytesPerImage = 1 + changes.byteSize() / entries.get(entry).countImages();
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
        TableSchema schema = changesOf(image).schema();
        return RowKey.describe(
                rowsOf(image),
                rowOf(image),
                schema.splitColumns().stream().map(schema.columns()::indexOf).toList());
    }

    /** Whether any of these input columns is in this state in the image. */
    public boolean has(int image, List<String> columns, ColumnVector.State state) {
        TableSchema schema = changesOf(image).schema();
        return columns.stream()
                .mapToInt(schema::indexOf)
                .anyMatch(column -> column >= 0 && rowsOf(image).vector(column).state(rowOf(image)) == state);
    }

    private void take(Entry entry) {
        if (entry instanceof Entry.Truncate) {
            truncates = true;
            entries.clear();
        } else if (entry instanceof TableChanges changes) {
            entries.add(new Reduction(plan, changes));
        }
    }

    List<TableChanges> entries() {
        return entries.stream().map(Reduction::changes).toList();
    }

    private long at(int image) {
        return images[size - 1 - image];
    }

    int entryOf(int image) {
        return (int) (at(image) >>> 32);
    }

    private int changeOf(int image) {
        return (int) at(image) >>> 1;
    }

    private TableChanges changesOf(int image) {
        return entries.get(entryOf(image)).changes();
    }

    private Rows rowsOf(int image) {
        TableChanges changes = changesOf(image);
        return isOld(image) ? changes.oldRows() : changes.newRows();
    }

    int rowOf(int image) {
        TableChanges changes = changesOf(image);
        return isOld(image) ? changes.oldRow(changeOf(image)) : changes.newRow(changeOf(image));
    }
}
