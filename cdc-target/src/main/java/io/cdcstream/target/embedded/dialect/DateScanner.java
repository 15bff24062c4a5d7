package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Month;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code str_to_date}: reads text by a format, ignoring blanks and whatever follows the last field. */
final class DateScanner {
    private static final String KNOWN = "YymcdeHkhIlisSfpbMTr";
    private static final Pattern SPECIFIER = Pattern.compile("%(.?)", Pattern.DOTALL);

    private final String text;
    private int at;
    private int year = -1;
    private int month;
    private int day;
    private int hour;
    private int minute;
    private int second;
    private int micros;
    private boolean twelveHours;
    private boolean afternoon;

    private DateScanner(String text) {
        this.text = text;
    }

    /** The type that a format gives. Refuses one that {@link #scan} cannot follow. */
    static DataType typeOf(String format) {
        String used = SPECIFIER
                .matcher(DateFormats.standard(format))
                .results()
                .map(found -> found.group(1))
                .collect(joining());
        for (int i = 0; i < used.length(); i++) {
            if (KNOWN.indexOf(used.charAt(i)) < 0) {
                throw Refusals.unsupported("Reading a date with %" + used.charAt(i));
            }
        }
        if (!used.matches("(?=.*[Yy])(?=.*[mcbM])(?=.*[de]).*")) {
            throw Refusals.unsupported(
                    "Reading a date without year, month and day", "Add what is missing with concat().");
        }
        return used.contains("f") ? Types.MOMENT : used.matches("[YymcbMde]*") ? DataType.DATE : DataType.datetime(0);
    }

    static @Nullable LocalDateTime scan(String text, String format) {
        DateScanner scanner = new DateScanner(text);
        try {
            scanner.follow(DateFormats.standard(format));
            return scanner.result();
        } catch (DateTimeException mismatch) {
            return null;
        }
    }

    private void follow(String format) {
        int next = 0;
        while (next < format.length()) {
            while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
                at++;
            }
            if (at == text.length()) {
                return;
            }
            char c = format.charAt(next++);
            if (c == '%' && next < format.length()) {
                field(format.charAt(next++));
            } else if (!Character.isWhitespace(c)) {
                require(text.charAt(at++) == c);
            }
        }
    }

    private void field(char specifier) {
        int start = at;
        switch (specifier) {
            case 'Y', 'y' -> {
                int written = number(specifier == 'Y' ? 4 : 2);
                year = at - start <= 2 ? DateText.fullYear(written) : written;
            }
            case 'm', 'c' -> month = number(2);
            case 'b', 'M' -> month = monthName(specifier == 'b');
            case 'd', 'e' -> day = number(2);
            case 'H', 'k', 'h', 'I', 'l' -> {
                hour = number(2);
                twelveHours = specifier != 'H' && specifier != 'k';
            }
            case 'i' -> minute = number(2);
            case 's', 'S' -> second = number(2);
            case 'f' -> {
                int written = number(Types.MAX_SCALE_OF_TIME);
                micros = (int) (written * DateText.microsOfLastDigit(at - start));
            }
            case 'p' -> {
                afternoon = accept("PM");
                require(twelveHours && (afternoon || accept("AM")));
            }
            case 'T' -> follow("%H:%i:%s");
            case 'r' -> follow("%h:%i:%s %p");
            default -> require(false);
        }
    }

    private int number(int mostDigits) {
        int start = at;
        while (at < text.length() && at - start < mostDigits && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        require(at > start);
        return Integer.parseInt(text, start, at, 10);
    }

    private int monthName(boolean abbreviated) {
        for (Month candidate : Month.values()) {
            if (accept(abbreviated ? candidate.name().substring(0, 3) : candidate.name())) {
                return candidate.getValue();
            }
        }
        return 0;
    }

    private boolean accept(String word) {
        boolean found = text.regionMatches(true, at, word, 0, word.length());
        at += found ? word.length() : 0;
        return found;
    }

    private LocalDateTime result() {
        require(year >= 0 && (!twelveHours || (hour >= 1 && hour <= 12)));
        int hourOfDay = twelveHours ? hour % 12 + (afternoon ? 12 : 0) : hour;
        return LocalDateTime.of(year, month, day, hourOfDay, minute, second, micros * 1000);
    }

    private static void require(boolean matches) {
        if (!matches) {
            throw new DateTimeException("The text does not follow the format.");
        }
    }
}
