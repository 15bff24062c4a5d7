package io.cdcstream.source.mysql;

import io.cdcstream.change.Operation;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The head of an event with rows.
 *
 * @param oldColumns those that its old images have
 * @param newColumns those that its new images have
 * @param hasAllColumns false under {@code binlog_row_image=MINIMAL} or {@code NOBLOB}
 * @param partialJson whether a new image may have JSON values as changes to the old ones
 */
record RowsEvent(
        Operation operation,
        BitSet oldColumns,
        BitSet newColumns,
        boolean hasAllColumns,
        boolean partialJson,
        boolean compressed,
        ByteReader rest) {
    // Each is followed by its update and its delete.
    private static final int WRITE_V1 = 23;
    private static final int WRITE = 30;
    private static final int COMPRESSED_WRITE_V1 = 166;
    private static final int COMPRESSED_WRITE = 169;

    private static final int[] FAMILIES = {WRITE, WRITE_V1, COMPRESSED_WRITE_V1, COMPRESSED_WRITE};
    private static final BitSet NONE = new BitSet();
    private static final int PARTIAL_UPDATE = 39;
    private static final Operation[] OPERATIONS = {Operation.INSERT, Operation.UPDATE, Operation.DELETE};

    static boolean isRows(BinlogEvent event) {
        return event.type() == PARTIAL_UPDATE || family(event.type()) != 0;
    }

    /** @param every has a bit for each column of the table */
    static RowsEvent of(BinlogEvent event, BitSet every) {
        int type = event.type();
        int family = family(type);
        Operation operation = family == 0 ? Operation.UPDATE : OPERATIONS[type - family];
        ByteReader body = event.body().from(8);
        if (family != WRITE_V1 && family != COMPRESSED_WRITE_V1) {
            body.take(body.littleEndian(2) - 2);
        }
        int columns = every.length();
        if (body.packed() != columns) {
            throw ByteReader.damaged();
        }
        BitSet oldColumns = operation.hasOldImage() ? bitmap(body, every) : NONE;
        BitSet newColumns = operation.hasNewImage() ? bitmap(body, every) : NONE;
        boolean all = (!operation.hasOldImage() || oldColumns.equals(every))
                && (!operation.hasNewImage() || newColumns.equals(every));
        return new RowsEvent(
                operation, oldColumns, newColumns, all, type == PARTIAL_UPDATE, family >= COMPRESSED_WRITE_V1, body);
    }

    /** The images, one after another. */
    ByteReader images() {
        if (!compressed) {
            return rest;
        }
        return new ByteReader(CompressedValue.inflate(rest));
    }

    private static int family(int type) {
        for (int write : FAMILIES) {
            if (type >= write && type < write + OPERATIONS.length) {
                return write;
            }
        }
        return 0;
    }

    private static BitSet bitmap(ByteReader body, BitSet every) {
        int columns = every.length();
        int start = body.take((columns + 7) / 8);
        for (int column = 0; column < columns; column++) {
            if (!body.bit(start, column)) {
                return BitSet.valueOf(Arrays.copyOfRange(body.array(), start, body.position()))
                        .get(0, columns);
            }
        }
        return every;
    }
}
