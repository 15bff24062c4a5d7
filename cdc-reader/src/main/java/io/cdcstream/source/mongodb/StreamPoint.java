package io.cdcstream.source.mongodb;

import io.cdcstream.change.LogPoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * A place in the oplog.
 *
 * <p>The time decides, and not the token: the server refuses an event's token once the stream's filter has lost that
 * event's collection, and tokens of two releases do not compare.
 *
 * @param next the first cluster time that is not passed, with its seconds in the high half
 * @param token the server's resume token for this place, if it gave one
 */
record StreamPoint(long next, @Nullable String token) implements LogPoint {
    private static final String TIME = "cluster_time";
    private static final String TOKEN = "resume_token";
    /** The only field of a token as drivers print it. */
    static final String TOKEN_DATA = "_data";

    private static final Pattern TIME_TEXT = Pattern.compile("([0-9]{1,10}):([0-9]{1,10})");
    /** A type mark and the cluster time come first. */
    private static final Pattern TOKEN_TEXT = Pattern.compile("82([0-9A-F]{16})[0-9A-F]+");

    private static final long LARGEST_PART = 0xFFFF_FFFFL;

    static StreamPoint before(long time) {
        return new StreamPoint(time, null);
    }

    static StreamPoint after(long time) {
        return before(time + 1);
    }

    static StreamPoint after(String token) {
        return new StreamPoint(timeOf(token) + 1, token);
    }

    static StreamPoint of(Map<String, String> fields) {
        String given = fields.getOrDefault(TOKEN, fields.get(TOKEN_DATA));
        String token = given == null ? null : given.strip().toUpperCase(Locale.ROOT);
        String time = fields.get(TIME);
        if (!Set.of(TIME, TOKEN, TOKEN_DATA).containsAll(fields.keySet())) {
            throw incorrect("it has the fields " + String.join(", ", fields.keySet()));
        }
        if (token != null && (!TOKEN_TEXT.matcher(token).matches() || token.length() % 2 != 0)) {
            throw incorrect("its token is not the _data of a resume token");
        }
        if (time != null) {
            return new StreamPoint(parseTime(time.strip()), token);
        }
        if (token == null) {
            throw incorrect("it is empty");
        }
        return new StreamPoint(timeOf(token), token);
    }

    private static long parseTime(String text) {
        Matcher parts = TIME_TEXT.matcher(text);
        if (parts.matches()) {
            long seconds = Long.parseLong(parts.group(1));
            long increment = Long.parseLong(parts.group(2));
            if (seconds > 0 && seconds <= LARGEST_PART && increment <= LARGEST_PART) {
                return seconds << 32 | increment;
            }
        }
        throw incorrect("\"%s\" is \"%s\", which is not seconds:increment".formatted(TIME, text));
    }

    private static CdcException incorrect(String cause) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "Incorrect offset: " + cause + ".",
                "For MongoDB give {\"resume_token\":\"82...\"}, {\"cluster_time\":\"1740787200:1\"} or {\"timestamp\":\"2025-03-01 08:00:00\"}.");
    }

    static long timeOf(String token) {
        return Long.parseUnsignedLong(token, 2, 18, 16);
    }

    static String format(long time) {
        return (time >>> 32) + ":" + (time & LARGEST_PART);
    }

    static Instant instant(long time) {
        return Instant.ofEpochSecond(time >>> 32);
    }

    /** Whether a user's token lies among the events of {@link #next}, where only the server can place it. */
    boolean needsToken() {
        return token != null && timeOf(token) == next;
    }

    /** The last cluster time that is passed. */
    BsonTimestamp passed() {
        return new BsonTimestamp(next - 1);
    }

    boolean hasPassed(long time) {
        return Long.compareUnsigned(next, time) > 0;
    }

    @Override
    public Map<String, String> fields() {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put(TIME, format(next));
        if (token != null) {
            fields.put(TOKEN, token);
        }
        return fields;
    }

    @Override
    public boolean reaches(LogPoint other) {
        return Long.compareUnsigned(next, ((StreamPoint) other).next) >= 0;
    }

    @Override
    public long byteSize() {
        return 64L + (token == null ? 0 : token.length());
    }

    @Override
    public String toString() {
        return "cluster time %s (%s)".formatted(format(next), instant(next));
    }
}
