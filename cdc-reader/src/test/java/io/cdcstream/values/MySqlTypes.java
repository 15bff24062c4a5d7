package io.cdcstream.values;

import static io.cdcstream.values.TypeCase.UNREPRESENTABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The column types of MySQL and MariaDB, for a session in UTC with a lenient {@code sql_mode}. */
final class MySqlTypes {
    static final String TEXT = "CONVERT(@v USING utf8mb4)";

    private static final String PRINTED = "CAST(@v AS CHAR)";
    private static final String NUMBER = "CAST(@v + 0 AS CHAR)";
    private static final String BASE64 = "REPLACE(TO_BASE64(@v), CHAR(10 USING ascii), '')";
    private static final String CALENDAR =
            "IF(MONTH(@v) > 0 AND DAY(@v) BETWEEN 1 AND DAY(LAST_DAY(CONCAT(LEFT(CAST(@v AS CHAR), 8), '01'))),"
                    + " CAST(@v AS CHAR), '" + UNREPRESENTABLE + "')";
    static final List<String> SHAPES = List.of(
            "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection");

    private final List<TypeCase> cases = new ArrayList<>();

    private MySqlTypes() {}

    static List<TypeCase> of(SourceServer server, ZoneId zone) {
        MySqlTypes types = new MySqlTypes();
        types.numbers();
        types.times(zone);
        types.strings();
        types.labels();
        types.documents();
        if (server.supports(Feature.MYSQL_8)) {
            types.text("varchar(12) collate utf8mb4_0900_as_cs", 12);
            types.text("char(6) collate utf8mb4_0900_bin", 6);
        }
        if (server.supports(Feature.MYSQL_9)) {
            types.vectors();
        }
        if (server.supports(Feature.MARIADB)) {
            types.mariaDb();
        }
        return List.copyOf(types.cases);
    }

    static String literal(String text) {
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    private void numbers() {
        new TreeMap<>(Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64))
                .forEach((name, bits) -> {
                    BigInteger half = BigInteger.ONE.shiftLeft(bits - 1);
                    BigInteger highest = half.subtract(BigInteger.ONE);
                    add(
                            name,
                            NUMBER,
                            r -> "" + Randoms.integer(r, bits, true),
                            "" + half.negate(),
                            "-1",
                            "0",
                            "" + highest);
                    add(
                            name + " unsigned",
                            NUMBER,
                            r -> "" + Randoms.integer(r, bits, false),
                            "0",
                            "" + half,
                            "" + half.add(highest),
                            "" + half.add(highest).subtract(BigInteger.ONE));
                });
        add("tinyint(1)", NUMBER, r -> "" + (byte) r.nextInt(), "0", "1", "5");
        add("bigint(20) unsigned zerofill", NUMBER, r -> "" + Randoms.integer(r, 64, false), "0", "7");
        add("int(3) unsigned zerofill", NUMBER, r -> "" + Randoms.integer(r, 32, false), "7", "123456");
        add("year", NUMBER, r -> "" + r.nextInt(1901, 2156), "0", "1901", "2000", "2155");
        String widened = "@v * 1e0";
        add(
                "float",
                widened,
                r -> exponent(Randoms.anyFloat(r)),
                "0.1",
                "-0e0",
                "1.4e-45",
                "3.4028234e38",
                "-3.4028234e38",
                "16777217");
        add("float(7,3)", widened, r -> Randoms.decimal(r, 7, 3, true), "0.001", "0.002", "9999.999");
        add(
                "double",
                widened,
                r -> exponent(Randoms.anyDouble(r)),
                "0.1",
                "-0e0",
                "4.9e-324",
                "1.7976931348623157e308",
                "2e23",
                "9007199254740993");
        add("double(12,4) unsigned", widened, r -> Randoms.decimal(r, 12, 4, false), "0", "0.0001", "0.0002");
        for (int[] size :
                new int[][] {{1, 0}, {5, 5}, {9, 0}, {12, 2}, {18, 9}, {19, 1}, {38, 30}, {65, 0}, {65, 30}}) {
            String highest = new BigDecimal(new BigInteger("9".repeat(size[0])), size[1]).toPlainString();
            String least = BigDecimal.valueOf(1, size[1]).toPlainString();
            add(
                    "decimal(" + size[0] + "," + size[1] + ")",
                    PRINTED,
                    r -> Randoms.decimal(r, size[0], size[1], true),
                    "0",
                    highest,
                    "-" + highest,
                    least,
                    "-" + least);
        }
        add(
                "decimal(18,3) unsigned zerofill",
                NUMBER,
                r -> Randoms.decimal(r, 18, 3, false),
                "0",
                "999999999999999.999");
        add("bit(1)", NUMBER, r -> "" + r.nextInt(2), "0", "1");
        for (int bits : new int[] {2, 8, 9, 33, 64}) {
            cases.add(sample(
                            "bit(" + bits + ")",
                            "LPAD(BIN(@v + 0), " + bits + ", '0')",
                            r -> "b'" + Randoms.integer(r, bits, false).toString(2) + "'",
                            "0",
                            "b'" + "1".repeat(bits) + "'",
                            "b'1" + "0".repeat(bits - 1) + "'")
                    .finishedBy(Texts::bits));
        }
    }

    private void times(ZoneId zone) {
        List<String> days = List.of(
                "0000-00-00",
                "2023-00-15",
                "2023-04-00",
                "2023-02-30",
                "0000-01-01",
                "0000-02-29",
                "0001-01-01",
                "1500-02-29",
                "1582-10-10",
                "1969-12-31",
                "2024-02-29",
                "9999-12-31");
        cases.add(new TypeCase(
                "date",
                CALENDAR,
                r -> quoted(Randoms.date(r)),
                days.stream().map(MySqlTypes::quoted).toList()));
        for (int scale = 0; scale <= 6; scale++) {
            int digits = scale;
            String nines = scale == 0 ? "" : "." + "9".repeat(scale);
            String tick = scale == 0 ? "1" : "0." + "0".repeat(scale - 1) + "1";
            cases.add(new TypeCase(
                    "datetime(" + scale + ")",
                    CALENDAR,
                    r -> quoted(Randoms.date(r) + " " + Randoms.clock(r, 24, digits)),
                    Stream.concat(
                                    days.stream().map(day -> day + " 23:59:59" + nines),
                                    Stream.of("0000-00-00 00:00:00", "2024-03-10 02:30:00"))
                            .map(MySqlTypes::quoted)
                            .toList()));
            cases.add(sample(
                            "timestamp(" + scale + ")",
                            "CAST(UNIX_TIMESTAMP(@v) AS CHAR)",
                            r -> quoted(LocalDateTime.ofEpochSecond(
                                    r.nextInt(1, Integer.MAX_VALUE), r.nextInt(1_000_000) * 1000, ZoneOffset.UTC)),
                            "0",
                            "'1970-01-01 00:00:01'",
                            "'2024-03-10 06:59:59" + nines + "'",
                            "'2024-03-10 07:00:00'",
                            "'2024-11-03 06:30:00'",
                            "'2038-01-19 03:14:07" + nines + "'")
                    .finishedBy(seconds -> wallClock(new BigDecimal(seconds), zone, digits)));
            cases.add(sample(
                            "time(" + scale + ")",
                            PRINTED,
                            r -> quoted((r.nextInt(3) == 0 ? "-" : "")
                                    + Randoms.clock(r, r.nextBoolean() ? 24 : 838, digits)),
                            "'00:00:00'",
                            "'-00:00:0" + tick + "'",
                            "'23:59:59" + nines + "'",
                            "'24:00:00'",
                            "'100:00:10'",
                            "'838:59:59'",
                            "'-838:59:59'",
                            "'-01:00:00" + nines + "'")
                    .finishedBy(Texts::time));
        }
    }

    private void strings() {
        text("char(6)", 6);
        text("char(255)", 255);
        text("char(0)", 0);
        text("char(6) charset latin1", 6);
        text("char(6) charset utf16", 6);
        text("char(6) charset sjis", 6);
        text("varchar(12) collate utf8mb4_general_ci", 12);
        text("varchar(12) collate utf8mb4_bin", 12);
        text("varchar(12) collate utf8mb4_unicode_ci", 12);
        text("varchar(12) collate latin1_german2_ci", 12);
        text("varchar(12) charset gbk", 12);
        text("text collate utf8mb4_general_ci", 12);
        text("text collate latin1_swedish_ci", 12);
        text("varchar(63)", 63);
        text("varchar(64)", 64);
        for (String size : List.of("tiny", "", "medium", "long")) {
            text(size + "text", size.equals("tiny") ? 60 : 300);
            bytes(size + "blob", size.equals("tiny") ? 255 : 300);
        }
        bytes("binary(5)", 5);
        bytes("binary(255)", 255);
        bytes("varbinary(8)", 8);
        bytes("varbinary(256)", 256);
    }

    private void text(String type, int length) {
        cases.add(new TypeCase(
                type,
                TEXT,
                r -> literal(Randoms.text(r, r.nextBoolean() ? length : Math.min(length, 4))),
                Stream.of(
                                "",
                                " ",
                                "a",
                                "a ",
                                "A",
                                "a\t",
                                "a\0",
                                "\\N",
                                "\\x41",
                                "ß",
                                "ss",
                                "\uFEFF",
                                "\u008D",
                                "😀".repeat(length))
                        .map(MySqlTypes::literal)
                        .toList()));
    }

    private void bytes(String type, int length) {
        add(
                type,
                BASE64,
                r -> "x'" + Randoms.hex(r, 0, length) + "'",
                "x''",
                "x'00'",
                "x'0000'",
                "x'20'",
                "x'6120'",
                "x'" + "ff".repeat(length) + "'");
    }

    private void labels() {
        add(
                "enum('z','a,b','it''s','x\\\\y','é中','two\\nlines','2','1')",
                "@v",
                r -> "" + r.nextInt(1, 9),
                "0",
                "2",
                "3",
                "4",
                "5",
                "6",
                "7",
                "8");
        add("enum('é','ñ') charset latin1", "@v", r -> "" + r.nextInt(1, 3), "1", "2");
        add("enum(" + numbered(300) + ")", "@v", r -> "" + r.nextInt(1, 301), "255", "256", "300");
        add("set('z','it''s','é中')", "@v", r -> "" + r.nextInt(8), "0", "7");
        add("enum('','a')", "@v", r -> "" + r.nextInt(3), "0", "1", "2");
        add("set('','a','b')", "@v", r -> "" + r.nextInt(8), "0", "1", "3", "7");
        add("enum('a','é',x'e4b8ad') charset binary", TEXT, r -> "" + r.nextInt(1, 4), "1", "2", "3");
        for (int members : new int[] {9, 17, 25, 33, 64}) {
            BigInteger last = BigInteger.ONE.shiftLeft(members - 1);
            add(
                    "set(" + numbered(members) + ")",
                    "@v",
                    r -> "" + Randoms.integer(r, members, false),
                    "0",
                    "" + last,
                    "" + last.add(BigInteger.ONE),
                    "" + last.shiftLeft(1).subtract(BigInteger.ONE));
        }
    }

    private void documents() {
        add(
                "json",
                PRINTED,
                r -> literal(Randoms.json(r, 3)),
                "'null'",
                "'{}'",
                "'12345678.9'",
                "'[1.0, -0.0, 1e15, 1e16, 1e-15, 1e-16]'",
                "'{\"b\": 1, \"a\": {\"\": \"\"}}'",
                "JSON_ARRAY(1.50, DATE'2020-01-02', TIME'-100:02:03.4')",
                "JSON_OBJECT('large', REPEAT('x', 66000), 'n', 100000)");
        shape("geometry", r -> Randoms.pick(r, SHAPES));
        SHAPES.forEach(shape -> shape(shape, r -> shape));
    }

    private void shape(String type, Function<Random, String> shape) {
        Function<Random, String> random = r ->
                "ST_GeomFromText('" + wellKnownText(r, shape.apply(r)) + "', " + (r.nextBoolean() ? 0 : 3857) + ")";
        cases.add(sample(
                        type,
                        "CONCAT('[', ST_SRID(@v), ',', ST_AsGeoJSON(@v), ']')",
                        random,
                        random.apply(new Random(0)))
                .finishedBy(pair -> ((ObjectNode) Texts.parse(pair).get(1))
                        .set("srid", Texts.parse(pair).get(0))
                        .toString())
                .asJson());
    }

    private static String wellKnownText(Random random, String shape) {
        return shape
                + (shape.equals("geometrycollection")
                        ? "("
                                + Randoms.several(
                                        random, 1, 3, ",", () -> wellKnownText(random, SHAPES.get(random.nextInt(6))))
                                + ")"
                        : coordinates(random, shape));
    }

    private static String coordinates(Random random, String shape) {
        String first = point(random);
        String rest = Randoms.several(random, 2, 4, ",", () -> point(random));
        return switch (shape) {
            case "point" -> "(" + first + ")";
            case "linestring", "multipoint" -> "(" + rest + ")";
            case "polygon" -> "((" + first + "," + rest + "," + first + "))";
            default ->
                "(" + Randoms.several(random, 1, 3, ",", () -> coordinates(random, shape.substring("multi".length())))
                        + ")";
        };
    }

    private static String point(Random random) {
        return Randoms.decimal(random, 12, 6, true) + " " + Randoms.decimal(random, 12, 6, true);
    }

    private void vectors() {
        cases.add(sample(
                        "vector(4)",
                        "HEX(@v)",
                        r -> "x'"
                                + Randoms.several(
                                        r,
                                        1,
                                        4,
                                        "",
                                        () -> HexFormat.of()
                                                .toHexDigits(Integer.reverseBytes(
                                                        Float.floatToIntBits(Randoms.anyFloat(r)))))
                                + "'",
                        "STRING_TO_VECTOR('[0.5, 2]')",
                        "x'00000080'",
                        "x'ffff7f7f01000000'")
                .finishedBy(hex -> {
                    ByteBuffer bytes =
                            ByteBuffer.wrap(HexFormat.of().parseHex(hex)).order(ByteOrder.LITTLE_ENDIAN);
                    return Stream.generate(bytes::getFloat)
                            .limit(bytes.limit() / 4)
                            .toList()
                            .toString();
                }));
    }

    private void mariaDb() {
        add(
                "inet4",
                PRINTED,
                r -> "x'" + Randoms.hex(r, 4, 4) + "'",
                "'0.0.0.0'",
                "'10.0.0.0'",
                "'1.2.3.32'",
                "'255.255.255.255'");
        add(
                "inet6",
                PRINTED,
                r -> "x'" + Randoms.several(r, 8, 8, "", () -> r.nextBoolean() ? "0000" : Randoms.hex(r, 2, 2)) + "'",
                "'::'",
                "'::1'",
                "'1::'",
                "'::1.2.3.4'",
                "'::ffff:1.2.3.4'",
                "'::ffff:0:0'",
                "'1:0:2:3:4:5:6:7'",
                "'1:0:0:2:3:0:0:4'",
                "'::fffe:1:2'");
        add(
                "uuid",
                PRINTED,
                r -> "'" + Randoms.hex(r, 6, 6) + r.nextInt(1, 8) + "000" + "8" + "000" + Randoms.hex(r, 6, 6) + "'",
                "'00000000-0000-0000-0000-000000000000'",
                "'01234567-89ab-1def-8123-456789ab0000'",
                "'ffffffff-ffff-ffff-ffff-ffffffffffff'");
        text("varchar(12) collate utf8mb4_nopad_bin", 12);
        text("char(6) collate utf8mb4_general_nopad_ci", 6);
        text("varchar(200) compressed", 200);
        text("varchar(255) compressed charset latin1", 255);
        text("text compressed", 300);
        bytes("varbinary(254) compressed", 254);
        bytes("blob compressed", 300);
    }

    private void add(String type, String oracle, Function<Random, String> random, String... boundaries) {
        cases.add(sample(type, oracle, random, boundaries));
    }

    private static TypeCase sample(String type, String oracle, Function<Random, String> random, String... boundaries) {
        return new TypeCase(type, oracle, random, List.of(boundaries));
    }

    private static String wallClock(BigDecimal seconds, ZoneId zone, int scale) {
        Instant instant = Instant.EPOCH.plusNanos(seconds.movePointRight(9).longValueExact());
        return seconds.signum() == 0 ? UNREPRESENTABLE : Texts.dateTime(LocalDateTime.ofInstant(instant, zone), scale);
    }

    /** Their order is not the alphabet's. */
    private static String numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "'m" + (count - i) + "'").collect(joining(","));
    }

    private static String exponent(double value) {
        return Double.toString(value).contains("E") ? Double.toString(value) : value + "e0";
    }

    private static String quoted(Object value) {
        return "'" + value + "'";
    }
}
