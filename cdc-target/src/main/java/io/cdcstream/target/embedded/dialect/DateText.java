package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times that are written as text or as a number, read as Doris 4 reads them. Null stands for neither. */
final class DateText {
    /** As a scale: drop the fraction instead of rounding it. */
    static final int NO_FRACTION = -1;

    private static final String SEPARATOR = "[\\p{ASCII}&&[^\\p{Alnum}]]";
    private static final String FRACTION = "(?:\\.(\\d*+))?";
    private static final String ZONE = "\\s*+([+-]\\d{1,2}(?::?(?:00|30|45))?|[A-Za-z]\\S*+)?";
    private static final List<Pattern> DATES = List.of(
            Pattern.compile("(\\d{4}|\\d\\d)" + SEPARATOR + "(\\d\\d?)" + SEPARATOR + "(\\d\\d?)(?:[ T:](.+))?"),
            Pattern.compile("(\\d{4}|\\d\\d)(\\d\\d)(\\d\\d)(?:[ T](.+))?"),
            Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(\\d{6}(?!\\d).*)"));
    private static final List<Pattern> TIMES = List.of(
            Pattern.compile("(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)" + FRACTION + ")?)?" + ZONE),
            Pattern.compile("(\\d\\d)(?:(\\d\\d)(?:(\\d\\d)" + FRACTION + ")?)?" + ZONE),
            Pattern.compile("(\\d\\d?)" + SEPARATOR + "(\\d\\d?)" + SEPARATOR + "(\\d\\d?)" + FRACTION + ZONE));
    private static final Pattern NUMBER = Pattern.compile("(\\d{3,6}|\\d{8}|\\d{14})(\\.\\d+)?");
    private static final int FIRST_SHORT_YEAR = 70;

    /** The fields as written; {@code fraction} is null if there is no time of day. */
    private record Written(
            LocalDateTime time,
            @Nullable String fraction,
            @Nullable ZoneId zone) {}

    private DateText() {}

    /** The value in {@code zone}, rounded to {@code scale} fractional digits. */
    static @Nullable LocalDateTime parse(String text, int scale, ZoneId zone) {
        Written written = read(text);
        if (written == null) {
            return null;
        }
        LocalDateTime time = written.time();
        if (written.fraction() != null && scale != NO_FRACTION) {
            long withNextDigit = Long.parseLong((written.fraction() + "0000000").substring(0, scale + 1));
            time = time.plusNanos((withNextDigit + 5) / 10 * microsOfLastDigit(scale) * 1000);
        }
        if (written.zone() != null) {
            time = time.atZone(written.zone()).withZoneSameInstant(zone).toLocalDateTime();
        }
        return Dates.isInRange(time) ? time : null;
    }

    /** The digits fill the date from its right end, as in 240131 or 20240131235959.5. */
    static @Nullable LocalDateTime fromNumber(String digits, int scale) {
        Matcher number = NUMBER.matcher(digits);
        if (!number.matches()) {
            return null;
        }
        String whole = "0".repeat(Math.max(0, 6 - number.group(1).length())) + number.group(1);
        String time = whole.length() > 8 ? "" : "T000000";
        return parse(whole + time + Objects.requireNonNullElse(number.group(2), ""), scale, ZoneOffset.UTC);
    }

    /** The narrowest type that holds what the text says. */
    static @Nullable DataType typeOf(String text) {
        Written written = read(text);
        if (written == null) {
            return null;
        }
        String fraction = written.fraction();
        return fraction == null
                ? DataType.DATE
                : DataType.datetime(Math.min(fraction.replaceFirst("0+$", "").length(), Types.MAX_SCALE_OF_TIME));
    }

    static long microsOfLastDigit(int scale) {
        return (long) Math.pow(10, Types.MAX_SCALE_OF_TIME - scale);
    }

    static int fullYear(int twoDigits) {
        return twoDigits + (twoDigits < FIRST_SHORT_YEAR ? 2000 : 1900);
    }

    private static @Nullable Written read(String text) {
        Matcher date = match(DATES, text.trim());
        if (date == null) {
            return null;
        }
        try {
            int year = date.group(1).length() == 2 ? fullYear(number(date, 1)) : number(date, 1);
            LocalDate day = LocalDate.of(year, number(date, 2), number(date, 3));
            if (date.group(4) == null) {
                return new Written(day.atStartOfDay(), null, null);
            }
            Matcher time = match(TIMES, date.group(4));
            if (time == null) {
                return null;
            }
            ZoneId zone = time.group(5) == null ? null : Dates.findZone(time.group(5));
            return time.group(5) != null && zone == null
                    ? null
                    : new Written(
                            day.atTime(number(time, 1), number(time, 2), number(time, 3)),
                            Objects.requireNonNullElse(time.group(4), ""),
                            zone);
        } catch (DateTimeException notInCalendar) {
            return null;
        }
    }

    private static @Nullable Matcher match(List<Pattern> forms, String text) {
        for (Pattern form : forms) {
            Matcher matcher = form.matcher(text);
            if (matcher.matches()) {
                return matcher;
            }
        }
        return null;
    }

    private static int number(Matcher fields, int group) {
        return fields.group(group) == null ? 0 : Integer.parseInt(fields.group(group));
    }
}
