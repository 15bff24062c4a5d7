package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.Builtin.Role.AGGREGATE;
import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import java.util.List;

/** Functions of a group of rows, which also work over a window. */
final class AggregateFunctions {
    private static final int LEAST_SCALE_OF_AVERAGE = 4;

    private AggregateFunctions() {}

    static void declare(Builtins all) {
        all.add(AGGREGATE, "count", 0, Builtin.MANY, AggregateFunctions::count);
        all.add(AGGREGATE, "sum", 1, 1, AggregateFunctions::sum);
        all.add(AGGREGATE, "avg", 1, 1, AggregateFunctions::average);
        all.add(AGGREGATE, "min max", 1, 1, call -> oneOf(call, call.name(), CommonTypes.ordered(call.get(0))));
        all.add(AGGREGATE, "any_value", 1, 1, call -> oneOf(call, "any_value", call.get(0)));
        all.add(AGGREGATE, "min_by max_by", 2, 2, AggregateFunctions::byExtreme);
        all.add(AGGREGATE, "stddev stddev_pop", 1, 1, call -> statistic(call, "stddev_pop"));
        all.add(AGGREGATE, "variance var_pop variance_pop", 1, 1, call -> statistic(call, "var_pop"));
        all.add(AGGREGATE, "stddev_samp", 1, 1, call -> statistic(call, "stddev_samp"));
        all.add(AGGREGATE, "var_samp variance_samp", 1, 1, call -> statistic(call, "var_samp"));
        all.add(AGGREGATE, "median", 1, 1, call -> statistic(call, "median"));
        all.add(AGGREGATE, "group_concat", 1, 2, AggregateFunctions::concatenation);
        all.add(AGGREGATE, "array_agg", 1, 1, call -> collect(call, "$1"));
        all.add(AGGREGATE, "collect_list", 1, 1, call -> collect(call, "list_filter($1, lambda _e: _e IS NOT NULL)"));
        all.add(AGGREGATE, "collect_set", 1, 1, call -> collect(call, "list_distinct($1)"));
    }

    private static Typed count(Call call) {
        String counted = call.count() == 0 ? "*" : call.get(0).sql();
        if (call.count() > 1) {
            if (!call.modifiers().distinct()) {
                throw Refusals.invalid("count() takes several arguments only with DISTINCT.", "");
            }
            counted = Template.share(call.arguments(), call.arguments(), AggregateFunctions::rowWithoutNull)
                    .sql();
        }
        return Typed.of(call.over("count", counted), DataType.BIGINT).notNull();
    }

    private static Typed rowWithoutNull(List<Typed> values) {
        String present =
                values.stream().map(value -> value.sql() + " IS NOT NULL").collect(joining(" AND "));
        String row = values.stream().map(Typed::sql).collect(joining(", "));
        return Typed.of("(CASE WHEN " + present + " THEN row(" + row + ") END)", Types.NULL);
    }

    private static Typed sum(Call call) {
        Typed value = number(call);
        DataType type = switch (value.type().kind()) {
            case FLOAT, DOUBLE -> DataType.DOUBLE;
            case DECIMAL ->
                DataType.decimal(DataType.MAX_DECIMAL_DIGITS, value.type().scale());
            case LARGEINT -> DataType.LARGEINT;
            default -> DataType.BIGINT;
        };
        return Typed.cast(call.over("sum", value.sql()), type);
    }

    private static Typed average(Call call) {
        Typed value = number(call);
        if (!Types.isDecimal(value.type())) {
            return Typed.cast(call.over("avg", value.sql()), DataType.DOUBLE);
        }
        int scale = Math.max(value.type().scale(), LEAST_SCALE_OF_AVERAGE);
        return Arithmetic.quotient(
                sum(call),
                Typed.of(call.over("count", value.sql()), DataType.BIGINT),
                DataType.decimal(DataType.MAX_DECIMAL_DIGITS, scale));
    }

    private static Typed number(Call call) {
        if (Types.isTemporal(call.get(0).type())) {
            throw call.badArgument(0, "a number, not " + call.get(0).type());
        }
        return call.number(0);
    }

    private static Typed statistic(Call call, String function) {
        return Typed.of(
                call.over(
                        function,
                        call.casts().convert(number(call), DataType.DOUBLE).sql()),
                DataType.DOUBLE);
    }

    private static Typed oneOf(Call call, String function, Typed value) {
        return Typed.of(call.over(function, value.sql()), value.type());
    }

    private static Typed byExtreme(Call call) {
        String key = CommonTypes.ordered(call.get(1)).sql();
        return Typed.cast(
                call.over(call.name(), call.get(0).sql(), key), call.get(0).type());
    }

    private static Typed concatenation(Call call) {
        String text = call.text(0);
        String orderBy = call.modifiers().orderBy();
        if (call.modifiers().distinct() && !orderBy.replace(text, "").matches("( ORDER BY  \\w+ NULLS \\w+)?")) {
            throw Refusals.unsupported(
                    "group_concat(DISTINCT ...) ordered by anything but its text", "Remove the repeats in a subquery.");
        }
        String separator = DuckSql.literal(call.count() == 1 ? "," : call.textLiteral(1));
        return Typed.of(call.over("string_agg", text, separator), call.textType());
    }

    /** No rows give an empty array. */
    private static Typed collect(Call call, String template) {
        DataType type = Types.arrayOf(call.get(0).type());
        Typed list = Typed.of("coalesce(" + call.over("list", call.get(0).sql()) + ", [])", type);
        return Typed.cast(Template.fill(template, list), type).notNull();
    }
}
