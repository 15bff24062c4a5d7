package io.cdcstream.target.embedded.dialect;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers that are written as text, read as Doris 4 reads them. Null stands for text that is no number. */
final class NumberText {
    /** Longer digits or larger exponents fit no exact type, and would be costly to work with. */
    private static final int MOST_DIGITS = 2000;

    private static final String PLAIN = "[+-]?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)";
    private static final Pattern WITHOUT_EXPONENT = Pattern.compile("\\s*+(" + PLAIN + ")\\s*+");
    private static final Pattern ANY = Pattern.compile("\\s*+(" + PLAIN + "(?:[eE][+-]?\\d{1,9})?)\\s*+");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)\\s*+([+-]?)(inf|infinity|nan)\\s*+");

    private NumberText() {}

    static @Nullable Boolean truth(String text) {
        return switch (text.trim().toLowerCase(Locale.ROOT)) {
            case "1", "t", "true", "yes", "on" -> true;
            case "0", "f", "false", "no", "off" -> false;
            default -> null;
        };
    }

    static @Nullable BigDecimal decimal(String text) {
        return read(ANY, text);
    }

    static @Nullable String wholePart(String text) {
        BigDecimal value = read(WITHOUT_EXPONENT, text);
        return value == null ? null : value.toBigInteger().toString();
    }

    static @Nullable String rounded(String text, int scale) {
        BigDecimal value = decimal(text);
        return value == null
                ? null
                : value.setScale(scale, RoundingMode.HALF_UP).toPlainString();
    }

    static boolean hasDigitsBeyond(String text, int scale) {
        BigDecimal value = decimal(text);
        return value != null && value.stripTrailingZeros().scale() > scale;
    }

    static @Nullable Double floating(String text) {
        if (ANY.matcher(text).matches()) {
            return Double.valueOf(text);
        }
        Matcher special = NOT_FINITE.matcher(text);
        if (!special.matches()) {
            return null;
        }
        return Double.valueOf(special.group(2).equalsIgnoreCase("nan") ? "NaN" : special.group(1) + "Infinity");
    }

    static @Nullable String quotient(String dividend, String divisor, int scale) {
        BigDecimal by = new BigDecimal(divisor);
        return by.signum() == 0
                ? null
                : new BigDecimal(dividend).divide(by, scale, RoundingMode.DOWN).toPlainString();
    }

    static String product(String left, String right, int scale) {
        return new BigDecimal(left)
                .multiply(new BigDecimal(right))
                .setScale(scale, RoundingMode.HALF_UP)
                .toPlainString();
    }

    private static @Nullable BigDecimal read(Pattern form, String text) {
        Matcher number = form.matcher(text);
        if (!number.matches() || number.group(1).length() > MOST_DIGITS) {
            return null;
        }
        BigDecimal value = new BigDecimal(number.group(1));
        return Math.abs(value.scale()) > MOST_DIGITS ? null : value;
    }
}
