package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.Builtin.Role.CHANGING;

import io.cdcstream.data.DataType;
import org.jspecify.annotations.Nullable;

/** Functions and variables that tell about the session. */
final class SessionFunctions {
    private SessionFunctions() {}

    static void declare(Builtins all) {
        text(all, "database schema", Environment::database);
        text(all, "user current_user session_user", Environment::user);
        text(all, "version", environment -> environment.variable("version"));
        text(all, "current_catalog", environment -> "internal");
        all.add(
                CHANGING,
                "connection_id",
                0,
                0,
                call -> Typed.literal(
                        String.valueOf(call.translation().environment.connectionId()), DataType.BIGINT));
        all.add(
                CHANGING,
                "uuid",
                0,
                0,
                call -> Typed.cast("uuid()", Types.VARCHAR).notNull());
    }

    static Typed variable(Environment environment, String name) {
        String value = environment.variable(name);
        if (value == null) {
            throw Refusals.invalid("Unknown system variable '" + name + "'.", "SHOW VARIABLES lists them.");
        }
        return Typed.literal(value, value.matches("0|-?[1-9]\\d{0,17}") ? DataType.BIGINT : Types.VARCHAR);
    }

    private interface Fact {
        @Nullable
        String of(Environment environment);
    }

    private static void text(Builtins all, String names, Fact fact) {
        all.add(CHANGING, names, 0, 0, call -> {
            String value = fact.of(call.translation().environment);
            return value == null ? Typed.nullOf(Types.VARCHAR) : Typed.literal(value, Types.VARCHAR);
        });
    }
}
