package io.cdcstream.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.LocalTime;

/** Values as Doris prints them. */
public final class ValueText {
    public static final long MICROS_PER_SECOND = 1_000_000;
    public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

    private static final int SMALLEST_PLAIN_EXPONENT = -4;
    private static final int LARGEST_PLAIN_DOUBLE_EXPONENT = 15;
    private static final int LARGEST_PLAIN_FLOAT_EXPONENT = 6;

    private ValueText() {}

    /** A value of {@link DataType.Storage#LONG} storage. */
    public static String ofLong(DataType type, long value) {
        byte[] text = new byte[Ascii.LONGEST];
        return new String(text, 0, Ascii.put(text, 0, type, value), ISO_8859_1);
    }

    public static String ofDouble(double value) {
        // Jackson's printer gives the shortest digits that read back exactly; the JDK's does so only from 19 on.
        return ofShortestDigits(NumberOutput.toString(value, true), LARGEST_PLAIN_DOUBLE_EXPONENT);
    }

    public static String ofFloat(float value) {
        return ofShortestDigits(NumberOutput.toString(value, true), LARGEST_PLAIN_FLOAT_EXPONENT);
    }

    /**
     * A TIME value: within a day as {@link LocalTime} prints it, else {@code [-]HH:MM:SS[.f]} with no trailing zeros.
     */
    public static String ofTime(long micros) {
        if (micros >= 0 && micros < MICROS_PER_DAY) {
            return LocalTime.ofNanoOfDay(micros * 1000).toString();
        }
        long magnitude = Math.abs(micros);
        StringBuilder text = new StringBuilder(micros < 0 ? "-" : "");
        appendClock(text, magnitude, 6);
        return text.toString().replaceFirst("\\.?0*$", "");
    }

    /** Appends {@code HH:MM:SS} and {@code scale} fractional digits. */
    public static void appendClock(StringBuilder text, long micros, int scale) {
        long seconds = micros / MICROS_PER_SECOND;
        appendTwoDigits(text, seconds / 3600).append(':');
        appendTwoDigits(text, seconds / 60 % 60).append(':');
        appendTwoDigits(text, seconds % 60);
        if (scale > 0) {
            text.append('.').append(Long.toString(MICROS_PER_SECOND + micros % MICROS_PER_SECOND), 1, 1 + scale);
        }
    }

    private static StringBuilder appendTwoDigits(StringBuilder text, long value) {
        return text.append(value < 10 ? "0" : "").append(value);
    }

    private static String ofShortestDigits(String javaText, int largestPlainExponent) {
        if (javaText.equals("NaN") || javaText.endsWith("Infinity")) {
            return javaText;
        }
        // Java gives no exponent from 0.001 up to 10,000,000, where Doris gives none either.
        if (javaText.indexOf('E') < 0) {
            return javaText.endsWith(".0") ? javaText.substring(0, javaText.length() - 2) : javaText;
        }
        String sign = javaText.startsWith("-") ? "-" : "";
        BigDecimal magnitude = new BigDecimal(javaText).abs().stripTrailingZeros();
        int exponent = magnitude.precision() - magnitude.scale() - 1;
        if (exponent >= SMALLEST_PLAIN_EXPONENT && exponent <= largestPlainExponent) {
            return sign + magnitude.toPlainString();
        }
        StringBuilder text = new StringBuilder(sign)
                .append(magnitude.movePointLeft(exponent).toPlainString())
                .append(exponent < 0 ? "e-" : "e+");
        return appendTwoDigits(text, Math.abs(exponent)).toString();
    }
}
