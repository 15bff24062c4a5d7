package io.cdcstream.source.mysql;

import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.source.LogSink;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;

/** Decodes the rows events of one table, under one table map, straight into columns. */
final class RowDecoder {
    private final TableSchema schema;
    private final LoggedColumn[] decoders;

    /** @param layout a table map from its columns on */
    RowDecoder(TableSchema schema, ByteReader layout, Charsets charsets, ZoneId zone) {
        List<TableMap.Storage> storage = TableMap.readStorage(layout, schema);
        this.schema = schema;
        this.decoders = new LoggedColumn[storage.size()];
        Arrays.setAll(decoders, i -> LoggedColumn.of(schema.columns().get(i), storage.get(i), charsets, zone));
    }

    TableSchema schema() {
        return schema;
    }

    /** Gives the event's rows to the sink, apart from the first {@code consumedRows}. */
    void decode(BinlogEvent event, long consumedRows, LogSink sink) throws InterruptedException {
        Operation operation = operation(event);
        ByteReader body = rowsOf(event, operation);
        for (long row = 0; body.remaining() > 0; row++) {
            TableChanges changes = row < consumedRows ? new TableChanges(schema) : sink.changes(schema);
            if (operation.hasOldImage()) {
                readImage(body, changes.oldRows());
            }
            if (operation.hasNewImage()) {
                readImage(body, changes.newRows());
            }
            if (row >= consumedRows) {
                sink.change(changes, operation);
            }
        }
    }

    private Operation operation(BinlogEvent event) {
        return switch (event.type()) {
            case BinlogEvent.WRITE_ROWS, BinlogEvent.WRITE_ROWS_V1 -> Operation.INSERT;
            case BinlogEvent.UPDATE_ROWS, BinlogEvent.UPDATE_ROWS_V1 -> Operation.UPDATE;
            case BinlogEvent.DELETE_ROWS, BinlogEvent.DELETE_ROWS_V1 -> Operation.DELETE;
            default ->
                throw Stops.loggedWrongly(
                        "An update of %s was logged as a partial change of JSON.".formatted(schema.id()),
                        "binlog_row_value_options=''");
        };
    }

    private ByteReader rowsOf(BinlogEvent event, Operation operation) {
        event.requireWhole(schema.id());
        ByteReader body = event.body();
        body.take(8);
        if (event.type() >= BinlogEvent.WRITE_ROWS) {
            body.take(body.littleEndian(2) - 2);
        }
        if (body.packed() != decoders.length) {
            throw ByteReader.damaged();
        }
        for (int image = operation == Operation.UPDATE ? 2 : 1; image > 0; image--) {
            int present = body.take((decoders.length + 7) / 8);
            for (int column = 0; column < decoders.length; column++) {
                if (!body.bit(present, column)) {
                    throw Stops.loggedWrongly(
                            "A change of %s was logged without its column %s."
                                    .formatted(
                                            schema.id(),
                                            schema.columns().get(column).name()),
                            "binlog_row_image=FULL");
                }
            }
        }
        return body;
    }

    private void readImage(ByteReader in, Rows out) {
        int nulls = in.take((decoders.length + 7) / 8);
        for (int column = 0; column < decoders.length; column++) {
            if (in.bit(nulls, column)) {
                out.vector(column).appendNull();
            } else {
                decoders[column].read(in, out.vector(column));
            }
        }
    }
}
