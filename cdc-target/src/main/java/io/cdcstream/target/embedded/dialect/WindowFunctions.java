package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.Builtin.Role.WINDOW;

import io.cdcstream.data.DataType;
import java.util.List;

/** Functions that need OVER. */
final class WindowFunctions {
    private WindowFunctions() {}

    static void declare(Builtins all) {
        all.add(
                WINDOW,
                "row_number rank dense_rank",
                0,
                0,
                call -> Typed.of(call.over(call.name()), DataType.BIGINT).notNull());
        all.add(
                WINDOW,
                "percent_rank cume_dist",
                0,
                0,
                call -> Typed.of(call.over(call.name()), DataType.DOUBLE).notNull());
        all.add(WINDOW, "ntile", 1, 1, WindowFunctions::tile);
        all.add(
                WINDOW,
                "first_value last_value",
                1,
                1,
                call -> Typed.of(
                        call.over(call.name(), call.get(0).sql()), call.get(0).type()));
        all.add(WINDOW, "lag lead", 1, 3, WindowFunctions::neighbour);
    }

    private static Typed tile(Call call) {
        String tiles = String.valueOf(call.integerLiteral(0, 1, Integer.MAX_VALUE));
        return Typed.of(call.over("ntile", tiles), DataType.BIGINT).notNull();
    }

    private static Typed neighbour(Call call) {
        boolean numbers = call.count() == 3
                && Types.isNumber(call.get(0).type())
                && Types.isNumber(call.get(2).type());
        Typed value =
                numbers ? call.casts().unify(List.of(call.get(0), call.get(2))).get(0) : call.get(0);
        int distance = call.count() < 2 ? 1 : call.integerLiteral(1, 0, Integer.MAX_VALUE);
        Typed fallback = call.count() < 3 ? Typed.nullOf(value.type()) : call.as(2, value.type());
        return Typed.of(call.over(call.name(), value.sql(), String.valueOf(distance), fallback.sql()), value.type());
    }
}
