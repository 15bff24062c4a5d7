package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cdcstream.data.ValueText;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Quoting;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Turns a binary parameter into a SQL literal. Whatever it holds, it stays one value. */
final class ParameterLiterals {
    private static final int UNSIGNED_FLAG = 0x8000;
    private static final long LONGEST_TIME_DAYS = 1_000_000;
    private static final Pattern DECIMAL = Pattern.compile("[+-]?([0-9]++\\.?[0-9]*+|\\.[0-9]++)([eE][+-]?[0-9]++)?");

    private ParameterLiterals() {}

    /** {@code declared} is a type code, with flags in its high byte. */
    static String literal(int declared, PayloadReader in, Function<byte[], String> decode) {
        FieldType type = FieldType.of(declared & 0xFF);
        return switch (type) {
            case NULL -> "NULL";
            case TINY, SHORT, YEAR, LONG, INT24, LONGLONG -> {
                long bits = in.unsigned(type.integerWidth());
                int unused = Long.SIZE - type.integerWidth() * Byte.SIZE;
                yield (declared & UNSIGNED_FLAG) != 0
                        ? Long.toUnsignedString(bits)
                        : Long.toString((bits << unused) >> unused);
            }
            case FLOAT -> number(ValueText.ofFloat(Float.intBitsToFloat(in.int4())));
            case DOUBLE -> number(ValueText.ofDouble(Double.longBitsToDouble(in.unsigned(Long.BYTES))));
            case DECIMAL, NEWDECIMAL -> number(new String(in.lengthPrefixed(), US_ASCII));
            case DATE, DATETIME, TIMESTAMP -> Quoting.string(dateTime(type, in.lengthPrefixed()));
            case TIME -> Quoting.string(time(in.lengthPrefixed()));
            case JSON, BLOB, VAR_STRING, STRING -> Quoting.string(decode.apply(in.lengthPrefixed()));
        };
    }

    private static String number(String text) {
        if (!DECIMAL.matcher(text).matches()) {
            throw new SqlFailure(SqlError.WRONG_ARGUMENTS, "A numeric parameter is not a finite number.");
        }
        return text;
    }

    private static String dateTime(FieldType type, byte[] value) {
        PayloadReader in = withZeros(value);
        StringBuilder text =
                new StringBuilder(String.format(Locale.ROOT, "%04d-%02d-%02d", in.int2(), in.int1(), in.int1()));
        return type == FieldType.DATE ? text.toString() : clock(text.append(' '), 0, in);
    }

    private static String time(byte[] value) {
        PayloadReader in = withZeros(value);
        StringBuilder sign = new StringBuilder(in.int1() == 0 ? "" : "-");
        return clock(sign, in.unsigned(4), in);
    }

    private static String clock(StringBuilder text, long days, PayloadReader in) {
        long seconds = ((days * 24 + in.int1()) * 60 + in.int1()) * 60 + in.int1();
        long micros = in.unsigned(4);
        if (days > LONGEST_TIME_DAYS || micros >= ValueText.MICROS_PER_SECOND) {
            throw new SqlFailure(SqlError.WRONG_ARGUMENTS, "A time parameter is out of range.");
        }
        ValueText.appendClock(text, seconds * ValueText.MICROS_PER_SECOND + micros, micros == 0 ? 0 : 6);
        return text.toString();
    }

    /** Clients leave out the last fields of a date or time when those are zero. */
    private static PayloadReader withZeros(byte[] value) {
        return new PayloadReader(Arrays.copyOf(value, 12));
    }
}
