package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of one result set: as text, or in the binary form of prepared statements. */
final class RowEncoder {
    private static final int NULL_TEXT = 0xFB;
    private static final int RESERVED_NULL_BITS = 2;

    private final FieldType[] types;
    private final boolean binary;
    private final Charset charset;
    private final @Nullable CharsetEncoder narrowEncoder;
    private final Payload payload = new Payload();
    private boolean lostCharacters;

    RowEncoder(List<Column> columns, boolean binary, Charset charset) {
        this.types = columns.stream()
                .map(column -> WireColumn.of(column.type()).type())
                .toArray(FieldType[]::new);
        this.binary = binary;
        this.charset = charset;
        this.narrowEncoder = charset.equals(UTF_8) ? null : charset.newEncoder();
    }

    /** The payload is valid until the next call. */
    Payload encode(List<? extends @Nullable String> row) {
        payload.clear();
        if (binary) {
            payload.int1(0).bytes(nullBitmap(row));
        }
        for (int i = 0; i < types.length; i++) {
            String value = row.get(i);
            if (value != null && binary) {
                writeBinary(types[i], value);
            } else if (value != null) {
                writeText(value);
            } else if (!binary) {
                payload.int1(NULL_TEXT);
            }
        }
        return payload;
    }

    /** Whether a character was sent as ? because the client's character set lacks it. */
    boolean lostCharacters() {
        return lostCharacters;
    }

    private byte[] nullBitmap(List<? extends @Nullable String> row) {
        byte[] bitmap = new byte[(types.length + RESERVED_NULL_BITS + 7) / 8];
        for (int i = 0; i < types.length; i++) {
            if (row.get(i) == null) {
                bitmap[(i + RESERVED_NULL_BITS) / 8] |= (byte) (1 << ((i + RESERVED_NULL_BITS) % 8));
            }
        }
        return bitmap;
    }

    private void writeText(String value) {
        lostCharacters = lostCharacters || (narrowEncoder != null && !narrowEncoder.canEncode(value));
        payload.lengthPrefixed(value.getBytes(charset));
    }

    private void writeBinary(FieldType type, String value) {
        switch (type) {
            case TINY, SHORT, LONG, LONGLONG -> payload.fixed(Long.parseLong(value), type.integerWidth());
            case FLOAT -> payload.int4(Float.floatToIntBits(Float.parseFloat(value)));
            case DOUBLE -> payload.fixed(Double.doubleToLongBits(Double.parseDouble(value)), Long.BYTES);
            case DATE -> writeDate(4, LocalDate.parse(value));
            case DATETIME -> {
                LocalDateTime time = LocalDateTime.parse(value.replace(' ', 'T'));
                writeDate(11, time.toLocalDate());
                payload.int1(time.getHour())
                        .int1(time.getMinute())
                        .int1(time.getSecond())
                        .int4(time.getLong(ChronoField.MICRO_OF_SECOND));
            }
            default -> writeText(value);
        }
    }

    private void writeDate(int valueBytes, LocalDate date) {
        payload.int1(valueBytes).int2(date.getYear()).int1(date.getMonthValue()).int1(date.getDayOfMonth());
    }
}
