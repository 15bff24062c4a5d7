package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Conversion into a column, where a value that would be cut, rounded or nulled does not fit. */
final class Assignments {
    private static final String FLOAT_ERROR = "1e-6";
    private static final String DOUBLE_ERROR = "1e-15";

    private final Casts casts;

    Assignments(Casts casts) {
        this.casts = casts;
    }

    Assignment assign(Typed value, Column target) {
        DataType type = target.type();
        Typed converted;
        try {
            converted = casts.convert(value, type);
        } catch (CdcException impossible) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "A value of type %s cannot go into column '%s' of type %s."
                            .formatted(value.type(), target.name(), type),
                    "Change the column's type, or convert the value.",
                    impossible);
        }
        StringJoiner misfit = new StringJoiner(" OR ", "(", ")").setEmptyValue("");
        List<String> rules = new ArrayList<>();
        String loss = loss(value, type);
        if (loss != null) {
            misfit.add("coalesce(" + loss + ", FALSE)");
        }
        if (loss != null || target.nullable()) {
            rules.add(type + " holds " + capacity(type));
        }
        if (!target.nullable()) {
            rules.add("the column is NOT NULL");
            if (value.nullable() || Types.isJson(value.type())) {
                misfit.add((Types.isJson(value.type()) ? converted : value).sql() + " IS NULL");
            }
        }
        // Making JSON of NaN is an error, not NULL, so it must not be tried.
        String sql = loss != null && makesJsonOfFloats(value.type(), type)
                ? "(CASE WHEN NOT " + loss + " THEN " + converted.sql() + " END)"
                : converted.sql();
        return new Assignment(sql, misfit.length() == 0 ? null : misfit.toString(), String.join(", and ", rules));
    }

    /** A condition that is true where a value other than NULL is changed on the way; null if none can be. */
    private @Nullable String loss(Typed value, DataType to) {
        DataType from = value.type();
        if (Types.isNull(from)) {
            return null;
        }
        if (Types.isArray(to)) {
            return lossInArray(value, to);
        }
        Typed converted = casts.convert(value, to);
        if (Types.isText(to)) {
            // Checked even for a shorter type, as a source's lengths count characters.
            return to.precision() == 0 ? null : "strlen(" + converted.sql() + ") > " + to.precision();
        }
        if (makesJsonOfFloats(from, to)) {
            return Types.isArray(from) ? inAnyElement(value, to) : "(NOT isfinite(" + value.sql() + "))";
        }
        if (keepsAll(from, to)) {
            return null;
        }
        if (Types.isJson(from)) {
            return loss(Casts.jsonScalar(value), to);
        }
        String nulled = "(" + value.sql() + " IS NOT NULL AND " + converted.sql() + " IS NULL)";
        String changed = change(value, converted);
        return changed == null ? nulled : "(" + nulled + " OR " + changed + ")";
    }

    private static boolean keepsAll(DataType from, DataType to) {
        if (Types.isTemporal(from) && to.kind() == DataType.Kind.DATETIME) {
            return from.scale() <= to.scale();
        }
        return from.equals(to)
                || Casts.alwaysHolds(to, from)
                || (to.equals(DataType.DOUBLE) && Types.isFloating(from))
                || (Types.isJson(to) && !Types.isText(from));
    }

    /** For a value that could be converted, a condition that is true where that changed it. */
    private @Nullable String change(Typed value, Typed converted) {
        DataType from = value.type();
        DataType to = converted.type();
        if (Types.isJson(to) || (Types.isText(from) && to.equals(DataType.BOOLEAN))) {
            return null;
        }
        if (Types.isTemporal(to)) {
            return casts.convert(value, Types.MOMENT).sql() + " IS DISTINCT FROM " + converted.sql();
        }
        if (Types.isFloating(to) && !Types.isInteger(from) && !Types.isTemporal(from)) {
            // Rounding is in the nature of these types; becoming infinite is not.
            String finite = Types.isText(from)
                    ? "regexp_matches(" + value.sql() + ", '[0-9]')"
                    : "isfinite(" + casts.convert(value, DataType.DOUBLE).sql() + ")";
            return "(isinf(" + converted.sql() + ") AND " + finite + ")";
        }
        if (Types.isText(from)) {
            return Routine.HAS_DIGITS_BEYOND.call(value.sql(), String.valueOf(to.scale()));
        }
        if (Types.isFloating(from) && Types.isDecimal(to)) {
            String exact = casts.convert(value, DataType.DOUBLE).sql();
            String error = from.equals(DataType.FLOAT) ? FLOAT_ERROR : DOUBLE_ERROR;
            return "abs(%s - %s) > abs(%s) * %s"
                    .formatted(casts.convert(converted, DataType.DOUBLE).sql(), exact, exact, error);
        }
        return casts.convert(converted, from).sql() + " IS DISTINCT FROM " + value.sql();
    }

    private @Nullable String lossInArray(Typed value, DataType to) {
        if (!Types.isArray(value.type())) {
            Typed elements = Casts.elements(value);
            String unreadable = "(" + value.sql() + " IS NOT NULL AND " + elements.sql() + " IS NULL)";
            String inside = lossInArray(elements, to);
            return inside == null ? unreadable : "(" + unreadable + " OR " + inside + ")";
        }
        return inAnyElement(value, Types.element(to));
    }

    private @Nullable String inAnyElement(Typed array, DataType to) {
        String each = loss(Typed.of(Template.ELEMENT, Types.element(array.type())), to);
        return each == null
                ? null
                : "(len(list_filter(" + array.sql() + ", " + Template.lambda(array.type(), element -> each) + ")) > 0)";
    }

    private static boolean makesJsonOfFloats(DataType from, DataType to) {
        return Types.isFloating(Types.innermost(from)) && Types.isJson(Types.innermost(to));
    }

    private static String capacity(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "0 or 1";
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> {
                BigInteger limit = BigInteger.ONE.shiftLeft((Byte.SIZE << Types.INTEGERS.indexOf(type)) - 1);
                yield "whole numbers from " + limit.negate() + " to " + limit.subtract(BigInteger.ONE);
            }
            case FLOAT -> "numbers up to 3.4e38, and every whole number up to 16777216";
            case DOUBLE -> "numbers up to 1.8e308, and every whole number up to 9007199254740992";
            case DECIMAL ->
                "numbers with at most %d digits before the point and %d after it"
                        .formatted(Types.wholeDigits(type), type.scale());
            case DATE -> "valid dates without a time of day";
            case DATETIME -> "valid times with at most " + type.scale() + " fractional digits";
            case CHAR, VARCHAR -> "at most " + type.precision() + " bytes";
            case STRING -> "any text";
            case JSON -> "valid JSON only";
            case ARRAY -> "lists such as [a, b] of " + capacity(Types.element(type));
        };
    }
}
