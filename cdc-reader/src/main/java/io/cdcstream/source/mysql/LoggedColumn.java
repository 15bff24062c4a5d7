package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import io.cdcstream.data.WallClock;
import java.util.Arrays;

/** Reads one column's values from the binlog's row images. {@link SnapshotColumn} is its counterpart. */
final class LoggedColumn {
    private LoggedColumn() {}

    static ValueDecoder of(SourceColumn column, TableMap.Storage storage, Conventions conventions) {
        int width = storage.width();
        ColumnType type = ColumnType.of(column);
        int length = type.length();
        return switch (type.kind()) {
            case TINYINT -> ValueDecoder.integer(1, type.unsigned(), column.type());
            case SMALLINT -> ValueDecoder.integer(2, type.unsigned(), column.type());
            case MEDIUMINT -> ValueDecoder.integer(3, type.unsigned(), column.type());
            case INT -> ValueDecoder.integer(4, type.unsigned(), column.type());
            case BIGINT -> ValueDecoder.integer(8, type.unsigned(), column.type());
            case FLOAT -> (in, out) -> out.appendDouble(Float.intBitsToFloat((int) in.littleEndian(4)));
            case DOUBLE -> ValueDecoder.DOUBLE;
            case DECIMAL -> {
                int[] groups = PackedValues.digitGroups(length, type.scale());
                yield column.type().storage() == DataType.Storage.LONG
                        ? (in, out) -> out.appendLong(PackedValues.unscaledDecimal(in, groups))
                        : (in, out) -> Values.decimal(out, PackedValues.decimal(in, groups, type.scale()));
            }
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
            case TIMESTAMP -> {
                WallClock clock = new WallClock(conventions.zone());
                yield (in, out) -> Values.timestamp(out, in.bigEndian(4), PackedValues.fraction(in, length), clock);
            }
            case TIME -> (in, out) -> out.appendText(ValueText.ofTime(PackedValues.time(in, length)));
            case CHAR, VARCHAR, TEXT -> {
                Charsets.Decoder charset = conventions.charsets().decoder(Charsets.of(column));
                if (storage.compressed()) {
                    yield (in, out) -> {
                        byte[] text = CompressedValue.inflate(in.slice(in.littleEndian(width)));
                        charset.append(out, text, 0, text.length);
                    };
                }
                yield (in, out) -> {
                    long size = in.littleEndian(width);
                    charset.append(out, in.array(), in.take(size), (int) size);
                };
            }
            case BINARY -> (in, out) -> Values.binary(out, padded(in, width, length));
            case INET4 -> (in, out) -> out.appendText(Addresses.inet4(padded(in, width, 4), 0));
            case INET6 -> (in, out) -> out.appendText(Addresses.inet6(padded(in, width, 16)));
            case UUID -> (in, out) -> out.appendText(Addresses.uuid(padded(in, width, 16)));
            case VARBINARY, BLOB ->
                storage.compressed()
                        ? (in, out) -> Values.binary(out, CompressedValue.inflate(in.slice(in.littleEndian(width))))
                        : (in, out) -> Values.binary(out, in.bytes(in.littleEndian(width)));
            case VECTOR -> (in, out) -> Values.vector(out, in.slice(in.littleEndian(width)));
            case JSON -> {
                boolean marksWholeDoubles = conventions.marksWholeDoubles().getAsBoolean();
                yield (in, out) -> BinaryJson.append(out, in.slice(in.littleEndian(width)), marksWholeDoubles);
            }
            case SPATIAL -> (in, out) -> GeoJson.append(out, in.slice(in.littleEndian(width)));
            case ENUM -> (in, out) -> out.appendText(label(column, type, in.littleEndian(width)));
            case SET ->
                (in, out) -> {
                    StringBuilder members = new StringBuilder();
                    for (long bits = in.littleEndian(width); bits != 0; bits &= bits - 1) {
                        // As in the server, an empty label at the start gets no comma.
                        members.append(members.isEmpty() ? "" : ",")
                                .append(label(column, type, Long.numberOfTrailingZeros(bits) + 1L));
                    }
                    out.appendText(members.toString());
                };
        };
    }

    /** The log drops the zero bytes that end a value of fixed length. */
    private static byte[] padded(ByteReader in, int width, int length) {
        byte[] logged = in.bytes(in.littleEndian(width));
        if (logged.length > length) {
            throw ByteReader.damaged();
        }
        return Arrays.copyOf(logged, length);
    }

    /** Labels count from 1; 0 is the empty text that stands for an invalid ENUM value. */
    private static String label(SourceColumn column, ColumnType type, long number) {
        if (number < 0 || number > type.labels().size()) {
            throw Stops.cannotFollow("The binlog has label number %d for the column %s, which has %d labels."
                    .formatted(number, column.name(), type.labels().size()));
        }
        return number == 0 ? "" : type.labels().get((int) number - 1);
    }
}
