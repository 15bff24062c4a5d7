package io.cdcstream.peer;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/**
 * The hash of a benchmark's row, cheap enough not to be what is measured. A table's checksum is the sum over its rows.
 * For a backlog that fills an empty table, new images minus old images give that same sum.
 */
public final class Checksum {
    private Checksum() {}

    /** Takes in the next column. A row begins at 0. */
    public static long next(long row, long value) {
        long mixed = (row ^ value) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 32);
    }

    /** Decimals count unscaled, dates in days and times in microseconds. */
    public static long of(@Nullable Object value) {
        if (value instanceof String text) {
            return text.hashCode();
        } else if (value instanceof BigDecimal decimal) {
            return decimal.unscaledValue().longValue();
        } else if (value instanceof Double number) {
            return Double.doubleToLongBits(number);
        } else if (value instanceof Number number) {
            return number.longValue();
        } else if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        } else if (value instanceof LocalDate date) {
            return date.toEpochDay();
        } else if (value instanceof LocalDateTime time) {
            return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND);
        } else if (value instanceof byte[] ascii) {
            return ofAscii(ascii, 0, ascii.length);
        }
        throw new IllegalArgumentException("No workload has the value " + value);
    }

    /** The same as for the text as a string. */
    public static long ofAscii(byte[] bytes, int offset, int length) {
        int hash = 0;
        for (int i = offset; i < offset + length; i++) {
            hash = 31 * hash + bytes[i];
        }
        return hash;
    }
}
