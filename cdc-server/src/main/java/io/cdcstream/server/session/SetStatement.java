package io.cdcstream.server.session;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Reads a SET statement into checked values, so that either all of them are set or none. */
final class SetStatement {
    private final TokenCursor cursor;
    private final KnownVariables known;
    private final UnaryOperator<String> evaluate;
    private final Map<String, String> values = new LinkedHashMap<>();

    private SetStatement(TokenCursor cursor, KnownVariables known, UnaryOperator<String> evaluate) {
        this.cursor = cursor;
        this.known = known;
        this.evaluate = evaluate;
    }

    /** {@code evaluate} gives the value of a SQL expression, with NULL as empty text. */
    static Map<String, String> parse(TokenCursor cursor, KnownVariables known, UnaryOperator<String> evaluate) {
        SetStatement statement = new SetStatement(cursor, known, evaluate);
        cursor.expect("SET");
        do {
            statement.item();
        } while (cursor.accept(","));
        cursor.expectEnd();
        return statement.values;
    }

    private void item() {
        boolean scoped = scope();
        if (cursor.accept("NAMES") || cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")) {
            names();
        } else if (cursor.accept("TRANSACTION")) {
            do {
                characteristic(scoped);
            } while (cursor.accept(","));
        } else if (cursor.at("@")) {
            throw unsupported("User variables are not supported. Write the value where it is used.");
        } else if (cursor.at("PASSWORD")) {
            throw unsupported("SET PASSWORD is not supported. Start the server with CDC_STREAM_PASSWORD set.");
        } else {
            Variable variable = known.get(cursor.name("a variable"));
            if (!cursor.accept(":=")) {
                cursor.expect("=");
            }
            values.put(variable.name(), cursor.accept("DEFAULT") ? variable.initial() : variable.accept(value()));
        }
    }

    private boolean scope() {
        boolean dotted = cursor.accept("@@");
        if (cursor.at("GLOBAL") || cursor.at("PERSIST") || cursor.at("PERSIST_ONLY")) {
            throw unsupported("Global variables cannot be set. Set the variable in each session.");
        }
        boolean scoped = cursor.accept("SESSION") || cursor.accept("LOCAL");
        if (scoped && dotted) {
            cursor.expect(".");
        }
        return scoped;
    }

    private void names() {
        values.putAll(Variables.namesOf(
                cursor.accept("DEFAULT")
                        ? CharacterSet.UTF8MB4
                        : CharacterSet.named(cursor.nameOrString("a character set"))));
        if (cursor.accept("COLLATE") && !cursor.accept("DEFAULT")) {
            set("collation_connection", cursor.nameOrString("a collation"));
        }
    }

    private void characteristic(boolean forSession) {
        if (cursor.accept("ISOLATION", "LEVEL")) {
            String level = cursor.name("an isolation level");
            set(
                    "transaction_isolation",
                    cursor.peek().isName() ? level + "-" + cursor.next().value() : level);
        } else if (cursor.accept("READ", "WRITE")) {
            set("transaction_read_only", "0");
        } else {
            cursor.expect("READ", "ONLY");
            if (!forSession) {
                throw unsupported("Use START TRANSACTION READ ONLY, or SET SESSION TRANSACTION READ ONLY.");
            }
            set("transaction_read_only", "1");
        }
    }

    private void set(String name, String typed) {
        values.put(name, known.get(name).accept(typed));
    }

    private String value() {
        int start = cursor.position();
        Token first = cursor.peek();
        do {
            if (cursor.at("(")) {
                cursor.skipParentheses();
            } else {
                cursor.next();
            }
        } while (!cursor.atEnd() && !cursor.at(","));
        if (cursor.position() > start + 1) {
            return evaluate.apply(cursor.text(start, cursor.position()));
        }
        return first.is("NULL") ? "" : first.value();
    }

    private static SqlFailure unsupported(String message) {
        return new SqlFailure(SqlError.NOT_SUPPORTED, message);
    }
}
