package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.ValueDecoder.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** Reads numbers from bytes without making objects. */
final class Numbers {
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1_000, 10_000};
    private static final int GROUP_DIGITS = 4;
    private static final int NUMERIC_HEADER_BYTES = 8;
    private static final int NEGATIVE = 0x4000;
    private static final int NOT_A_NUMBER = (short) 0xC000;
    private static final int NO_POINT = -1;
    private static final int LONGEST_FLOAT_TEXT = 32;

    private Numbers() {}

    static long bigEndian(byte[] bytes, int from, int length) {
        long value = bytes[from];
        for (int i = 1; i < length; i++) {
            value = value << 8 | (bytes[from + i] & 0xFF);
        }
        return value;
    }

    /** A number that is sent in exactly {@code width} bytes. */
    static long fixed(byte[] bytes, int from, int length, int width) {
        require(length == width);
        return bigEndian(bytes, from, length);
    }

    static void integerBinary(byte[] bytes, int from, int length, ColumnVector into) {
        int width = switch (into.type().kind()) {
            case BOOLEAN -> 1;
            case SMALLINT -> Short.BYTES;
            case INT -> Integer.BYTES;
            default -> Long.BYTES;
        };
        into.appendLong(fixed(bytes, from, length, width));
    }

    static void booleanText(byte[] bytes, int from, int length, ColumnVector into) {
        boolean set = bytes[from] == 't' || bytes[from] == '1';
        require(length == 1 && (set || bytes[from] == 'f' || bytes[from] == '0'));
        into.appendLong(set ? 1 : 0);
    }

    static long digits(byte[] bytes, int from, int length) {
        return digits(bytes, from, length, NO_POINT);
    }

    /** A signed number, with the decimal point at that index left out. */
    private static long digits(byte[] bytes, int from, int length, int point) {
        boolean negative = bytes[from] == '-';
        require(length > (negative ? 1 : 0));
        // Counted downwards, because the lowest long has no positive twin.
        long value = 0;
        for (int i = negative ? from + 1 : from; i < from + length; i++) {
            if (i != point) {
                value = Math.subtractExact(Math.multiplyExact(value, 10), digit(bytes[i]));
            }
        }
        return negative ? value : Math.negateExact(value);
    }

    static int digit(byte character) {
        require(character >= '0' && character <= '9');
        return character - '0';
    }

    static ValueDecoder floatText(boolean single) {
        char[] text = new char[LONGEST_FLOAT_TEXT];
        return (bytes, from, length, into) -> {
            for (int i = 0; i < length; i++) {
                text[i] = (char) bytes[from + i];
            }
            into.appendDouble(
                    single
                            ? NumberInput.parseFloat(text, 0, length, true)
                            : NumberInput.parseDouble(text, 0, length, true));
        };
    }

    /** A numeric with a declared precision, which prints exactly its scale and cannot be infinite. */
    static void decimalText(byte[] bytes, int from, int length, ColumnVector into) {
        int scale = into.type().scale();
        int point = scale > 0 ? from + length - scale - 1 : NO_POINT;
        require(length > 0);
        if (length == 3 && bytes[from] == 'N') {
            into.appendUnrepresentable("NaN");
        } else if (scale > 0 && (length <= scale || bytes[point] != '.')) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The value %s does not have the scale of its %s column."
                            .formatted(new String(bytes, from, length, UTF_8), into.type()),
                    "Rewrite the column on the source, then run RESYNC JOB.");
        } else if (into.type().storage() == DataType.Storage.TEXT) {
            for (int i = bytes[from] == '-' && length > 1 ? from + 1 : from; i < from + length; i++) {
                require(i == point || (bytes[i] >= '0' && bytes[i] <= '9'));
            }
            into.appendText(bytes, from, length);
        } else {
            into.appendLong(digits(bytes, from, length, point));
        }
    }

    /** A count of groups of four digits, the first group's power of 10,000, a sign, a scale, and the groups. */
    static void decimalBinary(byte[] bytes, int from, int length, ColumnVector into) {
        long groups = bigEndian(bytes, from, Short.BYTES);
        int weight = (int) bigEndian(bytes, from + 2, Short.BYTES);
        long sign = bigEndian(bytes, from + 4, Short.BYTES);
        require(groups >= 0 && length == NUMERIC_HEADER_BYTES + groups * Short.BYTES);
        if (sign != 0 && sign != NEGATIVE) {
            require(sign == NOT_A_NUMBER);
            into.appendUnrepresentable("NaN");
            return;
        }
        long value = 0;
        int wanted = (weight + 1) * GROUP_DIGITS + into.type().scale();
        for (int i = 0; wanted > 0; i++, wanted -= GROUP_DIGITS) {
            long group = i < groups ? bigEndian(bytes, from + NUMERIC_HEADER_BYTES + i * Short.BYTES, Short.BYTES) : 0;
            require(group >= 0 && group < POWERS_OF_TEN[GROUP_DIGITS]);
            value = wanted >= GROUP_DIGITS
                    ? Math.multiplyExact(value, POWERS_OF_TEN[GROUP_DIGITS]) + group
                    : Math.multiplyExact(value, POWERS_OF_TEN[wanted]) + group / POWERS_OF_TEN[GROUP_DIGITS - wanted];
        }
        into.appendLong(sign == NEGATIVE ? -value : value);
    }
}
