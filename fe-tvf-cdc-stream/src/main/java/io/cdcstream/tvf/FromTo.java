package io.cdcstream.tvf;

import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TokenCursor;
import java.util.Arrays;

/** {@code FROM type (...) TO ...} as it was written, with no key checked yet. */
public record FromTo(SourceType type, KeyValues source, Destination to) implements JobBody {
    /** What follows {@code TO}. */
    public sealed interface Destination {
        KeyValues keys();

        Destination withKeys(KeyValues others);

        /** The words before its keys. */
        String sql();
    }

    /** {@code TO DATABASE}. */
    public record ToDatabase(String name, KeyValues keys) implements Destination {
        @Override
        public Destination withKeys(KeyValues others) {
            return new ToDatabase(name, others);
        }

        @Override
        public String sql() {
            return "DATABASE " + Quoting.name(name);
        }
    }

    /** {@code TO ROCKETMQ}. */
    public record ToRocketMq(KeyValues keys) implements Destination {
        @Override
        public Destination withKeys(KeyValues others) {
            return new ToRocketMq(others);
        }

        @Override
        public String sql() {
            return "ROCKETMQ";
        }
    }

    /** Reads from {@code FROM} to the end of the statement. */
    public static FromTo parse(TokenCursor cursor) {
        cursor.expect("FROM");
        FromTo parsed = new FromTo(type(cursor), keys(cursor), destination(cursor));
        cursor.expectEnd();
        return parsed;
    }

    private static SourceType type(TokenCursor cursor) {
        for (SourceType type : SourceType.values()) {
            if (cursor.accept(type.name()) || cursor.accept(type.toString())) {
                return type;
            }
        }
        throw cursor.unexpected(
                Arrays.stream(SourceType.values()).map(SourceType::name).collect(joining(" or ")));
    }

    private static Destination destination(TokenCursor cursor) {
        cursor.expect("TO");
        if (cursor.accept("ROCKETMQ")) {
            return new ToRocketMq(keys(cursor));
        }
        if (!cursor.accept("DATABASE")) {
            throw cursor.unexpected("DATABASE or ROCKETMQ");
        }
        return new ToDatabase(cursor.nameOrString("a database name"), keys(cursor));
    }

    private static KeyValues keys(TokenCursor cursor) {
        return cursor.accept("PROPERTIES") || cursor.at("(") ? KeyValues.parse(cursor) : KeyValues.NONE;
    }

    @Override
    public String sql() {
        return "FROM " + type.name() + listed(source) + "\nTO " + to.sql() + listed(to.keys());
    }

    private static String listed(KeyValues keys) {
        return keys.entries().isEmpty()
                ? ""
                : keys.entries().stream()
                        .map(entry -> Quoting.string(entry.getKey()) + " = " + Quoting.string(entry.getValue()))
                        .collect(joining(",\n  ", " (\n  ", ")"));
    }

    @Override
    public String toString() {
        return Masking.statement(sql());
    }
}
