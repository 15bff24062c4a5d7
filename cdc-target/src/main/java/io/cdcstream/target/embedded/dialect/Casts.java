package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Doris 4's conversions in its default, non-strict mode: what cannot be converted becomes NULL. */
final class Casts {
    private static final String LAST_MOMENT = "TIMESTAMP '9999-12-31 23:59:59.999999'";

    private final ZoneId zone;

    Casts(ZoneId zone) {
        this.zone = zone;
    }

    String zoneSql() {
        return DuckSql.literal(zone.getId());
    }

    /** A CAST as written, which alone cuts text to the length of its type, in characters. */
    Typed explicit(Typed value, DataType type) {
        Typed converted = convert(value, type);
        boolean limited = Types.isText(type) && type.precision() > 0 && !type.equals(Types.VARCHAR);
        return limited ? Typed.of("left(" + converted.sql() + ", " + type.precision() + ")", type) : converted;
    }

    /** To a common type. A number that is too large for it fails the statement. */
    Typed widen(Typed value, DataType type) {
        boolean exact = Types.isDecimal(type)
                && Types.isNumber(value.type())
                && !value.type().equals(type);
        return exact ? Typed.cast(value.sql(), type) : convert(value, type);
    }

    /** All in the type that they have in common as results. */
    List<Typed> unify(List<Typed> values) {
        DataType type = CommonTypes.ofResults(values);
        return values.stream().map(value -> widen(value, type)).toList();
    }

    Typed convert(Typed value, DataType to) {
        DataType from = value.type();
        if (from.equals(to)) {
            return value;
        }
        if (Types.isNull(from)) {
            return Typed.nullOf(to);
        }
        if (Types.isText(from) && Types.isText(to)) {
            return new Typed(value.sql(), to, value.nullable(), value.literal());
        }
        String sql = sql(value, to);
        if (sql == null) {
            throw Refusals.invalid(
                    "Cannot convert " + from + " to " + to + ".", "Convert by way of STRING, if that is meant.");
        }
        return Typed.of(sql, to);
    }

    /** The scalar inside a JSON value as text; true and false are 1 and 0, and null is NULL. */
    static Typed jsonScalar(Typed json) {
        return Typed.of(Routine.JSON_SCALAR.call(json.sql()), DataType.STRING);
    }

    /** The texts of the elements of an array that is written as text or JSON. */
    static Typed elements(Typed text) {
        return Typed.of(
                "from_json(" + Routine.ARRAY_ELEMENTS.call(text.sql()) + ", '[\"VARCHAR\"]')",
                DataType.array(DataType.STRING));
    }

    private @Nullable String sql(Typed value, DataType to) {
        DataType from = value.type();
        if (Types.isText(to)) {
            return Types.isJson(from) ? Routine.JSON_UNQUOTE.call(value.sql()) : Printing.text(value);
        }
        if (Types.isJson(to)) {
            return Types.isText(from)
                    ? Routine.JSON_OR_NULL.call(value.sql())
                    : Types.isTemporal(from) ? null : Printing.json(value);
        }
        if (Types.isArray(to)) {
            return toArray(value, to);
        }
        if (Types.isArray(from)) {
            return null;
        }
        if (Types.isTemporal(to)) {
            return toTemporal(value, to);
        }
        if (Types.isJson(from)) {
            Typed scalar = jsonScalar(value);
            return to.equals(DataType.BOOLEAN)
                    ? Template.fill(
                            "coalesce(%s, %s <> 0)"
                                    .formatted(Routine.PARSE_BOOLEAN.call("$1"), Routine.PARSE_DOUBLE.call("$1")),
                            scalar)
                    : sql(scalar, to);
        }
        return Types.isText(from)
                ? parseNumber(value.sql(), to)
                : Types.isTemporal(from) ? digitsOfTime(value, to) : betweenNumbers(value, to);
    }

    private @Nullable String toArray(Typed value, DataType to) {
        DataType from = value.type();
        if (Types.isText(from) || Types.isJson(from)) {
            return convert(elements(value), to).sql();
        }
        if (!Types.isArray(from)) {
            return null;
        }
        String lambda = Template.lambda(
                from, element -> convert(element, Types.element(to)).sql());
        return DuckSql.cast("list_transform(" + value.sql() + ", " + lambda + ")", to);
    }

    private static String parseNumber(String text, DataType to) {
        return switch (to.kind()) {
            case BOOLEAN -> Routine.PARSE_BOOLEAN.call(text);
            case DOUBLE -> Routine.PARSE_DOUBLE.call(text);
            case FLOAT -> betweenNumbers(Typed.of(Routine.PARSE_DOUBLE.call(text), DataType.DOUBLE), to);
            case DECIMAL -> DuckSql.castOrNull(Routine.PARSE_DECIMAL.call(text, String.valueOf(to.scale())), to);
            default -> DuckSql.castOrNull(Routine.PARSE_INTEGER.call(text), to);
        };
    }

    private static String betweenNumbers(Typed value, DataType to) {
        DataType from = value.type();
        if (to.equals(DataType.BOOLEAN)) {
            return "(" + value.sql() + " <> 0)";
        }
        if (to.equals(DataType.FLOAT) && from.equals(DataType.DOUBLE)) {
            return Template.fill("coalesce(TRY_CAST($1 AS FLOAT), CAST($1 * 1e308 AS FLOAT))", value);
        }
        if (Types.isFloating(to) && Types.isDecimal(from) && from.precision() > (to.equals(DataType.FLOAT) ? 7 : 15)) {
            // DuckDB's direct conversion of longer decimals can miss the nearest value.
            return DuckSql.cast(DuckSql.cast(value.sql(), DataType.STRING), to);
        }
        if (Types.isFloating(to) || alwaysHolds(to, from)) {
            return DuckSql.cast(value.sql(), to);
        }
        boolean fraction = Types.isFloating(from) || from.scale() > 0;
        return DuckSql.castOrNull(Types.isInteger(to) && fraction ? "trunc(" + value.sql() + ")" : value.sql(), to);
    }

    /** Whether one exact number type has every value of another. */
    static boolean alwaysHolds(DataType to, DataType from) {
        if (Types.isInteger(to)) {
            return (Types.isInteger(from) || from.equals(DataType.BOOLEAN))
                    && Types.widerInteger(to, from).equals(to);
        }
        return Types.isDecimal(to)
                && Types.isNumber(from)
                && !Types.isFloating(from)
                && !from.equals(DataType.LARGEINT)
                && Types.wholeDigits(to) >= Types.wholeDigits(from)
                && to.scale() >= from.scale();
    }

    private static @Nullable String digitsOfTime(Typed value, DataType to) {
        boolean date = value.type().equals(DataType.DATE);
        if (!Types.isFloating(to)
                && !alwaysHolds(Types.isInteger(to) ? to : Types.NULL, date ? DataType.INT : DataType.BIGINT)) {
            return null;
        }
        return DuckSql.cast("strftime(" + value.sql() + (date ? ", '%Y%m%d')" : ", '%Y%m%d%H%M%S')"), to);
    }

    private @Nullable String toTemporal(Typed value, DataType to) {
        DataType from = value.type();
        if (Types.isJson(from) || from.equals(DataType.BOOLEAN)) {
            return null;
        }
        if (!Types.isTemporal(from)) {
            // A DATE drops the time as written, so its fraction must not carry into the next day.
            String scale = to.equals(DataType.DATE) ? String.valueOf(DateText.NO_FRACTION) : String.valueOf(to.scale());
            return DuckSql.cast(
                    Types.isText(from)
                            ? Routine.PARSE_DATETIME.call(value.sql(), scale, zoneSql())
                            : Routine.NUMBER_TO_DATETIME.call(Printing.text(value), scale),
                    to);
        }
        if (to.equals(DataType.DATE) || from.scale() <= to.scale()) {
            return DuckSql.cast(value.sql(), to);
        }
        long half = DateText.microsOfLastDigit(to.scale()) / 2;
        Typed raised = Typed.of("(" + value.sql() + " + to_microseconds(" + half + "))", from);
        return Template.fill(
                "(CASE WHEN $1 <= " + LAST_MOMENT + " THEN " + cutFraction("$1", to.scale()) + " END)", raised);
    }

    /** A TIMESTAMP without the fractional digits beyond {@code scale}. It repeats its operand. */
    static String cutFraction(String sql, int scale) {
        return "(%s - to_microseconds(microsecond(%s) %% %d))".formatted(sql, sql, DateText.microsOfLastDigit(scale));
    }
}
