package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.source.jdbc.Connections;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Decodes the binlog's text, which is in each column's own character set.
 *
 * <p>Legacy sets are decoded by tables fetched from the server. The JDK's tables of the same names differ from MySQL's in
 * places, and the snapshot gets the server's conversion.
 */
final class Charsets {
    /** Appends stored text as UTF-8. */
    interface Decoder {
        void append(ColumnVector out, byte[] bytes, int offset, int length);
    }

    private static final Set<String> UTF_8_NAMES = Set.of("utf8mb4", "utf8mb3", "utf8");
    private static final Map<String, Charset> UNICODE = Map.of(
            "ucs2", StandardCharsets.UTF_16BE,
            "utf16", StandardCharsets.UTF_16BE,
            "utf16le", StandardCharsets.UTF_16LE,
            "utf32", Charset.forName("UTF-32BE"));
    /** They have characters of three bytes, which the tables here do not hold. */
    private static final Set<String> UNSUPPORTED = Set.of("ujis", "eucjpms");

    private static final String GB18030 = "gb18030";
    private static final String EVERY_CODE = """
            SELECT code, CONVERT(CHAR(code USING %1$s) USING utf8mb4) FROM (
              SELECT ((a.n * 16 + b.n) * 16 + c.n) * 16 + d.n AS code FROM %2$s a, %2$s b, %2$s c, %2$s d) codes
            WHERE (code < 256 OR code >= 32768) AND CHAR_LENGTH(CHAR(code USING %1$s)) = 1
              AND LENGTH(CHAR(code USING %1$s)) = IF(code < 256, 1, 2)
            """;

    private final Connections connections;
    private final Map<String, Decoder> fetched = new ConcurrentHashMap<>();

    Charsets(Connections connections) {
        this.connections = connections;
    }

    static boolean supports(String charset) {
        return !UNSUPPORTED.contains(charset) && charset.matches("\\w+");
    }

    Decoder decoder(String charset) {
        Charset unicode = UNICODE.get(charset);
        if (unicode != null) {
            // Some of the JDK's decoders swallow a leading byte order mark, so each value gets a blank in front.
            byte[] blank = " ".getBytes(unicode);
            return (out, bytes, offset, length) -> {
                ByteBuffer padded =
                        ByteBuffer.allocate(blank.length + length).put(blank).put(bytes, offset, length);
                out.appendText(new String(padded.array(), unicode).substring(1));
            };
        }
        return UTF_8_NAMES.contains(charset) ? ColumnVector::appendText : fetched.computeIfAbsent(charset, this::fetch);
    }

    private Decoder fetch(String charset) {
        String digits =
                IntStream.range(0, 16).mapToObj(n -> "SELECT " + n + " AS n").collect(joining(" UNION ALL ", "(", ")"));
        int[] codePoints = new int[1 << 16];
        Arrays.fill(codePoints, -1);
        connections
                .query(
                        EVERY_CODE.formatted(charset, digits),
                        row -> Map.entry(row.getInt(1), row.getString(2).codePointAt(0)))
                .forEach(code -> codePoints[code.getKey()] = code.getValue());
        boolean asciiCompatible = IntStream.range(0, 128).allMatch(code -> codePoints[code] == code);
        return (out, bytes, offset, length) -> {
            if (asciiCompatible && isAscii(bytes, offset, length)) {
                out.appendText(bytes, offset, length);
            } else {
                out.appendText(decode(charset, codePoints, new ByteReader(bytes, offset, offset + length)));
            }
        };
    }

    private static String decode(String charset, int[] codePoints, ByteReader in) {
        StringBuilder text = new StringBuilder(in.remaining());
        while (in.remaining() > 0) {
            int start = in.position();
            int code = in.u8();
            if (codePoints[code] < 0
                    && in.remaining() > 0
                    && codePoints[code << 8 | in.from(0).u8()] >= 0) {
                code = code << 8 | in.u8();
            }
            if (codePoints[code] >= 0) {
                text.appendCodePoint(codePoints[code]);
            } else if (charset.equals(GB18030) && in.remaining() >= 3) {
                in.take(3);
                text.append(new String(in.array(), start, 4, Charset.forName(GB18030)));
            } else {
                // As the server converts a byte that is no character.
                text.append('?');
            }
        }
        return text.toString();
    }

    private static boolean isAscii(byte[] bytes, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            if (bytes[i] < 0) {
                return false;
            }
        }
        return true;
    }
}
