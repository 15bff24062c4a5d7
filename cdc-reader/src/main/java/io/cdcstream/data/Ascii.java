package io.cdcstream.data;

import static io.cdcstream.data.ValueText.MICROS_PER_DAY;
import static io.cdcstream.data.ValueText.MICROS_PER_SECOND;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;
import java.util.stream.LongStream;

/** Prints values of {@link DataType.Storage#LONG} storage into bytes, as Doris does. Each method gives where it ended. */
public final class Ascii {
    /** Room for any one value. */
    public static final int LONGEST = 40;

    private static final int MICRO_DIGITS = 6;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private Ascii() {}

    public static int put(byte[] to, int at, DataType type, long value) {
        return switch (type.kind()) {
            case DECIMAL -> putDecimal(to, at, value, type.scale());
            case DATE -> putDate(to, at, value);
            case DATETIME -> putDateTime(to, at, value, type.scale());
            default -> putInteger(to, at, value);
        };
    }

    public static int putInteger(byte[] to, int at, long value) {
        return value >= 0 ? putDigits(to, at, value, countDigits(value)) : putNegative(to, at, value);
    }

    private static int putNegative(byte[] to, int at, long value) {
        if (value == Long.MIN_VALUE) {
            return putText(to, at, Long.toString(value));
        }
        to[at] = '-';
        return putDigits(to, at + 1, -value, countDigits(-value));
    }

    private static int putDecimal(byte[] to, int at, long unscaled, int scale) {
        if (scale == 0) {
            return putInteger(to, at, unscaled);
        }
        long whole = Math.abs(unscaled / POWERS_OF_TEN[scale]);
        to[at] = '-';
        int point = putDigits(to, unscaled < 0 ? at + 1 : at, whole, countDigits(whole));
        to[point] = '.';
        return putDigits(to, point + 1, Math.abs(unscaled % POWERS_OF_TEN[scale]), scale);
    }

    private static int putDate(byte[] to, int at, long days) {
        LocalDate date = LocalDate.ofEpochDay(days);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            return putText(to, at, date.toString());
        }
        putPair(to, at, date.getYear() / 100);
        putPair(to, at + 2, date.getYear() % 100);
        to[at + 4] = '-';
        putPair(to, at + 5, date.getMonthValue());
        to[at + 7] = '-';
        putPair(to, at + 8, date.getDayOfMonth());
        return at + 10;
    }

    private static int putDateTime(byte[] to, int at, long micros, int scale) {
        int space = putDate(to, at, Math.floorDiv(micros, MICROS_PER_DAY));
        long microsOfDay = Math.floorMod(micros, MICROS_PER_DAY);
        int seconds = (int) (microsOfDay / MICROS_PER_SECOND);
        to[space] = ' ';
        putPair(to, space + 1, seconds / 3600);
        to[space + 3] = ':';
        putPair(to, space + 4, seconds / 60 % 60);
        to[space + 6] = ':';
        putPair(to, space + 7, seconds % 60);
        if (scale == 0) {
            return space + 9;
        }
        to[space + 9] = '.';
        return putDigits(to, space + 10, microsOfDay % MICROS_PER_SECOND, MICRO_DIGITS) - (MICRO_DIGITS - scale);
    }

    private static int countDigits(long value) {
        int count = 1;
        while (count < POWERS_OF_TEN.length && value >= POWERS_OF_TEN[count]) {
            count++;
        }
        return count;
    }

    private static int putDigits(byte[] to, int at, long value, int count) {
        long rest = value;
        int end = at + count;
        for (; end - at >= 2; end -= 2, rest /= 100) {
            putPair(to, end - 2, (int) (rest % 100));
        }
        if (end > at) {
            to[at] = (byte) ('0' + rest);
        }
        return at + count;
    }

    private static void putPair(byte[] to, int at, int value) {
        to[at] = (byte) ('0' + value / 10);
        to[at + 1] = (byte) ('0' + value % 10);
    }

    private static int putText(byte[] to, int at, String text) {
        System.arraycopy(text.getBytes(US_ASCII), 0, to, at, text.length());
        return at + text.length();
    }
}
