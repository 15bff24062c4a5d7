package io.cdcstream.target.embedded.dialect;

import java.time.LocalDateTime;
import java.util.Locale;
import java.util.Map;

/** The specifiers of {@code date_format}. */
final class DateFormats {
    private static final int LONGEST_FORMAT = 128;
    private static final Map<String, String> JAVA_STYLE =
            Map.of("yyyyMMdd", "%Y%m%d", "yyyy-MM-dd", "%Y-%m-%d", "yyyy-MM-dd HH:mm:ss", "%Y-%m-%d %H:%i:%s");

    private DateFormats() {}

    /** Replaces the three formats that Doris also takes in Java's style. */
    static String standard(String format) {
        return JAVA_STYLE.getOrDefault(format, format);
    }

    static String format(LocalDateTime time, String written) {
        if (written.length() > LONGEST_FORMAT) {
            throw Refusals.badValue("A date format has at most " + LONGEST_FORMAT + " characters.");
        }
        String format = standard(written);
        StringBuilder text = new StringBuilder();
        int at = 0;
        while (at < format.length()) {
            char c = format.charAt(at++);
            if (c == '%' && at < format.length()) {
                text.append(field(time, format.charAt(at++)));
            } else {
                text.append(c);
            }
        }
        return text.toString();
    }

    private static String field(LocalDateTime time, char specifier) {
        int clockHour = (time.getHour() + 11) % 12 + 1;
        return switch (specifier) {
            case 'a' -> name(time.getDayOfWeek()).substring(0, 3);
            case 'b' -> name(time.getMonth()).substring(0, 3);
            case 'c' -> padded(time.getMonthValue(), 1);
            case 'D' -> time.getDayOfMonth() + suffix(time.getDayOfMonth());
            case 'd' -> padded(time.getDayOfMonth(), 2);
            case 'e' -> padded(time.getDayOfMonth(), 1);
            case 'f' -> padded(time.getNano() / 1000, 6);
            case 'H' -> padded(time.getHour(), 2);
            case 'h', 'I' -> padded(clockHour, 2);
            case 'i' -> padded(time.getMinute(), 2);
            case 'j' -> padded(time.getDayOfYear(), 3);
            case 'k' -> padded(time.getHour(), 1);
            case 'l' -> padded(clockHour, 1);
            case 'M' -> name(time.getMonth());
            case 'm' -> padded(time.getMonthValue(), 2);
            case 'p' -> time.getHour() < 12 ? "AM" : "PM";
            case 'r' -> format(time, "%h:%i:%s %p");
            case 'S', 's' -> padded(time.getSecond(), 2);
            case 'T' -> format(time, "%H:%i:%s");
            case 'U', 'u', 'V', 'v' ->
                padded(Weeks.of(time.toLocalDate(), "UuVv".indexOf(specifier)).number(), 2);
            case 'W' -> name(time.getDayOfWeek());
            case 'w' -> padded(time.getDayOfWeek().getValue() % 7, 1);
            case 'X', 'x' ->
                padded(Weeks.of(time.toLocalDate(), specifier == 'X' ? 2 : 3).year(), 4);
            case 'Y' -> padded(time.getYear(), 4);
            case 'y' -> padded(time.getYear() % 100, 2);
            default -> String.valueOf(specifier);
        };
    }

    private static String name(Enum<?> dayOrMonth) {
        String name = dayOrMonth.name();
        return name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
    }

    private static String suffix(int day) {
        return switch (day) {
            case 1, 21, 31 -> "st";
            case 2, 22 -> "nd";
            case 3, 23 -> "rd";
            default -> "th";
        };
    }

    private static String padded(int value, int width) {
        String digits = Integer.toString(value);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }
}
