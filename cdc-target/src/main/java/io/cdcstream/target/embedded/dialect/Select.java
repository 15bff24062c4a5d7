package io.cdcstream.target.embedded.dialect;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A query as parsed. */
record Select(List<Named> with, Body body, List<Order> order, OptionalLong limit, long offset) {
    /** A query of a WITH clause. {@code columns} is empty unless it renames them. */
    record Named(String name, List<String> columns, Select query) {}

    record Order(Expr key, boolean descending, boolean nullsFirst) {
        String direction() {
            return (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
        }
    }

    /** What gives the rows, before ORDER BY and LIMIT. */
    sealed interface Body {}

    record Block(
            boolean distinct,
            List<Item> items,
            @Nullable From from,
            @Nullable Expr where,
            List<Expr> groupBy,
            Grouping grouping,
            @Nullable Expr having,
            @Nullable Expr qualify)
            implements Body {}

    /** UNION, UNION ALL, EXCEPT or INTERSECT, from left to right. */
    record SetOperation(String operator, List<Body> operands) implements Body {}

    record Nested(Select query) implements Body {}

    enum Grouping {
        PLAIN,
        ROLLUP,
        CUBE
    }

    /** An entry of the select list. */
    sealed interface Item {}

    record Star(List<String> qualifier, List<String> except) implements Item {}

    record Labelled(Expr value, String label) implements Item {}

    /** An entry of FROM. */
    sealed interface From {}

    record Stored(
            @Nullable String database,
            String name,
            @Nullable String alias) implements From {}

    record Derived(Select query, String alias, List<String> columns) implements From {}

    record Join(
            JoinKind kind, From left, From right, @Nullable Expr on, List<String> using) implements From {}

    /** A semi or anti join keeps its left side; the parser swaps the sides of a RIGHT one. */
    enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        SEMI,
        ANTI
    }
}
