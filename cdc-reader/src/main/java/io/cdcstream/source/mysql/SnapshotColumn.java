package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import io.cdcstream.data.WallClock;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.BiConsumer;

/**
 * How the snapshot selects one column and reads it by the driver's getters. Dates and times come as the server's text, since the driver's own
 * conversions apply calendars and zones to them.
 */
record SnapshotColumn(String expression, ValueReader reader) {
    private static final int DATE_LENGTH = "2000-01-01".length();

    interface ValueReader {
        void read(ResultSet row, int index, ColumnVector out) throws SQLException;
    }

    /** For a value that the server sends as text or bytes. */
    interface BytesReader extends ValueReader {
        void read(ColumnVector out, byte[] bytes, int offset, int length);

        @Override
        default void read(ResultSet row, int index, ColumnVector out) throws SQLException {
            byte[] value = row.getBytes(index);
            if (value == null) {
                out.appendNull();
            } else {
                read(out, value, 0, value.length);
            }
        }
    }

    static SnapshotColumn of(SourceColumn column, ZoneId zone) {
        ColumnType type = ColumnType.of(column);
        String name = MySqlServer.quote(column.name());
        String asText = "CAST(" + name + " AS CHAR)";
        String asNumber = "CAST(" + name + " AS UNSIGNED)";
        return switch (type.kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT -> new SnapshotColumn(name, SnapshotColumn::readInteger);
            case BIGINT ->
                type.unsigned()
                        ? ofBytes(asText, (out, text, at, size) -> Values.integer(out, unscaled(text, at, at + size)))
                        : new SnapshotColumn(name, SnapshotColumn::readInteger);
            case YEAR -> new SnapshotColumn(asNumber, SnapshotColumn::readInteger);
            // As a DOUBLE, a FLOAT keeps every bit whichever protocol the driver uses.
            case FLOAT -> new SnapshotColumn(name + " * 1e0", SnapshotColumn::readDouble);
            case DOUBLE -> new SnapshotColumn(name, SnapshotColumn::readDouble);
            case DECIMAL -> ofBytes(name, SnapshotColumn::readDecimal);
            case BIT ->
                ofBytes(
                        "CAST(" + asNumber + " AS CHAR)",
                        (out, text, at, size) -> Values.bits(out, unscaled(text, at, at + size), type.length()));
            case DATE, DATETIME ->
                ofCopy(
                        asText,
                        (out, text) -> Values.dateTime(
                                out, digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10), timeOfDay(text)));
            case TIMESTAMP -> {
                WallClock clock = new WallClock(zone);
                yield ofCopy(
                        asText,
                        (out, text) -> Values.utcTimestamp(
                                out,
                                digits(text, 0, 4),
                                digits(text, 5, 7),
                                digits(text, 8, 10),
                                timeOfDay(text),
                                clock));
            }
            case TIME ->
                ofCopy(
                        asText,
                        (out, text) ->
                                out.appendText(ValueText.ofTime(text[0] == '-' ? -clock(text, 1) : clock(text, 0))));
            case CHAR, VARCHAR, TEXT, JSON, ENUM, SET, INET4, INET6, UUID -> ofBytes(name, Values::text);
            case SPATIAL -> ofCopy(name, (out, bytes) -> GeoJson.append(out, new ByteReader(bytes)));
            // The driver does not know this type in the binary protocol.
            case VECTOR ->
                ofCopy("CAST(" + name + " AS BINARY)", (out, bytes) -> Values.vector(out, new ByteReader(bytes)));
            case BINARY, VARBINARY, BLOB -> ofCopy(name, Values::binary);
        };
    }

    /** A key in a legacy character set comes as stored, since the server's conversion does not say what it lost. */
    static SnapshotColumn ofKey(SourceColumn column, ZoneId zone, Charsets charsets) {
        if (!ColumnType.of(column).kind().isText() || Charsets.isUnicode(Charsets.of(column))) {
            return of(column, zone);
        }
        Charsets.Decoder decoder = charsets.decoder(Charsets.of(column));
        return ofBytes(
                "CAST(CONVERT(%s USING %s) AS BINARY)".formatted(MySqlServer.quote(column.name()), Charsets.of(column)),
                decoder::append);
    }

    private static SnapshotColumn ofBytes(String expression, BytesReader reader) {
        return new SnapshotColumn(expression, reader);
    }

    /** For a reader that wants the value as an array of its own. */
    private static SnapshotColumn ofCopy(String expression, BiConsumer<ColumnVector, byte[]> reader) {
        return ofBytes(
                expression,
                (out, bytes, at, size) ->
                        reader.accept(out, size == bytes.length ? bytes : Arrays.copyOfRange(bytes, at, at + size)));
    }

    private static void readInteger(ResultSet row, int index, ColumnVector out) throws SQLException {
        long value = row.getLong(index);
        if (value == 0 && row.wasNull()) {
            out.appendNull();
        } else {
            Values.integer(out, value);
        }
    }

    private static void readDouble(ResultSet row, int index, ColumnVector out) throws SQLException {
        double value = row.getDouble(index);
        if (row.wasNull()) {
            out.appendNull();
        } else {
            out.appendDouble(value);
        }
    }

    /** The server sends every digit of the scale, so the digits without the point are the unscaled value. */
    private static void readDecimal(ColumnVector out, byte[] text, int offset, int length) {
        if (out.type().storage() == DataType.Storage.LONG) {
            long unscaled = unscaled(text, offset, offset + length);
            out.appendLong(text[offset] == '-' ? -unscaled : unscaled);
        } else {
            Values.decimal(out, new BigDecimal(new String(text, offset, length, US_ASCII)));
        }
    }

    /** The digits as an unsigned number, without sign and point. */
    private static long unscaled(byte[] text, int from, int to) {
        long value = 0;
        for (int i = from; i < to; i++) {
            value = text[i] >= '0' ? value * 10 + text[i] - '0' : value;
        }
        return value;
    }

    private static long timeOfDay(byte[] dateTime) {
        return dateTime.length > DATE_LENGTH ? clock(dateTime, DATE_LENGTH + 1) : 0;
    }

    /** {@code HH:MM:SS[.f]} in microseconds; a TIME may have three digits of hours. */
    private static long clock(byte[] text, int start) {
        int colon = text[start + 2] == ':' ? start + 2 : start + 3;
        long micros = 0;
        for (int i = colon + 7; i < colon + 13; i++) {
            micros = micros * 10 + (i < text.length ? text[i] - '0' : 0);
        }
        return Values.micros(
                digits(text, start, colon),
                digits(text, colon + 1, colon + 3),
                digits(text, colon + 4, colon + 6),
                micros);
    }

    private static int digits(byte[] text, int from, int to) {
        int value = 0;
        for (int i = from; i < to; i++) {
            value = value * 10 + text[i] - '0';
        }
        return value;
    }
}
