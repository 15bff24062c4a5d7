package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.data.DataType;
import io.cdcstream.data.DataType.Kind;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges whether a column holds a source value unchanged. Doris's strict mode lets rounding pass, and names no key. */
final class Fit {
    private static final List<Kind> INTEGERS =
            List.of(Kind.BOOLEAN, Kind.TINYINT, Kind.SMALLINT, Kind.INT, Kind.BIGINT, Kind.LARGEINT);
    private static final Pattern MOMENT =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d(?:[ T](\\d\\d:\\d\\d(?::\\d\\d)?)(?:\\.(\\d+))?)?");
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final int MOST_WHOLE_DIGITS = 80;

    private Fit() {}

    static boolean isInteger(DataType type) {
        return INTEGERS.contains(type.kind());
    }

    static boolean isFloating(DataType type) {
        return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
    }

    static boolean isText(DataType type) {
        return type.kind() == Kind.CHAR || type.kind() == Kind.VARCHAR || type.kind() == Kind.STRING;
    }

    static boolean isTemporal(DataType type) {
        return type.kind() == Kind.DATE || type.kind() == Kind.DATETIME;
    }

    private static boolean isNumber(DataType type) {
        return isInteger(type) || isFloating(type) || type.kind() == Kind.DECIMAL;
    }

    /** Whether this class can judge the conversion. Any other is left to a CAST in Doris. */
    static boolean judges(DataType from, DataType to) {
        if (from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY) {
            return judges(requireNonNull(from.element()), requireNonNull(to.element()));
        }
        return isText(to)
                || (to.kind() == Kind.JSON && (isText(from) || from.kind() == Kind.JSON))
                || (isNumber(from) && isNumber(to))
                || (isTemporal(from) && isTemporal(to));
    }

    /** Whether no value needs judging. Text always does, since a source's lengths count characters. */
    static boolean holdsAll(DataType from, DataType to) {
        if (isText(to)) {
            return to.precision() == 0;
        }
        if (from.kind() == Kind.ARRAY && to.kind() == Kind.ARRAY) {
            return holdsAll(requireNonNull(from.element()), requireNonNull(to.element()));
        }
        if (isInteger(from) && isInteger(to)) {
            return INTEGERS.indexOf(from.kind()) <= INTEGERS.indexOf(to.kind());
        }
        if (from.kind() == Kind.DECIMAL && to.kind() == Kind.DECIMAL) {
            return from.scale() <= to.scale() && from.precision() - from.scale() <= to.precision() - to.scale();
        }
        return from.equals(to)
                || (from.kind() == Kind.FLOAT && to.kind() == Kind.DOUBLE)
                || (isTemporal(from) && to.kind() == Kind.DATETIME && from.scale() <= to.scale());
    }

    /** The text to load for a value as Doris prints it, or null if the type cannot hold it. */
    static @Nullable String convert(String text, DataType from, DataType to) {
        if (isText(to)) {
            return to.precision() == 0 || text.getBytes(UTF_8).length <= to.precision() ? text : null;
        }
        if (isNumber(to)) {
            return isFloating(to) ? floating(text, from, to) : exact(text, from, to);
        }
        return isTemporal(to) ? moment(text, to) : json(text, from, to);
    }

    private static @Nullable String floating(String text, DataType from, DataType to) {
        double value = to.kind() == Kind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
        if (!Double.isFinite(value)) {
            return Double.isFinite(Double.parseDouble(text)) ? null : text;
        }
        // Rounding a fraction is in the nature of these types; changing a whole number is not.
        return !isInteger(from) || new BigDecimal(value).compareTo(new BigDecimal(text)) == 0 ? text : null;
    }

    private static @Nullable String exact(String text, DataType from, DataType to) {
        if (isFloating(from) && !Double.isFinite(Double.parseDouble(text))) {
            return null;
        }
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        int wholeDigits = value.signum() == 0 ? 0 : value.precision() - value.scale();
        if (value.scale() > to.scale() || wholeDigits > MOST_WHOLE_DIGITS) {
            return null;
        }
        boolean fits = switch (to.kind()) {
            case DECIMAL -> wholeDigits <= to.precision() - to.scale();
            case BOOLEAN -> value.signum() == 0 || value.compareTo(BigDecimal.ONE) == 0;
            default -> value.toBigInteger().bitLength() < bits(to);
        };
        return fits ? value.toPlainString() : null;
    }

    private static int bits(DataType integer) {
        return Byte.SIZE << (INTEGERS.indexOf(integer.kind()) - 1);
    }

    private static @Nullable String moment(String text, DataType to) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String fraction = Objects.toString(parts.group(2), "").replaceFirst("0+$", "");
        if (fraction.length() > to.scale()) {
            return null;
        }
        if (to.kind() == Kind.DATETIME) {
            return text;
        }
        return Objects.toString(parts.group(1), "").matches("[0:]*") ? text.substring(0, "yyyy-mm-dd".length()) : null;
    }

    private static @Nullable String json(String text, DataType from, DataType to) {
        try {
            JsonNode value = JSON.readTree(text);
            return !value.isMissingNode() && (to.kind() == Kind.JSON || elementsFit(value, from, to)) ? text : null;
        } catch (JsonProcessingException e) {
            return null;
        }
    }

    private static boolean elementsFit(JsonNode array, DataType from, DataType to) {
        for (JsonNode element : array) {
            String text = element.isValueNode() ? element.asText() : element.toString();
            if (!element.isNull()
                    && convert(text, requireNonNull(from.element()), requireNonNull(to.element())) == null) {
                return false;
            }
        }
        return true;
    }

    /** The failure for a value that does not fit. {@code row} is as in "row (id=1) of d.t", and NULL is null. */
    static CdcException misfit(String row, @Nullable String value, TableName table, DorisColumn column) {
        String place = "column '%s' of %s".formatted(column.name(), table);
        String alter = "ALTER TABLE %s MODIFY COLUMN %s".formatted(Quoting.name(table), Quoting.name(column.name()));
        if (value == null) {
            return new CdcException(
                    ErrorCode.BAD_ROW,
                    "The NULL in %s does not fit %s, which is NOT NULL.".formatted(row, place),
                    "Run %s %s NULL, then resume the job.".formatted(alter, column.declared()));
        }
        int shown = value.offsetByCodePoints(0, Math.min(value.codePointCount(0, value.length()), 64));
        String cause = "The value '%s%s' in %s does not fit %s, which is %s"
                .formatted(
                        value.substring(0, shown),
                        shown < value.length() ? "..." : "",
                        row,
                        place,
                        column.isForeign() ? column.declared() : column.type());
        if (!isText(column.type()) || column.isForeign()) {
            return new CdcException(
                    ErrorCode.BAD_ROW,
                    cause + ".",
                    "Give the column a type that holds it with %s, then resume the job.".formatted(alter));
        }
        int bytes = value.getBytes(UTF_8).length;
        return new CdcException(
                ErrorCode.BAD_ROW,
                "%s: it holds at most %d bytes, and it needs %d bytes."
                        .formatted(cause, column.type().precision(), bytes),
                "Run %s %s, then resume the job."
                        .formatted(alter, bytes > 65_533 ? "STRING" : "VARCHAR(" + bytes + ") or wider"));
    }
}
