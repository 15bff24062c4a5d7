package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import java.util.List;

/** Functions on arrays. */
final class ArrayFunctions {
    private ArrayFunctions() {}

    static void declare(Builtins all) {
        all.add("array", 0, Builtin.MANY, ArrayFunctions::make);
        all.add(
                "array_size size cardinality",
                1,
                1,
                call -> Typed.cast("len(" + array(call).sql() + ")", DataType.BIGINT));
        all.add("element_at", 2, 2, ArrayFunctions::element);
        all.add("array_contains", 2, 2, call -> Typed.condition(position(call) + " > 0"));
        all.add("array_position", 2, 2, call -> Typed.cast(position(call), DataType.BIGINT));
        all.add("array_min", 1, 1, call -> extreme(call, "min"));
        all.add("array_max", 1, 1, call -> extreme(call, "max"));
        all.add("array_sort", 1, 1, ArrayFunctions::sort);
        all.add("array_join", 2, 2, ArrayFunctions::join);
        all.add(
                "split_by_string",
                DataType.array(DataType.STRING),
                "CASE WHEN $2 IS NULL THEN NULL WHEN $1 = '' THEN [] ELSE string_split($1, $2) END",
                DataType.STRING,
                DataType.STRING);
    }

    private static Typed make(Call call) {
        List<Typed> elements = call.casts().unify(call.arguments());
        DataType type = Types.arrayOf(CommonTypes.ofResults(elements));
        return Typed.cast(elements.stream().map(Typed::sql).collect(joining(", ", "[", "]")), type)
                .notNull();
    }

    private static Typed array(Call call) {
        Typed value = call.get(0);
        if (Types.isNull(value.type())) {
            return Typed.nullOf(DataType.array(Types.NULL));
        }
        if (!Types.isArray(value.type())) {
            throw call.badArgument(0, "an array, not " + value.type());
        }
        return value;
    }

    private static DataType orderedElement(Typed array) {
        return CommonTypes.ordered(Typed.nullOf(Types.element(array.type()))).type();
    }

    private static Typed element(Call call) {
        Typed array = array(call);
        String index = call.as(1, DataType.BIGINT).sql();
        return Typed.cast("list_extract(" + array.sql() + ", " + index + ")", Types.element(array.type()));
    }

    /** 0 if the value is not there. NULL can be searched for. */
    private static String position(Call call) {
        Typed array = array(call);
        DataType type = CommonTypes.ofResults(orderedElement(array), call.get(1).type());
        return Template.fill(
                "(CASE WHEN $1 IS NOT NULL THEN coalesce(list_position($1, $2), 0) END)",
                call.casts().convert(array, DataType.array(type)),
                call.casts().widen(call.get(1), type));
    }

    private static Typed extreme(Call call, String aggregate) {
        Typed array = array(call);
        return Typed.cast("list_aggr(" + array.sql() + ", '" + aggregate + "')", orderedElement(array));
    }

    private static Typed sort(Call call) {
        Typed array = array(call);
        return Typed.cast(
                "list_sort(" + array.sql() + ", 'ASC', 'NULLS FIRST')", DataType.array(orderedElement(array)));
    }

    private static Typed join(Call call) {
        return Typed.of(Printing.joined(array(call), Typed.text(call.textLiteral(1)), Printing::text), DataType.STRING);
    }
}
