package io.cdcstream.source.postgres;

import static io.cdcstream.data.ValueText.MICROS_PER_DAY;
import static io.cdcstream.data.ValueText.MICROS_PER_SECOND;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.ValueText;
import io.cdcstream.data.WallClock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Dates and timestamps. Text is first turned into the server's own count since 2000, so both forms end alike. */
final class Timestamps {
    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay() - EPOCH_DAY;
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay() - EPOCH_DAY;
    private static final long EPOCH_MICROS = EPOCH_DAY * MICROS_PER_DAY;

    private final WallClock wallClock;

    Timestamps(ZoneId zone) {
        wallClock = new WallClock(zone);
    }

    static Instant instant(long serverMicros) {
        return Instant.EPOCH.plus(serverMicros + EPOCH_MICROS, ChronoUnit.MICROS);
    }

    static void dateBinary(byte[] bytes, int from, int length, ColumnVector into) {
        long day = Numbers.bigEndian(bytes, from, length);
        if (day == Integer.MAX_VALUE || day == Integer.MIN_VALUE) {
            appendInfinity(day < 0, into);
        } else {
            appendDate(day, into);
        }
    }

    static void dateText(byte[] bytes, int from, int length, ColumnVector into) {
        if (bytes[from + length - 1] == 'y') {
            appendInfinity(bytes[from] == '-', into);
        } else {
            appendDate(day(bytes, from, endOfYear(bytes, from), from + length), into);
        }
    }

    void binary(byte[] bytes, int from, int length, ColumnVector into) {
        long micros = Numbers.bigEndian(bytes, from, length);
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            appendInfinity(micros < 0, into);
        } else {
            append(micros, into);
        }
    }

    /** {@code YYYY-MM-DD HH:MM:SS[.f][+00][ BC]}: our connections are in UTC. */
    void text(byte[] bytes, int from, int length, ColumnVector into) {
        int end = from + length;
        if (bytes[end - 1] == 'y') {
            appendInfinity(bytes[from] == '-', into);
            return;
        }
        int endOfYear = endOfYear(bytes, from);
        int clock = endOfYear + "-MM-DD ".length();
        long micros = MICROS_PER_SECOND
                * (Numbers.digits(bytes, clock, 2) * 3600
                        + Numbers.digits(bytes, clock + 3, 2) * 60
                        + Numbers.digits(bytes, clock + 6, 2));
        int at = clock + "HH:MM:SS".length();
        if (at < end && bytes[at] == '.') {
            for (long unit = MICROS_PER_SECOND / 10; ++at < end && bytes[at] >= '0'; unit /= 10) {
                micros += (bytes[at] - '0') * unit;
            }
        }
        append(day(bytes, from, endOfYear, end) * MICROS_PER_DAY + micros, into);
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

    private static int endOfYear(byte[] bytes, int from) {
        int at = from + "YYYY".length();
        while (bytes[at] != '-') {
            at++;
        }
        return at;
    }

    private static long day(byte[] bytes, int from, int endOfYear, int end) {
        int year = (int) Numbers.digits(bytes, from, endOfYear - from);
        int month = (int) Numbers.digits(bytes, endOfYear + 1, 2);
        int day = (int) Numbers.digits(bytes, endOfYear + 4, 2);
        return LocalDate.of(bytes[end - 1] == 'C' ? 1 - year : year, month, day).toEpochDay() - EPOCH_DAY;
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
