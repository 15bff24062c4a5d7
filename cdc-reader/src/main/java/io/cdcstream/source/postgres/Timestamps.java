package io.cdcstream.source.postgres;

import static io.cdcstream.data.ValueText.MICROS_PER_DAY;
import static io.cdcstream.data.ValueText.MICROS_PER_SECOND;
import static io.cdcstream.source.postgres.ValueDecoder.require;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.ValueText;
import io.cdcstream.data.WallClock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;

/** Dates and timestamps. Text is first turned into the server's own count since 2000, so both forms end alike. */
final class Timestamps {
    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay() - EPOCH_DAY;
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay() - EPOCH_DAY;
    private static final long EPOCH_MICROS = EPOCH_DAY * MICROS_PER_DAY;
    private static final byte[] INFINITY = "infinity".getBytes(US_ASCII);
    private static final byte[] BC = " BC".getBytes(US_ASCII);
    private static final byte[] UTC = "+00".getBytes(US_ASCII);

    private final WallClock wallClock;

    Timestamps(ZoneId zone) {
        wallClock = new WallClock(zone);
    }

    static Instant instant(long serverMicros) {
        return Instant.EPOCH.plus(serverMicros + EPOCH_MICROS, ChronoUnit.MICROS);
    }

    static void dateBinary(byte[] bytes, int from, int length, ColumnVector into) {
        long day = Numbers.fixed(bytes, from, length, Integer.BYTES);
        if (day == Integer.MAX_VALUE || day == Integer.MIN_VALUE) {
            appendInfinity(day < 0, into);
        } else {
            appendDate(day, into);
        }
    }

    static void dateText(byte[] bytes, int from, int length, ColumnVector into) {
        if (!appendIfInfinite(bytes, from, length, into)) {
            boolean beforeChrist = endsWith(bytes, from, from + length, BC);
            int end = from + length - (beforeChrist ? BC.length : 0);
            int endOfYear = endOfYear(bytes, from, end);
            require(end - endOfYear == "-MM-DD".length());
            appendDate(day(bytes, from, endOfYear, beforeChrist), into);
        }
    }

    void binary(byte[] bytes, int from, int length, ColumnVector into) {
        long micros = Numbers.fixed(bytes, from, length, Long.BYTES);
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            appendInfinity(micros < 0, into);
        } else {
            append(micros, into);
        }
    }

    /** {@code YYYY-MM-DD HH:MM:SS[.f][+00][ BC]}: our connections are in UTC. */
    void text(byte[] bytes, int from, int length, ColumnVector into) {
        if (appendIfInfinite(bytes, from, length, into)) {
            return;
        }
        boolean beforeChrist = endsWith(bytes, from, from + length, BC);
        int end = from + length - (beforeChrist ? BC.length : 0);
        end -= endsWith(bytes, from, end, UTC) ? UTC.length : 0;
        int endOfYear = endOfYear(bytes, from, end);
        int clock = endOfYear + "-MM-DD ".length();
        int at = clock + "HH:MM:SS".length();
        require(at == end || (at < end - 1 && end - at <= ".ffffff".length() && bytes[at] == '.'));
        long micros = MICROS_PER_SECOND
                * (field(bytes, clock, ' ', 23) * 3600L
                        + field(bytes, clock + 3, ':', 59) * 60L
                        + field(bytes, clock + 6, ':', 59));
        for (long unit = MICROS_PER_SECOND / 10; ++at < end; unit /= 10) {
            micros += Numbers.digit(bytes[at]) * unit;
        }
        append(Math.multiplyExact(day(bytes, from, endOfYear, beforeChrist), MICROS_PER_DAY) + micros, into);
    }

    private void append(long micros, ColumnVector into) {
        long second = Math.floorDiv(micros, MICROS_PER_SECOND) + EPOCH_MICROS / MICROS_PER_SECOND;
        long local = micros + wallClock.offsetMicros(second);
        long day = Math.floorDiv(local, MICROS_PER_DAY);
        if (day >= FIRST_DAY && day <= LAST_DAY) {
            into.appendLong(local + EPOCH_MICROS);
            if (wallClock.repeats(second)) {
                into.markAmbiguous();
            }
        } else {
            StringBuilder clock = new StringBuilder(" ");
            ValueText.appendClock(clock, Math.floorMod(local, MICROS_PER_DAY), 6);
            appendOutOfRange(day, clock.toString(), into);
        }
    }

    private static boolean appendIfInfinite(byte[] bytes, int from, int length, ColumnVector into) {
        if (!endsWith(bytes, from, from + length, INFINITY)) {
            return false;
        }
        boolean negative = bytes[from] == '-';
        require(length == INFINITY.length + (negative ? 1 : 0));
        appendInfinity(negative, into);
        return true;
    }

    private static boolean endsWith(byte[] bytes, int from, int end, byte[] suffix) {
        return end - from >= suffix.length
                && bytes[end - 1] == suffix[suffix.length - 1]
                && Arrays.equals(bytes, end - suffix.length, end, suffix, 0, suffix.length);
    }

    private static int endOfYear(byte[] bytes, int from, int end) {
        int at = from + "YYYY".length();
        while (at < end && bytes[at] != '-') {
            at++;
        }
        return at;
    }

    private static long day(byte[] bytes, int from, int endOfYear, boolean beforeChrist) {
        int year = Math.toIntExact(Numbers.digits(bytes, from, endOfYear - from));
        LocalDate date = LocalDate.of(
                beforeChrist ? 1 - year : year,
                field(bytes, endOfYear + 1, '-', 12),
                field(bytes, endOfYear + 4, '-', 31));
        return date.toEpochDay() - EPOCH_DAY;
    }

    /** Two digits that follow a separator. */
    private static int field(byte[] bytes, int at, char separator, int highest) {
        int value = Numbers.digit(bytes[at]) * 10 + Numbers.digit(bytes[at + 1]);
        require(bytes[at - 1] == separator && value <= highest);
        return value;
    }

    private static void appendDate(long day, ColumnVector into) {
        if (day >= FIRST_DAY && day <= LAST_DAY) {
            into.appendLong(day + EPOCH_DAY);
        } else {
            appendOutOfRange(day, "", into);
        }
    }

    private static void appendOutOfRange(long day, String clock, ColumnVector into) {
        LocalDate date = LocalDate.ofEpochDay(day + EPOCH_DAY);
        int year = date.getYear();
        into.appendUnrepresentable(String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s%s",
                year > 0 ? year : 1 - year,
                date.getMonthValue(),
                date.getDayOfMonth(),
                clock,
                year > 0 ? "" : " BC"));
    }

    private static void appendInfinity(boolean negative, ColumnVector into) {
        into.appendUnrepresentable(negative ? "-infinity" : "infinity");
    }
}
