package io.cdcstream.source.mysql;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import io.cdcstream.data.WallClock;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.StringJoiner;

/** Turns MySQL's values into Doris's. The snapshot and the binlog both end here, so they cannot disagree. */
final class Values {
    private static final int LAST_YEAR = 9999;
    /** To 1970 from the 1st of March of the year -400. */
    private static final int DAYS_TO_EPOCH = 865_565;

    private Values() {}

    /** Whether {@link #integer} appends its value as it is. */
    static boolean keepsIntegers(DataType type) {
        return type.kind() != DataType.Kind.BOOLEAN && type.kind() != DataType.Kind.LARGEINT;
    }

    static void integer(ColumnVector out, long value) {
        switch (out.type().kind()) {
            case BOOLEAN -> out.appendLong(value == 0 ? 0 : 1);
            case LARGEINT -> out.appendText(Long.toUnsignedString(value));
            default -> out.appendLong(value);
        }
    }

    static void decimal(ColumnVector out, BigDecimal value) {
        if (out.type().storage() == DataType.Storage.LONG) {
            out.appendLong(value.movePointRight(out.type().scale()).longValueExact());
        } else {
            out.appendText(value.toPlainString());
        }
    }

    /** Bytes that are not Unicode, such as half of a surrogate pair, can be stored but have no Doris value. */
    static void text(ColumnVector out, byte[] utf8, int offset, int length) {
        if (Utf8.isWellFormed(utf8, offset, length)) {
            out.appendText(utf8, offset, length);
        } else {
            illFormed(out, utf8, offset, length);
        }
    }

    private static void illFormed(ColumnVector out, byte[] bytes, int offset, int length) {
        out.appendUnrepresentable("0x" + HexFormat.of().formatHex(bytes, offset, offset + length));
    }

    static void binary(ColumnVector out, byte[] value) {
        byte[] text = Base64.getEncoder().encode(value);
        out.appendText(text, 0, text.length);
    }

    /** BIT(1) is a boolean; wider ones are their bytes, lowest first. */
    static void bits(ColumnVector out, long value, int width) {
        if (width == 1) {
            out.appendLong(value);
        } else {
            byte[] bytes = ByteBuffer.allocate(Long.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(value)
                    .array();
            binary(out, Arrays.copyOf(bytes, (width + 7) / 8));
        }
    }

    /** Little-endian floats. An array with one that is not finite has no Doris value. */
    static void vector(ColumnVector out, ByteReader floats) {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        boolean finite = true;
        while (floats.remaining() > 0) {
            float value = Float.intBitsToFloat((int) floats.littleEndian(Float.BYTES));
            finite &= Float.isFinite(value);
            text.add(ValueText.ofFloat(value));
        }
        if (finite) {
            out.appendText(text.toString());
        } else {
            out.appendUnrepresentable(text.toString());
        }
    }

    /** A DATE or DATETIME. MySQL can store days that no calendar has, such as 0000-00-00 and 2023-02-30. */
    static void dateTime(ColumnVector out, int year, int month, int day, long microsOfDay) {
        if (year > LAST_YEAR
                || month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(year > 0 && Year.isLeap(year)))) {
            invalidDate(out, year, month, day, microsOfDay);
        } else {
            long days = epochDay(year, month, day);
            out.appendLong(
                    out.type().kind() == DataType.Kind.DATE ? days : days * ValueText.MICROS_PER_DAY + microsOfDay);
        }
    }

    private static void invalidDate(ColumnVector out, int year, int month, int day, long microsOfDay) {
        StringBuilder text = new StringBuilder(String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day));
        if (out.type().kind() != DataType.Kind.DATE) {
            ValueText.appendClock(text.append(' '), microsOfDay, out.type().scale());
        }
        out.appendUnrepresentable(text.toString());
    }

    /** As {@code LocalDate} has it, without an object. Years count from March here, so that a leap day ends one. */
    static int epochDay(int year, int month, int day) {
        int years = 400 + (month > 2 ? year : year - 1);
        int centuries = years / 100;
        int daysBeforeMonth = (979 * (month > 2 ? month - 3 : month + 9) + 16) >> 5;
        return 365 * years + (years >> 2) - centuries + (centuries >> 2) + daysBeforeMonth + day - 1 - DAYS_TO_EPOCH;
    }

    /** A TIMESTAMP as a session in UTC shows it. */
    static void utcTimestamp(ColumnVector out, int year, int month, int day, long microsOfDay, WallClock clock) {
        long micros = (year == 0 ? 0 : epochDay(year, month, day)) * ValueText.MICROS_PER_DAY + microsOfDay;
        timestamp(out, micros / ValueText.MICROS_PER_SECOND, micros % ValueText.MICROS_PER_SECOND, clock);
    }

    /** A TIMESTAMP, as the wall clock in the zone. Second 0 is how MySQL stores its zero value. */
    static void timestamp(ColumnVector out, long epochSecond, long micros, WallClock clock) {
        if (epochSecond == 0 && micros == 0) {
            dateTime(out, 0, 0, 0, 0);
        } else {
            out.appendLong(epochSecond * ValueText.MICROS_PER_SECOND + micros + clock.offsetMicros(epochSecond));
            if (clock.repeats(epochSecond)) {
                out.markAmbiguous();
            }
        }
    }

    static long micros(long hours, long minutes, long seconds, long micros) {
        return ((hours * 60 + minutes) * 60 + seconds) * ValueText.MICROS_PER_SECOND + micros;
    }
}
