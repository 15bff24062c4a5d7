package io.cdcstream.target;

import io.cdcstream.change.TableChanges;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Reads one image at a time as a row of the plan's input: in the batch's own vectors where they can serve. */
public final class ImageCursor {
    private final BatchImages images;

    /** For each entry its new images and then its old ones, or else a single copy of all that are written. */
    private final Rows[] holders;

    private int holder;
    private int image;
    private int row;

    public ImageCursor(BatchImages images) {
        ResultSchema input = images.plan().input();
        List<Optional<Rows>> shared = new ArrayList<>();
        for (TableChanges changes : images.entries()) {
            shared.add(input.share(changes, false));
            shared.add(input.share(changes, true));
        }
        this.images = images;
        this.holders = shared.contains(Optional.<Rows>empty())
                ? new Rows[] {images.rows()}
                : shared.stream().flatMap(Optional::stream).toArray(Rows[]::new);
    }

    public BatchImages images() {
        return images;
    }

    public ImageCursor moveTo(int next) {
        boolean copied = holders.length == 1;
        image = next;
        holder = copied ? 0 : images.entryOf(next) * 2 + (images.isOld(next) ? 1 : 0);
        row = copied ? next : images.rowOf(next);
        return this;
    }

    /** See {@link BatchImages#isWhole}. */
    public boolean isWhole() {
        return images.isWhole(image);
    }

    public boolean isOld() {
        return images.isOld(image);
    }

    /** The one in which the image's value of this input column lies, at {@link #row}. */
    public ColumnVector vector(int input) {
        return holders[holder].vector(input);
    }

    public int row() {
        return row;
    }

    /** For a message. */
    public String describe() {
        return images.describe(image);
    }

    /** A test of whether an image is the first that it is asked about with its values in these columns. It moves the cursor. */
    public IntPredicate firstOfItsKey(List<Integer> inputs) {
        KeySet seen = new KeySet(images.size());
        List<KeySet.Keys> keys =
                Stream.of(holders).map(rows -> new KeySet.Keys(rows, inputs)).toList();
        return next -> {
            moveTo(next);
            return seen.add(keys.get(holder), row);
        };
    }
}
