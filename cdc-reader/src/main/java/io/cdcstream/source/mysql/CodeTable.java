package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.source.jdbc.Connections;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What each character of a legacy character set is in Unicode. The server is asked, since the JDK's tables of the same
 * names differ from MySQL's in places.
 */
final class CodeTable {
    /** Set on a code point that does not convert back to the same bytes, so that other bytes may give it too. */
    static final int AMBIGUOUS = 1 << 30;

    /** What the server makes of a character that Unicode lacks. */
    static final int UNKNOWN = '?' | AMBIGUOUS;

    private static final int NO_CHARACTER = -1;
    private static final int PAIRS = 0x8000;
    private static final int EUC_THREE_BYTES = 0x8F;
    private static final int GB18030_BASIC_CODES = 39_420;
    private static final int GB18030_FIRST_SUPPLEMENTARY = 189_000;
    private static final String GB18030_CODE =
            "(((129 + n DIV 12600) * 256 + 48 + n DIV 1260 % 10) * 256 + 129 + n DIV 10 % 126) * 256 + 48 + n % 10";

    private static final String CHARACTERS = """
            SELECT n, CONVERT(%1$s USING utf8mb4),
              HEX(CONVERT(CONVERT(%1$s USING utf8mb4) USING %2$s)) = HEX(%1$s)
            FROM (%3$s) numbers WHERE n < %4$s AND CHAR_LENGTH(%1$s) = 1 AND LENGTH(%1$s) = %5$s
            """;

    private final Connections connections;
    private final String charset;
    private final int longest;
    private final int[] singles;
    /** Indexed by the code without its first bit, which is always set. */
    private final int[] pairs;
    /** The three-byte characters of the Japanese EUC sets, or the four-byte ones of GB 18030 up to U+FFFF. */
    private final int[] longer;

    CodeTable(Connections connections, String charset) {
        this.connections = connections;
        this.charset = charset;
        longest = connections
                .query(
                        "SELECT COALESCE(MAX(MAXLEN), 1) FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = ?",
                        row -> row.getInt(1),
                        charset)
                .get(0);
        singles = fetch("n", 1, 256);
        pairs = longest > 1 ? fetch("n + " + PAIRS, 2, PAIRS) : new int[0];
        longer = switch (longest) {
            case 3 -> fetch("n + " + (EUC_THREE_BYTES << 16 | PAIRS), 3, PAIRS);
            case 4 -> fetch(GB18030_CODE, 4, GB18030_BASIC_CODES);
            default -> new int[0];
        };
        preferAscii();
    }

    /** In sjis a backslash converts back to a rare twin. That one is marked instead, so that plain text never is. */
    private void preferAscii() {
        for (int[] table : List.of(singles, pairs, longer)) {
            for (int code = 0; code < table.length; code++) {
                int codePoint = table[code] & ~AMBIGUOUS;
                if (codePoint >= 0 && codePoint < 128 && (singles[codePoint] & ~AMBIGUOUS) == codePoint) {
                    table[code] = table == singles && code == codePoint ? codePoint : codePoint | AMBIGUOUS;
                }
            }
        }
    }

    boolean extendsAscii() {
        return IntStream.range(0, 128).allMatch(code -> singles[code] == code);
    }

    /** Reads one character. */
    int next(ByteReader in) {
        int first = in.u8();
        if (singles[first] != NO_CHARACTER) {
            return singles[first];
        }
        byte[] bytes = in.array();
        int at = in.position();
        int length = 1;
        int character = NO_CHARACTER;
        if (longest == 4 && in.remaining() >= 3 && bytes[at] >= '0' && bytes[at] <= '9') {
            length = 3;
            character = gb18030(first, bytes, at);
        } else if (longest == 3 && first == EUC_THREE_BYTES && in.remaining() >= 2) {
            length = 2;
            character = lookUp(longer, ((bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF)) - PAIRS);
        } else if (in.remaining() >= 1) {
            character = lookUp(pairs, (first << 8 | (bytes[at] & 0xFF)) - PAIRS);
        }
        if (character == NO_CHARACTER) {
            return UNKNOWN;
        }
        in.take(length);
        return character;
    }

    /** Its four-byte codes are a count, which from U+10000 on runs in step with Unicode. */
    private int gb18030(int first, byte[] bytes, int at) {
        int number = (((first - 129) * 10 + bytes[at] - '0') * 126 + (bytes[at + 1] & 0xFF) - 129) * 10
                + (bytes[at + 2] - '0');
        if (number < GB18030_BASIC_CODES) {
            return lookUp(longer, number);
        }
        int codePoint = Character.MIN_SUPPLEMENTARY_CODE_POINT + number - GB18030_FIRST_SUPPLEMENTARY;
        return Character.isSupplementaryCodePoint(codePoint) ? codePoint : UNKNOWN;
    }

    private static int lookUp(int[] table, int index) {
        return index >= 0 && index < table.length ? table[index] : NO_CHARACTER;
    }

    /** @param code SQL for the {@code n}th code of {@code length} bytes */
    private int[] fetch(String code, int length, int count) {
        String digit =
                IntStream.range(0, 16).mapToObj(n -> "SELECT " + n + " AS n").collect(joining(" UNION ALL ", "(", ")"));
        String numbers = (count <= 256
                        ? "SELECT a.n * 16 + b.n AS n FROM %1$s a, %1$s b"
                        : "SELECT ((a.n * 16 + b.n) * 16 + c.n) * 16 + d.n AS n FROM %1$s a, %1$s b, %1$s c, %1$s d")
                .formatted(digit);
        int[] characters = new int[count];
        Arrays.fill(characters, NO_CHARACTER);
        connections.query(
                CHARACTERS.formatted("CHAR(%s USING %s)".formatted(code, charset), charset, numbers, count, length),
                row -> {
                    // In eucjpms, the first byte of a character passes for a whole one, but converts to nothing.
                    String text = row.getString(2);
                    characters[row.getInt(1)] = text == null || text.isEmpty()
                            ? NO_CHARACTER
                            : text.codePointAt(0) | (row.getBoolean(3) ? 0 : AMBIGUOUS);
                    return true;
                });
        return characters;
    }
}
