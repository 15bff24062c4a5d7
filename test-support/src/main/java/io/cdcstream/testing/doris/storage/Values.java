package io.cdcstream.testing.doris.storage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Doris's lenient casts from text: they round and drop fractions in silence, and give NULL for what they cannot read. */
public final class Values {
    public static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();
    private static final Pattern INTEGER = Pattern.compile("([+-]?\\d+)(\\.\\d*)?");
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))?");
    private static final DateTimeFormatter MICROSECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    private Values() {}

    /** Gives the value as Doris prints it. The length of text is the sink's business. */
    public static @Nullable String convert(@Nullable String text, ColumnType type) {
        if (text == null || type.isText()) {
            return text;
        }
        String value = text.strip();
        try {
            return switch (type.kind()) {
                case BOOLEAN -> truth(value);
                case FLOAT -> floating(Float.toString(new BigDecimal(value).floatValue()));
                case DOUBLE -> floating(Double.toString(new BigDecimal(value).doubleValue()));
                case DECIMAL -> decimal(value, type);
                case DATE, DATETIME -> moment(value, type);
                case JSON -> value.isEmpty() ? null : JSON.readTree(value).toString();
                case ARRAY -> array(JSON.readTree(value), requireNonNull(type.element()));
                default -> integer(value, type.integerBits());
            };
        } catch (NumberFormatException | DateTimeException | JsonProcessingException e) {
            return null;
        }
    }

    /** A JSON value as the JSON reader hands it on. */
    public static @Nullable String text(JsonNode node) {
        if (node.isBoolean()) {
            return node.asBoolean() ? "1" : "0";
        }
        return node.isNull() ? null : node.isTextual() ? node.asText() : node.toString();
    }

    /** Doris cuts to a number of characters, though it checks a number of bytes. */
    public static @Nullable String cut(@Nullable String text, ColumnType type) {
        if (text == null || !type.isText() || text.codePointCount(0, text.length()) <= type.size()) {
            return text;
        }
        return text.substring(0, text.offsetByCodePoints(0, type.size()));
    }

    private static @Nullable String truth(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "true" -> "1";
            case "0", "false" -> "0";
            default -> null;
        };
    }

    private static @Nullable String integer(String value, int bits) {
        Matcher digits = INTEGER.matcher(value);
        if (!digits.matches()) {
            return null;
        }
        BigInteger number = new BigInteger(digits.group(1));
        return number.bitLength() < bits ? number.toString() : null;
    }

    private static String floating(String shortest) {
        BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        return exponent < -5 || exponent > 15 ? number.toString().replace('E', 'e') : number.toPlainString();
    }

    private static @Nullable String decimal(String value, ColumnType type) {
        BigDecimal number = new BigDecimal(value).setScale(type.scale(), RoundingMode.HALF_UP);
        return number.precision() <= type.size() ? number.toPlainString() : null;
    }

    private static @Nullable String moment(String value, ColumnType type) {
        Matcher parts = MOMENT.matcher(value);
        if (!parts.matches()) {
            return null;
        }
        LocalDate day = LocalDate.parse(parts.group(1));
        if (type.kind() == ColumnType.Kind.DATE) {
            return day.toString();
        }
        LocalDateTime rounded = day.atTime(
                        parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)))
                .plusNanos(5 * (long) Math.pow(10, 8 - type.scale()));
        int length = type.scale() == 0 ? 19 : 20 + type.scale();
        return rounded.getYear() > 9999 ? null : MICROSECONDS.format(rounded).substring(0, length);
    }

    private static @Nullable String array(JsonNode node, ColumnType element) {
        if (!node.isArray()) {
            return null;
        }
        StringJoiner items = new StringJoiner(", ", "[", "]");
        for (JsonNode item : node) {
            String value = convert(text(item), element);
            boolean quoted = value != null && (element.isText() || element.isTemporal());
            items.add(quoted ? JSON.getNodeFactory().textNode(value).toString() : String.valueOf(value));
        }
        return items.toString();
    }
}
