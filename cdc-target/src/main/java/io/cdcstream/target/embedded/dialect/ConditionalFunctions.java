package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import java.util.List;

/** Functions that choose among their arguments. */
final class ConditionalFunctions {
    private ConditionalFunctions() {}

    static void declare(Builtins all) {
        all.add(
                "if",
                3,
                3,
                call -> new Operators(call.casts())
                        .choose(List.of(call.get(0)), call.arguments().subList(1, 3)));
        all.add("ifnull nvl", 2, 2, ConditionalFunctions::coalesce);
        all.add("coalesce", 1, Builtin.MANY, ConditionalFunctions::coalesce);
        all.add("nullif", 2, 2, ConditionalFunctions::nullIf);
        all.add("isnull", 1, 1, call -> new Operators(call.casts()).apply("IS NULL", call.arguments()));
        all.add("greatest least", 1, Builtin.MANY, ConditionalFunctions::extreme);
    }

    private static Typed coalesce(Call call) {
        List<Typed> values = call.casts().unify(call.arguments());
        return Typed.of("coalesce(" + joined(values, ", ") + ")", values.get(0).type());
    }

    private static Typed nullIf(Call call) {
        List<Typed> values = call.casts().unify(call.arguments());
        return Typed.of(
                Template.fill("(CASE WHEN $1 = $2 THEN NULL ELSE $1 END)", values),
                CommonTypes.ordered(values.get(0)).type());
    }

    /** NULL if any argument is, where DuckDB would skip it. */
    private static Typed extreme(Call call) {
        List<Typed> values = call.casts().unify(call.arguments());
        DataType type = CommonTypes.ordered(values.get(0)).type();
        if (Types.isText(type) && call.arguments().stream().anyMatch(value -> Types.isNumber(value.type()))) {
            throw Refusals.unsupported(call.name() + "() of both text and numbers", "Cast them to one type.");
        }
        return Template.share(
                values,
                values,
                shared -> Typed.cast(
                        "CASE WHEN " + joined(shared, " IS NOT NULL AND ") + " IS NOT NULL THEN " + call.name() + "("
                                + joined(shared, ", ") + ") END",
                        type));
    }

    private static String joined(List<Typed> values, String separator) {
        return values.stream().map(Typed::sql).collect(joining(separator));
    }
}
