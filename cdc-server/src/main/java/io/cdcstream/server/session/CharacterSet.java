package io.cdcstream.server.session;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** The character sets that a client may speak. Stored text is always UTF-8. */
@SuppressWarnings("ImmutableEnumChecker") // The array is never changed.
public enum CharacterSet {
    UTF8MB4("UTF-8", 4, "bin", 46, 45, 255),
    UTF8MB3("UTF-8", 3, "general_ci", 33, 76, 83),
    ASCII("US-ASCII", 1, "general_ci", 11, 65),
    LATIN1("windows-1252", 1, "swedish_ci", 8, 5, 15, 31, 47, 48, 49, 94),
    LATIN2("ISO-8859-2", 1, "general_ci", 9, 2, 21, 27, 77),
    CP850("IBM850", 1, "general_ci", 4, 80),
    CP866("IBM866", 1, "general_ci", 36, 68),
    CP1250("windows-1250", 1, "general_ci", 26, 34, 44, 66, 99),
    CP1251("windows-1251", 1, "general_ci", 51, 14, 23, 50, 52),
    KOI8R("KOI8-R", 1, "general_ci", 7, 74),
    GBK("GBK", 2, "chinese_ci", 28, 87),
    GB2312("GB2312", 2, "chinese_ci", 24, 86),
    GB18030("GB18030", 4, "chinese_ci", 248, 249, 250),
    BIG5("Big5", 2, "chinese_ci", 1, 84),
    SJIS("Shift_JIS", 2, "japanese_ci", 13, 88),
    CP932("windows-31j", 2, "japanese_ci", 95, 96),
    UJIS("EUC-JP", 3, "japanese_ci", 12, 91),
    EUCKR("EUC-KR", 2, "korean_ci", 19, 85);

    /** The collation number of values that are not text. */
    public static final int BINARY_COLLATION = 63;

    private static final int FIRST_UNICODE_COLLATION = 192;
    private static final int LAST_UNICODE_COLLATION = 247;

    private final String javaName;
    private final int maxBytes;
    private final String collationSuffix;
    private final int[] collationIds;

    CharacterSet(String javaName, int maxBytes, String collationSuffix, int... collationIds) {
        this.javaName = javaName;
        this.maxBytes = maxBytes;
        this.collationSuffix = collationSuffix;
        this.collationIds = collationIds;
    }

    /** The set of the collation that a client names when it connects. */
    public static CharacterSet ofCollation(int id) {
        if (id == 0 || id == BINARY_COLLATION || (id >= FIRST_UNICODE_COLLATION && id <= LAST_UNICODE_COLLATION)) {
            return UTF8MB4;
        }
        return Arrays.stream(values())
                .filter(set -> IntStream.of(set.collationIds).anyMatch(known -> known == id))
                .findFirst()
                .orElseThrow(() -> unknown("of collation " + id));
    }

    static CharacterSet named(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return switch (lower) {
            case "utf8" -> UTF8MB3;
            case "binary" -> UTF8MB4;
            default ->
                Arrays.stream(values())
                        .filter(set -> set.sqlName().equals(lower))
                        .findFirst()
                        .orElseThrow(() -> unknown("'" + name + "'"));
        };
    }

    private static SqlFailure unknown(String which) {
        return new SqlFailure(
                SqlError.UNKNOWN_CHARACTER_SET,
                "The character set %s is not supported. Use one of: %s."
                        .formatted(
                                which,
                                Arrays.stream(values())
                                        .map(CharacterSet::sqlName)
                                        .collect(joining(", "))));
    }

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Charset charset() {
        return Charset.forName(javaName);
    }

    public int maxBytes() {
        return maxBytes;
    }

    public int collationId() {
        return collationIds[0];
    }

    String collation() {
        return sqlName() + "_" + collationSuffix;
    }

    /** Empty if the bytes are not text in this set. */
    Optional<String> decode(byte[] bytes) {
        try {
            return Optional.of(
                    charset().newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }
}
