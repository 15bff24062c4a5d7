package io.cdcstream.target.embedded.dialect;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The errors of translation, and those that translated SQL raises when it runs. */
final class Refusals {
    private static final String MANUAL = "docs/functions.md lists what is supported.";
    private static final String OPEN = "<<doris: ";
    private static final String CLOSE = " :doris>>";
    private static final Pattern RAISED = Pattern.compile(OPEN + "(.*?)" + CLOSE, Pattern.DOTALL);
    private static final Pattern OUT_OF_RANGE = Pattern.compile("(?:Out of Range|Conversion) Error: (.*)");
    private static final Pattern BAD_PATTERN = Pattern.compile(
            "Invalid Input Error: ((?:missing|invalid (?:perl|escape|character class|repetition|named)|bad repetition"
                    + "|no argument for repetition|trailing \\\\|unexpected \\)|pattern too large).*)");
    private static final int LONGEST_SHOWN_VALUE = 60;

    private Refusals() {}

    static CdcException invalid(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }

    static CdcException unsupported(String what) {
        return invalid(what + " is not supported.", MANUAL);
    }

    static CdcException unsupported(String what, String fix) {
        return invalid(what + " is not supported.", fix);
    }

    /** For a {@link Routine} to throw. Only the text survives the way through DuckDB, so it is marked. */
    static IllegalArgumentException badValue(String message) {
        return new IllegalArgumentException(OPEN + message + CLOSE);
    }

    /** SQL that fails with a message when it is reached. */
    static String raise(String message) {
        return "error(" + DuckSql.literal(OPEN + message + CLOSE) + ")";
    }

    /** A value in quotes, short enough for a message. */
    static String shown(String value) {
        String start = Texts.substring(value, 1, LONGEST_SHOWN_VALUE);
        return "'" + start + (start.length() < value.length() ? "...'" : "'");
    }

    static @Nullable CdcException explain(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        Matcher raised = RAISED.matcher(message);
        if (raised.find()) {
            return invalid(raised.group(1), "");
        }
        Matcher range = OUT_OF_RANGE.matcher(message);
        if (range.find()) {
            return invalid("Arithmetic overflow: " + range.group(1), "Cast the operands to a wider type.");
        }
        Matcher pattern = BAD_PATTERN.matcher(message);
        if (pattern.find()) {
            return invalid("Invalid regular expression (" + pattern.group(1) + ").", "Use RE2's syntax.");
        }
        if (message.contains("More than one row returned by a subquery")) {
            return invalid("A subquery used as a value gave more than one row.", "Use IN, an aggregate or LIMIT 1.");
        }
        return null;
    }
}
