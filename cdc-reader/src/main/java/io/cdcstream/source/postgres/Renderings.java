package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.ValueDecoder.require;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.ValueText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns PostgreSQL's text into Doris's, for the types that Doris shows as strings in a form of its own. */
final class Renderings {
    private static final Pattern TIME_WITH_ZONE = Pattern.compile("([0-9:.]+)([+-])([0-9:]+)");
    private static final Pattern INTERVAL =
            Pattern.compile("(?:\\+?(-?\\d{1,10}) years? ?)?(?:\\+?(-?\\d{1,10}) mons? ?)?"
                    + "(?:\\+?(-?\\d{1,10}) days? ?)?(?:\\+?(-?)(\\d{2,10}):(\\d\\d):([0-9.]{2,9}))?");
    private static final Pattern CLOCK = Pattern.compile("(\\d\\d)(?::(\\d\\d)(?::(\\d\\d(?:\\.\\d{1,6})?))?)?");
    private static final Pattern POINT = Pattern.compile("\\(([\\w.+-]+,[\\w.+-]+)\\)");
    private static final long NANOS_PER_MICRO = 1000;

    private Renderings() {}

    static String time(String text) {
        return ValueText.ofTime(clockMicros(text));
    }

    static String timeWithZone(String text) {
        Matcher parts = matched(TIME_WITH_ZONE, text);
        long offset = clockMicros(parts.group(3)) * (parts.group(2).equals("-") ? -1 : 1);
        long micros = Math.floorMod(clockMicros(parts.group(1)) - offset, ValueText.MICROS_PER_DAY);
        return DateTimeFormatter.ISO_OFFSET_TIME.format(
                OffsetTime.of(LocalTime.ofNanoOfDay(micros * NANOS_PER_MICRO), ZoneOffset.UTC));
    }

    static String interval(String text) {
        if (text.equals("infinity") || text.equals("-infinity")) {
            return text;
        }
        Matcher parts = matched(INTERVAL, text);
        String sign = parts.group(4);
        return "P%sY%sM%sDT%sH%sM%sS"
                .formatted(
                        field("", parts.group(1)),
                        field("", parts.group(2)),
                        field("", parts.group(3)),
                        field(sign, parts.group(5)),
                        field(sign, parts.group(6)),
                        field(sign, parts.group(7)));
    }

    /** Base64 of the number that the bits spell, lowest byte first. */
    static String bits(String text) {
        byte[] bytes = new byte[(text.length() + 7) / 8];
        for (int bit = 0; bit < text.length(); bit++) {
            char digit = text.charAt(text.length() - 1 - bit);
            require(digit == '0' || digit == '1');
            bytes[bit / 8] |= (byte) ((digit - '0') << (bit % 8));
        }
        return Base64.getEncoder().encodeToString(bytes);
    }

    static String point(String text) {
        return "{\"coordinates\":[" + matched(POINT, text).group(1) + "],\"type\":\"Point\",\"srid\":0}";
    }

    /** From {@code "a"=>"1", "b"=>NULL}. */
    static String hstore(String text) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        for (int at = 0; at < text.length(); ) {
            StringBuilder key = new StringBuilder();
            at = after("=>", text, unquote(text, at == 0 ? 0 : after(", ", text, at), key));
            if (text.charAt(at) == '"') {
                StringBuilder value = new StringBuilder();
                at = unquote(text, at, value);
                json.put(key.toString(), value.toString());
            } else {
                at = after("NULL", text, at);
                json.putNull(key.toString());
            }
        }
        return json.toString();
    }

    /** Reads the double-quoted string at {@code from}, and gives the index after it. */
    static int unquote(String text, int from, StringBuilder into) {
        int at = after("\"", text, from);
        for (; text.charAt(at) != '"'; at++) {
            into.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
        }
        return at + 1;
    }

    /** The index after the expected text. */
    static int after(String expected, String text, int at) {
        require(text.startsWith(expected, at));
        return at + expected.length();
    }

    static void byteaBinary(byte[] bytes, int from, int length, ColumnVector into) {
        ByteBuffer base64 = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, from, length));
        int arrayOffset = base64.arrayOffset();
        into.appendText(base64.array(), arrayOffset, base64.limit());
    }

    /** From {@code \x0aff}. */
    static void byteaText(byte[] bytes, int from, int length, ColumnVector into) {
        require(length >= 2 && length % 2 == 0 && bytes[from] == '\\' && bytes[from + 1] == 'x');
        byte[] raw = new byte[length / 2 - 1];
        for (int i = 0, at = from + 2; i < raw.length; i++, at += 2) {
            raw[i] = (byte) (HexFormat.fromHexDigit(bytes[at]) << 4 | HexFormat.fromHexDigit(bytes[at + 1]));
        }
        byteaBinary(raw, 0, raw.length, into);
    }

    /** From {@code HH[:MM[:SS[.f]]]}. */
    private static long clockMicros(String text) {
        Matcher parts = matched(CLOCK, text);
        String seconds = Objects.requireNonNullElse(parts.group(3), "0");
        long minutes =
                Long.parseLong(parts.group(1)) * 60 + Long.parseLong(Objects.requireNonNullElse(parts.group(2), "0"));
        return minutes * 60 * ValueText.MICROS_PER_SECOND
                + new BigDecimal(seconds).movePointRight(6).longValueExact();
    }

    private static String field(@Nullable String sign, @Nullable String digits) {
        return digits == null ? "0" : new BigDecimal(sign + digits).toPlainString();
    }

    private static Matcher matched(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        require(!text.isEmpty() && matcher.matches());
        return matcher;
    }
}
