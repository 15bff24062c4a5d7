package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression as parsed. */
sealed interface Expr {
    record Literal(Typed value) implements Expr {}

    /** A column, perhaps with its table and database before it. */
    record Name(List<String> parts) implements Expr {
        String last() {
            return parts.get(parts.size() - 1);
        }

        List<String> qualifier() {
            return parts.subList(0, parts.size() - 1);
        }
    }

    /** A column that a {@code *} stood for. */
    record Resolved(Field field) implements Expr {}

    record Variable(String name) implements Expr {}

    /** One of the {@link Operators}, in its usual spelling and in upper case. */
    record Operation(String operator, List<Expr> operands) implements Expr {}

    /** {@code tests} and {@code results} pair up, and the last result is that of ELSE. */
    record Case(@Nullable Expr subject, List<Expr> tests, List<Expr> results) implements Expr {}

    record Cast(Expr operand, DataType type) implements Expr {}

    record Invocation(
            String name,
            List<Expr> arguments,
            boolean distinct,
            List<Select.Order> order,
            @Nullable Window window) implements Expr {
        Invocation(String name, Expr... arguments) {
            this(name, List.of(arguments), false, List.of(), null);
        }
    }

    /** {@code frame} is empty or made of keywords and numbers that mean the same to DuckDB. */
    record Window(List<Expr> partition, List<Select.Order> order, String frame) {}

    /** Only valid where the parser turns it into a function's argument. */
    record Interval(Expr amount, String unit) implements Expr {}

    record Subquery(Select query) implements Expr {}

    record Exists(Select query) implements Expr {}

    record InSubquery(Expr operand, Select query) implements Expr {}
}
