package io.cdcstream.values;

import static io.cdcstream.testing.Engine.MYSQL;
import static io.cdcstream.testing.Engine.POSTGRES;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.testing.Engine;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Where Debezium's values are not ours. docs/types.md has the same list, so a new entry goes there too. */
final class DebeziumDifferences {
    static final ZoneId ZONE = ZoneId.of("America/New_York");
    static final String LEFT_OUT = "<left out>";

    /**
     * @param paths {@code snapshot}, {@code log}, or both
     * @param holds given the source's value, with a {@code !} before one that we cannot represent, and Debezium's
     */
    record Difference(String name, Engine engine, String types, String paths, BiPredicate<String, String> holds) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final String BOTH = "snapshot|log";
    private static final String UNKNOWN_TO_DEBEZIUM =
            "(aclitem|cid|cube|\\w+multirange|floatrange|ean13|isbn13|is[ms]n(13)?|upc|jsonpath|lquery|ltxtquery|pair|pg_\\w+|reg\\w+|seg|tid|tsquery|txid_snapshot|xid8?)(\\[])?|(interval|money|name|point|price|scores|varbit|xml)\\[]";
    private static final String SHAPES = "box|circle|line|lseg|path|polygon";
    private static final String TEXT_ARRAYS =
            "(\"char\"|bit\\(\\d+\\)|bytea|cidr|inet|macaddr8?|citext|hstore|isbn|ltree|mood|feeling|oid|(int2|oid|ts)vector|time|timetz|\\w+range|int4\\[]|"
                    + SHAPES + ")\\[]";

    private static final List<Difference> ALL = List.of(
            new Difference(
                    "FLOAT has six digits",
                    MYSQL,
                    "float",
                    "snapshot",
                    (source, theirs) -> isNear(source, theirs, 1e-5)),
            new Difference(
                    "YEAR 0000 is 2000 or 1900",
                    MYSQL,
                    "year",
                    BOTH,
                    (source, theirs) -> source.equals("0") && theirs.matches("2000|1900")),
            new Difference(
                    "year 0 is year 1, or NULL", MYSQL, "date.*", BOTH, (source, theirs) -> source.startsWith("0000-")),
            new Difference(
                    "a DATETIME in the JVM's gap moves",
                    MYSQL,
                    "datetime.*",
                    "snapshot",
                    (source, theirs) -> ZONE.getRules()
                            .getValidOffsets(LocalDateTime.parse(source.replace(' ', 'T')))
                            .isEmpty()),
            new Difference(
                    "Java's table for sjis",
                    MYSQL,
                    ".*sjis",
                    BOTH,
                    (source, theirs) -> source.equals(theirs.replace('＼', '\\'))),
            new Difference(
                    "Java's table for latin1",
                    MYSQL,
                    ".*latin1.*",
                    BOTH,
                    (source, theirs) -> source.replaceAll("[\\x81\\x8D\\x8F\\x90\\x9D]", "\uFFFD")
                            .equals(theirs)),
            new Difference(
                    "a byte order mark is dropped",
                    MYSQL,
                    ".*utf16",
                    BOTH,
                    (source, theirs) -> source.equals("\uFEFF" + theirs)),
            new Difference(
                    "labels stay escaped",
                    MYSQL,
                    "enum.*",
                    "log",
                    (source, theirs) ->
                            source.replace("\\", "\\\\").replace("\n", "\\n").equals(theirs)),
            new Difference("a binary ENUM is NULL", MYSQL, "enum.*binary", BOTH, (source, theirs) -> theirs == null),
            new Difference(
                    "an empty SET label gets a comma",
                    MYSQL,
                    "set\\('',.*",
                    "log",
                    (source, theirs) -> theirs.equals("," + source)),
            new Difference(
                    "a negative TIME in JSON is garbled",
                    MYSQL,
                    "json",
                    "log",
                    (source, theirs) -> source.matches(".*\"-\\d+:\\d\\d:.*")),
            new Difference("JSON is printed otherwise", MYSQL, "json", "log", DebeziumDifferences::isSameJson),
            new Difference(
                    "the column is left out",
                    POSTGRES,
                    UNKNOWN_TO_DEBEZIUM,
                    BOTH,
                    (source, theirs) -> LEFT_OUT.equals(theirs)),
            new Difference(
                    "a nested array is garbled",
                    POSTGRES,
                    ".*\\[]",
                    BOTH,
                    (source, theirs) -> source.startsWith("!{{")),
            new Difference(
                    "an array that we give as text is a list",
                    POSTGRES,
                    TEXT_ARRAYS,
                    BOTH,
                    (source, theirs) -> source.startsWith("{")),
            new Difference(
                    "what Doris cannot hold is kept or clamped",
                    POSTGRES,
                    "(date|timestamp.*|float.)(\\[])?",
                    BOTH,
                    (source, theirs) -> source.startsWith("!")),
            new Difference(
                    "NaN and Infinity in a numeric are NULL",
                    POSTGRES,
                    "numeric.*",
                    BOTH,
                    (source, theirs) -> theirs == null && source.matches(".*(NaN|Infinity).*")),
            new Difference(
                    "a numeric has other trailing zeros",
                    POSTGRES,
                    "numeric(\\(3,-2\\))?(\\[])?",
                    BOTH,
                    (source, theirs) -> withoutZeros(source).equals(withoutZeros(theirs))),
            new Difference(
                    "an interval's seconds are inexact",
                    POSTGRES,
                    "interval",
                    BOTH,
                    DebeziumDifferences::isSameButForNanoseconds),
            new Difference(
                    "money is a number",
                    POSTGRES,
                    "money",
                    BOTH,
                    (source, theirs) -> source.replaceAll("[$,]", "").equals(theirs)),
            new Difference(
                    "bits lose their high zero bytes",
                    POSTGRES,
                    "bit.*|varbit",
                    BOTH,
                    (source, theirs) -> number(source).equals(number(theirs))),
            new Difference("name is NULL", POSTGRES, "name", "log", (source, theirs) -> theirs == null),
            new Difference(
                    "a vector of the catalog is empty",
                    POSTGRES,
                    "(int2|oid)vector",
                    BOTH,
                    (source, theirs) -> theirs.equals("[]")),
            new Difference(
                    "timetz is NULL or 24:00",
                    POSTGRES,
                    "timetz",
                    BOTH,
                    (source, theirs) -> theirs == null || (source.equals("00:00:00Z") && theirs.equals("24:00:00Z"))),
            new Difference(
                    "a range of times is in the JVM's zone",
                    POSTGRES,
                    "tstzrange",
                    BOTH,
                    (source, theirs) -> theirs.contains("-05\"")),
            new Difference(
                    "a shape is a structure",
                    POSTGRES,
                    SHAPES,
                    BOTH,
                    (source, theirs) -> Texts.parse(theirs).isObject()));

    private DebeziumDifferences() {}

    /** Debezium fails at a refcursor, at some ZEROFILL numbers, and at days that its calendars lack. */
    static List<TypeCase> withoutWhatStopsIt(List<TypeCase> types) {
        return types.stream()
                .filter(type -> !type.type().matches("refcursor.*|.*zerofill"))
                .map(type -> type.without("'(2023-02-30|0000-02-29|1500-02-29|1582-10-(0[5-9]|1[0-4])).*"))
                .toList();
    }

    static Optional<Difference> explaining(Engine engine, TypeCase type, String path, String source, String theirs) {
        return about(engine, List.of(type)).stream()
                .filter(difference -> path.matches(difference.paths()) && holds(difference, source, theirs))
                .findFirst();
    }

    static List<Difference> about(Engine engine, List<TypeCase> types) {
        return ALL.stream()
                .filter(difference -> difference.engine() == engine)
                .filter(difference ->
                        types.stream().anyMatch(type -> type.type().matches(difference.types())))
                .toList();
    }

    private static boolean holds(Difference difference, String source, String theirs) {
        try {
            return difference.holds().test(source, theirs);
        } catch (RuntimeException ofAnotherForm) {
            return false;
        }
    }

    private static boolean isNear(String source, String theirs, double ratio) {
        double exact = Double.parseDouble(source);
        return Math.abs(exact - Double.parseDouble(theirs)) <= Math.abs(exact) * ratio;
    }

    private static boolean isSameButForNanoseconds(String source, String theirs) {
        int seconds = source.lastIndexOf('M') + 1;
        return theirs.startsWith(source.substring(0, seconds))
                && Math.abs(Double.parseDouble(source.substring(seconds).replace("S", ""))
                                - Double.parseDouble(theirs.substring(seconds).replace("S", "")))
                        < 1e-8;
    }

    private static boolean isSameJson(String source, String theirs) {
        Comparator<JsonNode> asDoubles =
                (a, b) -> a.equals(b) || (a.isNumber() && b.isNumber() && a.doubleValue() == b.doubleValue()) ? 0 : 1;
        return Texts.parse(source).equals(asDoubles, Texts.parse(theirs));
    }

    private static List<String> withoutZeros(String numbers) {
        return Stream.of(numbers.replaceAll("[\\[\\]\" ]", "").split(","))
                .map(one -> one.equals("null")
                        ? one
                        : new BigDecimal(one).stripTrailingZeros().toPlainString())
                .toList();
    }

    private static BigInteger number(String base64) {
        BigInteger number = BigInteger.ZERO;
        byte[] bytes = Base64.getDecoder().decode(base64);
        for (int i = 0; i < bytes.length; i++) {
            number = number.or(BigInteger.valueOf(bytes[i] & 0xFF).shiftLeft(8 * i));
        }
        return number;
    }
}
