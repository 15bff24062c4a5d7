package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Operation;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.data.ValueText;
import io.cdcstream.source.LogSink;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.StringJoiner;

/** Decodes the rows events of one table, under one table map, straight into columns. */
final class RowDecoder {
    private interface ValueDecoder {
        void read(ByteReader in, ColumnVector out);
    }

    private final TableSchema schema;
    private final ValueDecoder[] decoders;

    /** @param layout a table map from its columns on */
    RowDecoder(TableSchema schema, ByteReader layout, Charsets charsets, ZoneId zone) {
        int[] widths = TableMap.readWidths(layout, schema);
        this.schema = schema;
        this.decoders = new ValueDecoder[widths.length];
        Arrays.setAll(decoders, i -> decoder(schema.columns().get(i), widths[i], charsets, zone));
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

    private static ValueDecoder decoder(SourceColumn column, int width, Charsets charsets, ZoneId zone) {
        ColumnType type = ColumnType.of(column);
        int length = type.length();
        return switch (type.kind()) {
            case TINYINT -> integer(1, type);
            case SMALLINT -> integer(2, type);
            case MEDIUMINT -> integer(3, type);
            case INT -> integer(4, type);
            case BIGINT -> integer(8, type);
            case FLOAT -> (in, out) -> out.appendDouble(Float.intBitsToFloat((int) in.littleEndian(4)));
            case DOUBLE -> (in, out) -> out.appendDouble(Double.longBitsToDouble(in.littleEndian(8)));
            case DECIMAL ->
                column.type().storage() == DataType.Storage.LONG
                        ? (in, out) -> out.appendLong(PackedValues.unscaledDecimal(in, length, type.scale()))
                        : (in, out) -> Values.decimal(out, PackedValues.decimal(in, length, type.scale()));
            case BIT -> (in, out) -> Values.bits(out, in.bigEndian((length + 7) / 8), length);
            case YEAR ->
                (in, out) -> {
                    int year = in.u8();
                    out.appendLong(year == 0 ? 0 : 1900L + year);
                };
            case DATE ->
                (in, out) -> {
                    int packed = (int) in.littleEndian(3);
                    Values.dateTime(out, packed >> 9, packed >> 5 & 15, packed & 31, 0);
                };
            case DATETIME ->
                (in, out) -> {
                    PackedValues.DateTime time =
                            PackedValues.DateTime.unpack(in.bigEndian(5), PackedValues.fraction(in, length));
                    Values.dateTime(out, time.year(), time.month(), time.day(), time.microsOfDay());
                };
            case TIMESTAMP ->
                (in, out) -> Values.timestamp(out, in.bigEndian(4), PackedValues.fraction(in, length), zone);
            case TIME -> (in, out) -> out.appendText(ValueText.ofTime(PackedValues.time(in, length)));
            case CHAR, VARCHAR, TEXT -> {
                Charsets.Decoder charset =
                        charsets.decoder(requireNonNull(column.attributes().get(MySqlCatalog.CHARSET)));
                yield (in, out) -> {
                    long size = in.littleEndian(width);
                    charset.append(out, in.array(), in.take(size), (int) size);
                };
            }
            // The log drops a BINARY value's padding, which is part of the value.
            case BINARY -> (in, out) -> Values.binary(out, Arrays.copyOf(in.bytes(in.littleEndian(width)), length));
            case VARBINARY, BLOB -> (in, out) -> Values.binary(out, in.bytes(in.littleEndian(width)));
            case JSON -> (in, out) -> out.appendText(BinaryJson.toText(in.slice(in.littleEndian(width))));
            case SPATIAL -> (in, out) -> GeoJson.append(out, in.slice(in.littleEndian(width)));
            case ENUM -> (in, out) -> out.appendText(label(column, type, in.littleEndian(width)));
            case SET ->
                (in, out) -> {
                    StringJoiner members = new StringJoiner(",");
                    for (long bits = in.littleEndian(width); bits != 0; bits &= bits - 1) {
                        members.add(label(column, type, Long.numberOfTrailingZeros(bits) + 1L));
                    }
                    out.appendText(members.toString());
                };
        };
    }

    private static ValueDecoder integer(int bytes, ColumnType type) {
        return type.unsigned()
                ? (in, out) -> Values.integer(out, in.littleEndian(bytes))
                : (in, out) -> Values.integer(out, in.signedLittleEndian(bytes));
    }

    /** Labels count from 1; 0 is the empty text that stands for an invalid ENUM value. */
    private static String label(SourceColumn column, ColumnType type, long number) {
        if (number > type.labels().size()) {
            throw Stops.cannotFollow("The binlog has label number %d for the column %s, which has %d labels."
                    .formatted(number, column.name(), type.labels().size()));
        }
        return number == 0 ? "" : type.labels().get((int) number - 1);
    }
}
