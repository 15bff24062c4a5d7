package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.sql.Relation;
import io.cdcstream.target.BatchImages;
import io.cdcstream.tvf.InsertPlan;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some of a batch's images as rows of the plan's input, each followed by the columns that say what to do with it. */
final class ImageRelation implements Relation {
    /** The image's index, or its complement for one that only removes its key. */
    static final Column ORDER = new Column("__CDC_IMAGE_ORDER__", DataType.BIGINT, false);

    /** Whether the source logged all of the image that the plan reads. */
    static final Column WHOLE = new Column("__CDC_IMAGE_WHOLE__", DataType.BOOLEAN, false);

    private static final int CHUNK_ROWS = 2048;
    private static final long CHUNK_BYTES = 1 << 20;

    private final BatchImages images;
    private final boolean keyed;
    private final Rows chunk;
    private final Rows shown;
    private final int end;
    private final int firstOrder;
    private final BitSet leftOut;
    private int position;

    private ImageRelation(BatchImages images, int from, int to, int firstOrder, BitSet leftOut, List<Column> wanted) {
        this.images = images;
        this.keyed = images.plan().target().model().keyed();
        this.chunk = new Rows(columnsFor(images.plan()));
        this.shown = new Rows(
                wanted,
                wanted.stream().map(chunk.columns()::indexOf).map(chunk::vector).toList());
        this.position = from;
        this.end = to;
        this.firstOrder = firstOrder;
        this.leftOut = leftOut;
    }

    /** @param firstOrder what is added to each image's index, to set it apart from those of other source tables */
    static ImageRelation of(BatchImages images, int from, int to, int firstOrder, BitSet leftOut) {
        return new ImageRelation(images, from, to, firstOrder, leftOut, columnsFor(images.plan()));
    }

    /** With only some of its columns, at least one. */
    static ImageRelation narrowed(BatchImages images, int from, int to, BitSet leftOut, List<Column> wanted) {
        return new ImageRelation(images, from, to, 0, leftOut, wanted);
    }

    static List<Column> columnsFor(InsertPlan plan) {
        return Stream.concat(plan.input().columns().stream(), Stream.of(ORDER, WHOLE))
                .toList();
    }

    @Override
    public List<Column> columns() {
        return shown.columns();
    }

    /** The rows are good until the next call. */
    @Override
    public @Nullable Rows next() {
        chunk.truncate(0);
        position = leftOut.nextClearBit(position);
        while (position < end && chunk.size() < CHUNK_ROWS && chunk.byteSize() < CHUNK_BYTES) {
            appendRun();
            position = leftOut.nextClearBit(position);
        }
        return chunk.size() == 0 ? null : shown;
    }

    private void appendRun() {
        int gap = leftOut.nextSetBit(position);
        int to = Math.min(gap < 0 ? end : Math.min(gap, end), position + CHUNK_ROWS - chunk.size());
        int count = images.append(position, to, CHUNK_BYTES, chunk);
        ColumnVector order = chunk.vector(chunk.columns().size() - 2);
        ColumnVector whole = chunk.vector(chunk.columns().size() - 1);
        for (int image = position; image < position + count; image++) {
            boolean removes = keyed && images.isOld(image);
            order.appendLong(removes ? ~(firstOrder + image) : firstOrder + image);
            whole.appendLong(!removes || images.isWhole(image) ? 1 : 0);
        }
        position += count;
    }

    @Override
    public void close() {}
}
