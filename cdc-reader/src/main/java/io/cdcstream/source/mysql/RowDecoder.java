package io.cdcstream.source.mysql;

import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Decodes the rows events of one table, under one table map, straight into columns. */
final class RowDecoder {
    private static final int HAS_JSON_DIFFS = 1;

    /** Takes a change whose images were just appended. */
    interface Handler {
        void change(TableChanges changes, Operation operation) throws InterruptedException;
    }

    interface Receiver extends Handler {
        /** Where to append the images of the next change. */
        TableChanges next();
    }

    private final TableSchema schema;
    private final List<TableMap.Storage> storage;
    private final ValueDecoder[] decoders;
    private final BitSet every = new BitSet();
    private final BitSet json = new BitSet();

    /** @param layout a table map from its columns on */
    RowDecoder(TableSchema schema, ByteReader layout, Conventions conventions) {
        this.schema = schema;
        this.storage = TableMap.readStorage(layout, schema);
        this.decoders = new ValueDecoder[storage.size()];
        Arrays.setAll(decoders, i -> LoggedColumn.of(schema.columns().get(i), storage.get(i), conventions));
        every.set(0, decoders.length);
        for (int i = 0; i < decoders.length; i++) {
            json.set(i, ColumnType.of(schema.columns().get(i)).kind() == ColumnType.Kind.JSON);
        }
    }

    TableId table() {
        return schema.id();
    }

    RowsEvent open(BinlogEvent event) {
        event.requireWhole(schema.id());
        RowsEvent rows = RowsEvent.of(event, every);
        BitSet identifying = rows.operation().hasOldImage() ? rows.oldColumns() : rows.newColumns();
        if (!rows.hasAllColumns()
                && (identifying.isEmpty() || !schema.key().stream().allMatch(identifying::get))) {
            throw Stops.loggedWrongly(
                    "A change of %s was logged without its key.".formatted(schema.id()), "binlog_row_image=FULL");
        }
        return rows;
    }

    /** Gives each change as the only row of a {@link TableChanges} of its own. */
    void decodeEach(RowsEvent rows, long consumedRows, Handler handler) throws InterruptedException {
        decode(rows, consumedRows, new Receiver() {
            @Override
            public TableChanges next() {
                return new TableChanges(schema);
            }

            @Override
            public void change(TableChanges changes, Operation operation) throws InterruptedException {
                handler.change(changes, operation);
            }
        });
    }

    /** Gives the event's rows to the receiver, apart from the first {@code consumedRows}. */
    void decode(RowsEvent rows, long consumedRows, Receiver receiver) throws InterruptedException {
        ByteReader body = rows.images();
        for (long row = 0; row < consumedRows && body.remaining() > 0; row++) {
            readChange(body, rows, new TableChanges(schema));
        }
        while (body.remaining() > 0) {
            TableChanges changes = receiver.next();
            readChange(body, rows, changes);
            receiver.change(changes, rows.operation());
        }
    }

    private void readChange(ByteReader in, RowsEvent rows, TableChanges into) {
        Operation operation = rows.operation();
        if (rows.hasAllColumns() && !rows.partialJson()) {
            if (operation.hasOldImage()) {
                readWholeImage(in, into.oldRows());
            }
            if (operation.hasNewImage()) {
                readWholeImage(in, into.newRows());
            }
        } else if (operation == Operation.INSERT) {
            readImage(in, rows.newColumns(), into.newRows());
        } else {
            readImage(in, rows.oldColumns(), into.oldRows());
            if (operation == Operation.UPDATE) {
                readUpdate(in, rows, into.oldRows(), into.newRows());
            }
        }
    }

    private void readWholeImage(ByteReader in, Rows out) {
        ValueDecoder.readRow(decoders, in, 0, decoders.length, out);
    }

    private void readImage(ByteReader in, BitSet logged, Rows out) {
        int nulls = in.take((logged.cardinality() + 7) / 8);
        int index = 0;
        for (int column = 0; column < decoders.length; column++) {
            if (!logged.get(column)) {
                out.vector(column).appendAbsent();
            } else if (in.bit(nulls, index++)) {
                out.vector(column).appendNull();
            } else {
                decoders[column].read(in, out.vector(column));
            }
        }
    }

    /** A new image that builds on the old one, which is the last row of {@code old}. */
    private void readUpdate(ByteReader in, RowsEvent rows, Rows old, Rows out) {
        long options = rows.partialJson() ? in.packed() : 0;
        if (options >>> 1 != 0) {
            throw ByteReader.damaged();
        }
        // One bit for each JSON column of the table, whether the image has it or not.
        int diffs = options == HAS_JSON_DIFFS ? in.take((json.cardinality() + 7) / 8) : -1;
        int nulls = in.take((rows.newColumns().cardinality() + 7) / 8);
        int oldRow = old.size() - 1;
        int index = 0;
        int jsonIndex = 0;
        for (int column = 0; column < decoders.length; column++) {
            boolean diff = diffs >= 0 && json.get(column) && in.bit(diffs, jsonIndex++);
            ColumnVector before = old.vector(column);
            ColumnVector after = out.vector(column);
            if (!rows.newColumns().get(column)) {
                after.appendFrom(before, oldRow);
            } else if (in.bit(nulls, index++)) {
                after.appendNull();
            } else if (diff) {
                applyDiffs(in.slice(in.littleEndian(storage.get(column).width())), before, oldRow, after);
            } else {
                decoders[column].read(in, after);
            }
        }
    }

    private static void applyDiffs(ByteReader diffs, ColumnVector before, int row, ColumnVector after) {
        switch (before.state(row)) {
            case VALUE -> after.appendText(JsonDiffs.apply(before.getText(row), diffs));
            case ABSENT -> after.appendAbsent();
            case NULL, UNREPRESENTABLE -> throw ByteReader.damaged();
        }
    }
}
