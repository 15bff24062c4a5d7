package io.cdcstream.source.postgres;

import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in the write-ahead log. A reader that starts here gets the transactions whose commit record begins here or later. */
record Lsn(long value) implements LogPoint {
    private static final String FIELD = "lsn";
    private static final Pattern SERVER_FORM = Pattern.compile("(\\p{XDigit}{1,7})/(\\p{XDigit}{1,8})");

    static Lsn of(Position position) {
        String text = position.boundary().getOrDefault(FIELD, "").strip();
        if (text.matches("[0-9]{1,18}")) {
            return new Lsn(Long.parseLong(text));
        }
        Matcher hex = SERVER_FORM.matcher(text);
        throw new CdcException(
                ErrorCode.INVALID_STATEMENT,
                text.isEmpty()
                        ? "Incorrect offset: a PostgreSQL position needs the field \"lsn\"."
                        : "Incorrect offset: \"lsn\" is %s, which is not a decimal number.".formatted(text),
                hex.matches()
                        ? "Write it as {\"lsn\":\"%d\"}."
                                .formatted(Long.parseLong(hex.group(1), 16) << 32 | Long.parseLong(hex.group(2), 16))
                        : "Give {\"lsn\":\"<decimal>\"}, as SELECT pg_current_wal_lsn() - '0/0' prints it.");
    }

    @Override
    public Map<String, String> fields() {
        return Map.of(FIELD, Long.toString(value));
    }

    @Override
    public boolean reaches(LogPoint other) {
        return value >= ((Lsn) other).value;
    }

    Position toPosition() {
        return new Position(fields(), 0);
    }

    String serverForm() {
        return "%X/%X".formatted(value >>> 32, (int) value);
    }

    @Override
    public String toString() {
        return value + " (" + serverForm() + ")";
    }
}
