package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;

/** Doris's arithmetic and its result types. Where Doris would wrap around, the statement fails instead. */
final class Arithmetic {
    private static final int MAX_DIGITS = DataType.MAX_DECIMAL_DIGITS;
    private static final int DIVISION_DIGITS = 4;

    private final Casts casts;

    Arithmetic(Casts casts) {
        this.casts = casts;
    }

    Typed apply(String operator, Typed left, Typed right) {
        Typed a = number(left);
        Typed b = number(right);
        boolean floating = Types.isFloating(a.type()) || Types.isFloating(b.type());
        boolean whole = Types.isInteger(a.type()) && Types.isInteger(b.type());
        DataType integer = whole ? Types.widerInteger(a.type(), b.type()) : DataType.BIGINT;
        return switch (operator) {
            case "DIV" -> fill("($1 // $2)", integer, a, b);
            case "&", "|" -> fill("($1 " + operator + " $2)", integer, a, b);
            case "^" -> fill("xor($1, $2)", integer, a, b);
            case "/" ->
                floating || whole
                        ? fill("(CASE WHEN $2 <> 0 THEN $1 / $2 END)", DataType.DOUBLE, a, b)
                        : quotient(a, b, quotientType(Types.asDecimal(a.type()), Types.asDecimal(b.type())));
            default -> {
                String template = "($1 " + operator + " $2)";
                if (floating) {
                    yield fill(
                            operator.equals("%") ? "(CASE WHEN $2 <> 0 THEN $1 % $2 END)" : template,
                            DataType.DOUBLE,
                            a,
                            b);
                }
                if (whole) {
                    yield fill(template, promoted(integer), a, b);
                }
                yield operator.equals("*") ? product(a, b) : sum(template, operator.equals("%") ? 0 : 1, a, b);
            }
        };
    }

    Typed complement(Typed operand) {
        Typed value = number(operand);
        DataType type = Types.isInteger(value.type()) ? value.type() : DataType.BIGINT;
        return Typed.of("(~ " + casts.convert(value, type).sql() + ")", type);
    }

    /** The number that a value of any type is in arithmetic. */
    Typed number(Typed value) {
        DataType type = value.type();
        if (Types.isNull(type) || type.equals(DataType.BOOLEAN)) {
            return casts.convert(value, DataType.TINYINT);
        }
        return Types.isNumber(type)
                ? value
                : casts.convert(value, Types.isTemporal(type) ? DataType.BIGINT : DataType.DOUBLE);
    }

    /** Exact division, cut off after the type's digits. DuckDB would divide in floating point. */
    static Typed quotient(Typed dividend, Typed divisor, DataType type) {
        return Typed.cast(Routine.DIVIDE.call(digits(dividend), digits(divisor), String.valueOf(type.scale())), type);
    }

    private static DataType promoted(DataType integer) {
        return integer.equals(DataType.BIGINT) || integer.equals(DataType.LARGEINT)
                ? integer
                : Types.INTEGERS.get(Types.INTEGERS.indexOf(integer) + 1);
    }

    private Typed sum(String template, int carry, Typed a, Typed b) {
        int whole = Math.max(Types.wholeDigits(a.type()), Types.wholeDigits(b.type()));
        int scale = Math.min(Math.max(a.type().scale(), b.type().scale()), MAX_DIGITS - whole);
        DataType type = DataType.decimal(Math.min(whole + carry + scale, MAX_DIGITS), scale);
        return Typed.cast(Template.fill(template, casts.widen(a, type), casts.widen(b, type)), type);
    }

    private static Typed product(Typed a, Typed b) {
        DataType left = Types.asDecimal(a.type());
        DataType right = Types.asDecimal(b.type());
        int precision = left.precision() + right.precision();
        int scale = left.scale() + right.scale();
        DataType type = DataType.decimal(Math.min(precision, MAX_DIGITS), keptScale(precision, scale));
        if (type.scale() < scale) {
            return Typed.cast(Routine.MULTIPLY.call(digits(a), digits(b), String.valueOf(type.scale())), type);
        }
        // DuckDB keeps a product of two short decimals within 18 digits unless one is made long.
        String widened = DuckSql.cast(a.sql(), DataType.decimal(type.precision(), left.scale()));
        return Typed.cast(widened + " * " + DuckSql.cast(b.sql(), right), type);
    }

    private static DataType quotientType(DataType dividend, DataType divisor) {
        int precision = dividend.precision() + divisor.scale() + DIVISION_DIGITS;
        int scale = keptScale(precision, dividend.scale()) + DIVISION_DIGITS;
        return DataType.decimal(Math.min(precision, MAX_DIGITS), Math.min(scale, MAX_DIGITS));
    }

    /** Fractional digits give way to whole ones, but only down to a few. */
    private static int keptScale(int precision, int scale) {
        int room = MAX_DIGITS - (precision - scale);
        return Math.min(scale, Math.max(room, CommonTypes.OVERFLOW_SCALE));
    }

    private static String digits(Typed exact) {
        return DuckSql.cast(exact.sql(), DataType.STRING);
    }

    private Typed fill(String template, DataType type, Typed a, Typed b) {
        return Typed.of(Template.fill(template, casts.convert(a, type), casts.convert(b, type)), type);
    }
}
