package io.cdcstream.source.mysql;

import com.mysql.cj.MysqlType;
import com.mysql.cj.result.Field;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.WallClock;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Function;

/**
 * How {@link RowPackets} selects one column, and reads it in the binary protocol.
 *
 * @param decoder for the type that the server announces; empty if the column cannot have that
 */
record SentColumn(String expression, Function<Field, Optional<ValueDecoder>> decoder) {

    /** @param selected the same column for the driver's getters */
    static SentColumn of(SourceColumn column, SnapshotColumn selected, ZoneId zone) {
        String name = MySqlServer.quote(column.name());
        return switch (ColumnType.of(column).kind()) {
            case DATE -> ofType(name, MysqlType.FIELD_TYPE_DATE, SentColumn::readDateTime);
            case DATETIME -> ofType(name, MysqlType.FIELD_TYPE_DATETIME, SentColumn::readDateTime);
            case TIMESTAMP -> {
                WallClock clock = new WallClock(zone);
                yield ofType(name, MysqlType.FIELD_TYPE_TIMESTAMP, (in, out) -> readTimestamp(in, clock, out));
            }
            case FLOAT, DOUBLE -> ofType(selected.expression(), MysqlType.FIELD_TYPE_DOUBLE, ValueDecoder.DOUBLE);
            default ->
                new SentColumn(
                        selected.expression(),
                        selected.reader() instanceof SnapshotColumn.BytesReader bytes
                                ? field -> sized(field, bytes)
                                : field -> integer(field, column));
        };
    }

    private static SentColumn ofType(String expression, int type, ValueDecoder decoder) {
        return new SentColumn(
                expression, field -> field.getMysqlTypeId() == type ? Optional.of(decoder) : Optional.empty());
    }

    private static Optional<ValueDecoder> integer(Field field, SourceColumn column) {
        int bytes = switch (field.getMysqlTypeId()) {
            case MysqlType.FIELD_TYPE_TINY -> 1;
            case MysqlType.FIELD_TYPE_SHORT -> 2;
            case MysqlType.FIELD_TYPE_INT24, MysqlType.FIELD_TYPE_LONG -> 4;
            case MysqlType.FIELD_TYPE_LONGLONG -> 8;
            default -> 0;
        };
        return bytes == 0
                ? Optional.empty()
                : Optional.of(ValueDecoder.integer(bytes, field.isUnsigned(), column.type()));
    }

    /** The types that are sent as a length and so many bytes. */
    private static Optional<ValueDecoder> sized(Field field, SnapshotColumn.BytesReader reader) {
        int type = field.getMysqlTypeId();
        if (type != MysqlType.FIELD_TYPE_VARCHAR && type < MysqlType.FIELD_TYPE_JSON) {
            return Optional.empty();
        }
        return Optional.of((in, out) -> {
            long size = in.packed();
            reader.read(out, in.array(), in.take(size), (int) size);
        });
    }

    /** A length, and then the year, month, day, hour, minute, second and fraction, up to the last that is not zero. */
    private static void readDateTime(ByteReader in, ColumnVector out) {
        int length = in.u8();
        long date = length == 0 ? 0 : in.littleEndian(4);
        Values.dateTime(out, (int) date & 0xFFFF, (int) date >> 16 & 0xFF, (int) date >>> 24, timeOfDay(in, length));
    }

    private static void readTimestamp(ByteReader in, WallClock clock, ColumnVector out) {
        int length = in.u8();
        long date = length == 0 ? 0 : in.littleEndian(4);
        Values.utcTimestamp(
                out, (int) date & 0xFFFF, (int) date >> 16 & 0xFF, (int) date >>> 24, timeOfDay(in, length), clock);
    }

    private static long timeOfDay(ByteReader in, int length) {
        long time = length > 4 ? in.littleEndian(length - 4) : 0;
        return Values.micros(time & 0xFF, time >> 8 & 0xFF, time >> 16 & 0xFF, time >> 24);
    }
}
