package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.data.DataType.DOUBLE;

import io.cdcstream.data.DataType;
import java.util.List;

/** Mathematical functions. */
final class NumberFunctions {
    private NumberFunctions() {}

    static void declare(Builtins all) {
        all.add("abs", 1, 1, NumberFunctions::abs);
        all.add("sign", DataType.TINYINT, "sign($1)", DOUBLE);
        all.add("mod", 2, 2, call -> new Arithmetic(call.casts()).apply("%", call.get(0), call.get(1)));
        all.add("round", 1, 2, call -> rounded(call, "round"));
        all.add("truncate", 1, 2, call -> rounded(call, "trunc"));
        all.add("floor", 1, 1, call -> rounded(call, "floor"));
        all.add("ceil ceiling", 1, 1, call -> rounded(call, "ceil"));

        all.add("pow power", DOUBLE, "pow($1, $2)", DOUBLE, DOUBLE);
        all.add("exp", DOUBLE, "exp($1)", DOUBLE);
        all.add("sqrt", DOUBLE, "CASE WHEN $1 >= 0 THEN sqrt($1) END", DOUBLE);
        for (String logarithm : List.of("ln", "log2", "log10")) {
            all.add(logarithm, DOUBLE, "CASE WHEN $1 > 0 THEN " + logarithm + "($1) END", DOUBLE);
        }
        all.add("log", DOUBLE, "CASE WHEN $1 > 0 AND $1 <> 1 AND $2 > 0 THEN ln($2) / ln($1) END", DOUBLE, DOUBLE);
        for (String function : List.of("sin", "cos", "tan", "atan", "degrees", "radians")) {
            all.add(function, DOUBLE, function + "($1)", DOUBLE);
        }
        all.add("pi", DOUBLE, "pi()");
        all.add("e", DOUBLE, "exp(1)");
        all.add(Builtin.Role.CHANGING, "rand random", 0, 0, call -> Typed.of("random()", DOUBLE));
    }

    /** An integer is widened first, as its smallest value has no opposite. */
    private static Typed abs(Call call) {
        Typed value = call.number(0);
        int rank = Types.INTEGERS.indexOf(value.type());
        DataType type = rank < 0 ? value.type() : Types.INTEGERS.get(Math.min(rank + 1, Types.INTEGERS.size() - 1));
        return Typed.of("abs(" + call.casts().convert(value, type).sql() + ")", type);
    }

    private static Typed rounded(Call call, String function) {
        int most = DataType.MAX_DECIMAL_DIGITS;
        int digits = call.count() == 1 ? 0 : call.integerLiteral(1, -most, most);
        String suffix = call.count() == 1 ? ")" : ", " + digits + ")";
        Typed value = call.number(0);
        DataType from = value.type();
        if (!Types.isDecimal(from)) {
            return Typed.of(function + "(" + call.casts().convert(value, DOUBLE).sql() + suffix, DOUBLE);
        }
        DataType type = DataType.decimal(from.precision(), Math.max(0, Math.min(digits, from.scale())));
        // One more digit, so that a carry is seen when the result is converted.
        DataType roomy = DataType.decimal(Math.min(from.precision() + 1, most), from.scale());
        return Typed.cast(function + "(" + DuckSql.cast(value.sql(), roomy) + suffix, type);
    }
}
