package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.ValueText;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Calendar arithmetic and time zones as in Doris, whose years run from 0 to 9999. */
final class Dates {
    private static final LocalDateTime EPOCH = LocalDateTime.of(1970, 1, 1, 0, 0);
    private static final int LAST_YEAR = 9999;
    private static final int LARGEST_OFFSET_MINUTES = 14 * 60;
    private static final Pattern OFFSET = Pattern.compile("(?:UTC|GMT|UT)?([+-])(\\d\\d?)(?::?([0-5]\\d))?");
    private static final Map<String, String> ZONE_NAMES = zoneNames();

    private Dates() {}

    static LocalDateTime ofMicros(long micros) {
        return EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    static long micros(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * ValueText.MICROS_PER_SECOND + time.get(ChronoField.MICRO_OF_SECOND);
    }

    static boolean isInRange(LocalDateTime time) {
        return time.getYear() >= 0 && time.getYear() <= LAST_YEAR;
    }

    static LocalDateTime shift(LocalDateTime time, long amount, ChronoUnit unit) {
        try {
            return inRange(time.plus(amount, unit));
        } catch (DateTimeException | ArithmeticException farOutside) {
            throw outOfRange();
        }
    }

    /** Whole months, where the last day of a shorter month is as good as any later day. */
    static long monthsBetween(LocalDateTime start, LocalDateTime end) {
        if (end.isBefore(start)) {
            return -monthsBetween(end, start);
        }
        long months = (end.getYear() - start.getYear()) * 12L + end.getMonthValue() - start.getMonthValue();
        return start.plusMonths(months).isAfter(end) ? months - 1 : months;
    }

    static LocalDateTime fromEpoch(long micros, ZoneId zone) {
        if (micros < 0) {
            throw Refusals.badValue("A Unix timestamp must not be negative.");
        }
        return convert(ofMicros(micros), ZoneOffset.UTC, zone);
    }

    /** Times before 1970 give 0. */
    static long toEpoch(LocalDateTime time, ZoneId zone) {
        long offset = time.atZone(zone).getOffset().getTotalSeconds();
        return Math.max(0, micros(time.atZone(zone).toLocalDateTime()) - offset * ValueText.MICROS_PER_SECOND);
    }

    static LocalDateTime convert(LocalDateTime time, ZoneId from, ZoneId to) {
        return inRange(time.atZone(from).withZoneSameInstant(to).toLocalDateTime());
    }

    static ZoneId zone(String name) {
        ZoneId zone = findZone(name);
        if (zone == null) {
            throw Refusals.badValue(
                    "Unknown time zone " + Refusals.shown(name) + ". Write it as +08:00 or Asia/Shanghai.");
        }
        return zone;
    }

    static @Nullable ZoneId findZone(String name) {
        String known = ZONE_NAMES.get(name.toLowerCase(Locale.ROOT));
        if (known != null) {
            return ZoneId.of(known);
        }
        Matcher offset = OFFSET.matcher(name);
        if (!offset.matches()) {
            return null;
        }
        int minutes = Integer.parseInt(offset.group(2)) * 60
                + Integer.parseInt(Objects.requireNonNullElse(offset.group(3), "0"));
        return minutes > LARGEST_OFFSET_MINUTES
                ? null
                : ZoneOffset.ofTotalSeconds(minutes * (offset.group(1).equals("-") ? -60 : 60));
    }

    private static Map<String, String> zoneNames() {
        Map<String, String> names = new HashMap<>();
        ZoneId.getAvailableZoneIds().forEach(id -> names.put(id.toLowerCase(Locale.ROOT), id));
        names.putAll(Map.of("z", "Z", "zulu", "Z", "cst", "+08:00"));
        return names;
    }

    private static LocalDateTime inRange(LocalDateTime time) {
        if (!isInRange(time)) {
            throw outOfRange();
        }
        return time;
    }

    private static IllegalArgumentException outOfRange() {
        return Refusals.badValue("A date is out of range: years run from 0000 to 9999.");
    }
}
