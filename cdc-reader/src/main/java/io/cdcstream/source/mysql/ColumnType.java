package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A MySQL column type, parsed from the way {@code information_schema} spells it.
 *
 * @param length the first argument: characters, bytes, bits, digits, or fractional digits of a time
 * @param labels of ENUM and SET
 */
record ColumnType(Kind kind, int length, int scale, boolean unsigned, List<String> labels) {
    private static final Pattern SPELLING =
            Pattern.compile("(\\w+)(?:\\((.*)\\))?( unsigned)?( zerofill)?", Pattern.DOTALL);
    private static final Pattern LABEL =
            Pattern.compile("x'(\\p{XDigit}*)'|'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.", Pattern.DOTALL);
    /** MySQL 8 no longer shows an integer's display width, apart from the one that marks a boolean. */
    private static final Pattern DISPLAY_WIDTH = Pattern.compile("^(?!tinyint\\(1\\)$)(\\w*int|year)\\(\\d+\\)");
    /** Each table map says whether a column is compressed. */
    private static final Pattern COMPRESSED = Pattern.compile(" /\\*M?!\\d+ COMPRESSED\\*/$");

    /** Types that decode alike, each with its code in a table map. */
    enum Kind {
        TINYINT(1, "tinyint"),
        SMALLINT(2, "smallint"),
        MEDIUMINT(9, "mediumint"),
        INT(3, "int"),
        BIGINT(8, "bigint"),
        FLOAT(4, "float"),
        DOUBLE(5, "double"),
        DECIMAL(246, "decimal"),
        BIT(16, "bit"),
        YEAR(13, "year"),
        DATE(10, "date"),
        DATETIME(18, "datetime"),
        TIMESTAMP(17, "timestamp"),
        TIME(19, "time"),
        CHAR(254, "char"),
        VARCHAR(15, "varchar"),
        TEXT(252, "tinytext", "text", "mediumtext", "longtext"),
        BINARY(254, "binary"),
        VARBINARY(15, "varbinary"),
        BLOB(252, "tinyblob", "blob", "mediumblob", "longblob"),
        JSON(245, "json"),
        SPATIAL(
                255,
                "geometry",
                "point",
                "linestring",
                "polygon",
                "multipoint",
                "multilinestring",
                "multipolygon",
                "geomcollection",
                "geometrycollection"),
        ENUM(254, "enum"),
        SET(254, "set"),
        VECTOR(242, "vector"),
        INET4(254, "inet4"),
        INET6(254, "inet6"),
        UUID(254, "uuid");

        final int binlogCode;
        private final String names;

        Kind(int binlogCode, String... names) {
            this.binlogCode = binlogCode;
            this.names = " " + String.join(" ", names) + " ";
        }

        boolean isInteger() {
            return compareTo(BIGINT) <= 0;
        }

        boolean isText() {
            return this == CHAR || this == VARCHAR || this == TEXT;
        }
    }

    /** Leaves out what has no bearing on the values. */
    static String normalize(String spelling) {
        return COMPRESSED
                .matcher(DISPLAY_WIDTH.matcher(spelling).replaceFirst("$1"))
                .replaceFirst("");
    }

    /** Empty for a type that cannot be carried over. */
    static Optional<ColumnType> parse(String spelling) {
        Matcher parts = SPELLING.matcher(spelling);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String arguments = Objects.requireNonNullElse(parts.group(2), "0");
        return Arrays.stream(Kind.values())
                .filter(kind -> kind.names.contains(" " + parts.group(1) + " "))
                .findFirst()
                .flatMap(kind -> {
                    if (kind == Kind.ENUM || kind == Kind.SET) {
                        return labels(arguments).map(labels -> new ColumnType(kind, 0, 0, false, labels));
                    }
                    String[] numbers = (arguments + ",0").split(",");
                    return Optional.of(new ColumnType(
                            kind,
                            Integer.parseInt(numbers[0]),
                            Integer.parseInt(numbers[1]),
                            parts.group(3) != null,
                            List.of()));
                });
    }

    static ColumnType of(SourceColumn column) {
        return parse(column.sourceType()).orElseThrow();
    }

    DataType toDoris(boolean tinyIntAsBoolean) {
        return switch (kind) {
            case TINYINT ->
                unsigned ? DataType.SMALLINT : tinyIntAsBoolean && length == 1 ? DataType.BOOLEAN : DataType.TINYINT;
            case SMALLINT -> unsigned ? DataType.INT : DataType.SMALLINT;
            case MEDIUMINT -> DataType.INT;
            case INT -> unsigned ? DataType.BIGINT : DataType.INT;
            case BIGINT -> unsigned ? DataType.LARGEINT : DataType.BIGINT;
            case FLOAT -> DataType.FLOAT;
            case DOUBLE -> DataType.DOUBLE;
            case DECIMAL -> {
                int digits = length + (unsigned ? 1 : 0);
                yield digits > DataType.MAX_DECIMAL_DIGITS ? DataType.STRING : DataType.decimal(digits, scale);
            }
            case BIT -> length == 1 ? DataType.BOOLEAN : DataType.STRING;
            case YEAR -> DataType.SMALLINT;
            case DATE -> DataType.DATE;
            case DATETIME, TIMESTAMP -> DataType.datetime(length);
            case CHAR -> DataType.fixedChar(Math.max(1, length));
            case VARCHAR -> DataType.varchar(Math.max(1, length));
            case VECTOR -> DataType.array(DataType.FLOAT);
            case TIME, TEXT, BINARY, VARBINARY, BLOB, JSON, SPATIAL, ENUM, SET, INET4, INET6, UUID -> DataType.STRING;
        };
    }

    /** A label of a binary column may be spelled in hex. Empty if such a one is not text. */
    private static Optional<List<String>> labels(String list) {
        List<String> labels = new ArrayList<>();
        for (Matcher label = LABEL.matcher(list); label.find(); ) {
            if (label.group(1) == null) {
                labels.add(unescape(label.group(2)));
                continue;
            }
            byte[] bytes = HexFormat.of().parseHex(label.group(1));
            if (!Utf8.isWellFormed(bytes, 0, bytes.length)) {
                return Optional.empty();
            }
            labels.add(new String(bytes, UTF_8));
        }
        return Optional.of(List.copyOf(labels));
    }

    private static String unescape(String label) {
        return ESCAPE.matcher(label).replaceAll(escape -> switch (escape.group()) {
            case "\\n" -> "\n";
            case "\\r" -> "\r";
            case "\\0" -> "\0";
            default -> Matcher.quoteReplacement(escape.group().substring(1));
        });
    }
}
