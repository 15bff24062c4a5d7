package io.cdcstream.target.embedded.dialect;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses a query. A clause that it does not know is an error, so none can be ignored. */
final class QueryParser {
    private static final int MAX_SET_OPERANDS = 500;

    /** Words that end an expression or a table's name, and so are no alias unless quoted. */
    private static final Set<String> RESERVED =
            Set.of(("ALL AND ANTI AS ASC ASOF BETWEEN BY CASE CROSS DESC DISTINCT DIV"
                            + " ELSE END EXCEPT FOR FROM FULL GROUP HAVING IN INNER INTERSECT INTO IS JOIN LATERAL LEFT LIKE"
                            + " LIMIT MATCH MATCH_ALL MATCH_ANY MATCH_PHRASE MINUS NATURAL NOT NULL ON OR ORDER OUTER OVER"
                            + " PARTITION QUALIFY REGEXP RIGHT RLIKE SELECT SEMI STRAIGHT_JOIN TABLESAMPLE TABLET THEN UNION"
                            + " USING WHEN WHERE WINDOW WITH XOR")
                    .split(" "));

    private static final List<String> UNSUPPORTED_CLAUSES = List.of(
            "INTO",
            "FOR",
            "LATERAL",
            "NATURAL",
            "ASOF",
            "PARTITION",
            "TABLESAMPLE",
            "TABLET",
            "WINDOW",
            "STRAIGHT_JOIN");

    private final TokenCursor tokens;
    private final Depth depth = new Depth();
    private final ExpressionParser expressions;

    QueryParser(TokenCursor tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, depth, this);
    }

    static boolean isUnreservedName(Token token) {
        return token.kind() == Token.Kind.QUOTED_NAME
                || (token.isName() && !RESERVED.contains(token.text().toUpperCase(Locale.ROOT)));
    }

    Expr expression() {
        return expressions.expression();
    }

    Select query() {
        return depth.descend(() -> {
            List<Select.Named> with = tokens.accept("WITH") ? list(this::named) : List.of();
            Select.Body body = setOperations(this::intersection, "UNION", "EXCEPT", "MINUS");
            List<Select.Order> order = orderBy();
            OptionalLong limit = OptionalLong.empty();
            long offset = 0;
            if (tokens.accept("LIMIT")) {
                long count = rowCount();
                if (tokens.accept(",")) {
                    offset = count;
                    count = rowCount();
                } else if (tokens.accept("OFFSET")) {
                    offset = rowCount();
                }
                limit = OptionalLong.of(count);
            }
            for (String clause : UNSUPPORTED_CLAUSES) {
                if (tokens.at(clause)) {
                    throw Refusals.unsupported("A query with " + clause);
                }
            }
            return new Select(with, body, order, limit, offset);
        });
    }

    /** Whether a query in parentheses comes next. */
    boolean atSubquery() {
        return tokens.at("(", "SELECT") || tokens.at("(", "WITH");
    }

    Select subquery() {
        return parenthesised(this::query);
    }

    /** The keys of the ORDER BY that comes next, if one does. */
    List<Select.Order> orderBy() {
        return tokens.accept("ORDER", "BY") ? list(this::order) : List.of();
    }

    <T> List<T> list(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (tokens.accept(","));
        return elements;
    }

    <T> T parenthesised(Supplier<T> content) {
        tokens.expect("(");
        T result = content.get();
        tokens.expect(")");
        return result;
    }

    private Select.Order order() {
        Expr key = expression();
        boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
        boolean nullsFirst = tokens.accept("NULLS", "FIRST") || (!tokens.accept("NULLS", "LAST") && !descending);
        return new Select.Order(key, descending, nullsFirst);
    }

    /** Clients write the largest unsigned number for "no limit", which is more than DuckDB takes. */
    private long rowCount() {
        if (!tokens.peek().text().matches("\\d{1,20}")) {
            throw tokens.unexpected("a number of rows");
        }
        return new BigInteger(tokens.next().text())
                .min(BigInteger.valueOf(Long.MAX_VALUE / 4))
                .longValue();
    }

    private Select.Named named() {
        if (tokens.at("RECURSIVE")) {
            throw Refusals.unsupported("WITH RECURSIVE");
        }
        String name = tokens.name("a name for the query");
        List<String> columns = tokens.at("(") ? columnNames() : List.of();
        tokens.expect("AS");
        return new Select.Named(name, columns, subquery());
    }

    private List<String> columnNames() {
        return parenthesised(() -> list(() -> tokens.name("a column name")));
    }

    private Select.Body intersection() {
        return setOperations(() -> tokens.at("(") ? new Select.Nested(subquery()) : block(), "INTERSECT");
    }

    private Select.Body setOperations(Supplier<Select.Body> operand, String... keywords) {
        List<Select.Body> operands = new ArrayList<>(List.of(operand.get()));
        String current = "";
        while (Stream.of(keywords).anyMatch(tokens::at)) {
            String operator = setOperator();
            // Only UNION ALL is flat in DuckDB, so the others nest here too, where depth is counted.
            if (!current.isEmpty() && !(operator.equals(current) && operator.equals("UNION ALL"))) {
                operands = new ArrayList<>(List.of(new Select.SetOperation(current, operands)));
            }
            current = operator;
            operands.add(operand.get());
            if (operands.size() > MAX_SET_OPERANDS) {
                throw Refusals.unsupported("A UNION ALL of more than " + MAX_SET_OPERANDS + " queries", "Split it.");
            }
        }
        return current.isEmpty() ? operands.get(0) : new Select.SetOperation(current, operands);
    }

    private String setOperator() {
        String operator = tokens.next().text().toUpperCase(Locale.ROOT).replace("MINUS", "EXCEPT");
        if (tokens.accept("DISTINCT") || !tokens.accept("ALL")) {
            return operator;
        }
        if (!operator.equals("UNION")) {
            throw Refusals.unsupported(operator + " ALL");
        }
        return "UNION ALL";
    }

    private Select.Body block() {
        tokens.expect("SELECT");
        refuseSettingsInHint();
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        List<Select.Item> items = list(this::item);
        Select.From from = !tokens.accept("FROM", "DUAL") && tokens.accept("FROM") ? from() : null;
        Expr where = tokens.accept("WHERE") ? expression() : null;
        List<Expr> groupBy = List.of();
        Select.Grouping grouping = Select.Grouping.PLAIN;
        if (tokens.accept("GROUP", "BY")) {
            if (tokens.at("GROUPING", "SETS")) {
                throw Refusals.unsupported("GROUPING SETS", "Use ROLLUP, CUBE or UNION ALL.");
            }
            if (tokens.at("ROLLUP", "(") || tokens.at("CUBE", "(")) {
                grouping = tokens.next().is("CUBE") ? Select.Grouping.CUBE : Select.Grouping.ROLLUP;
                groupBy = parenthesised(() -> list(this::expression));
            } else {
                groupBy = list(this::expression);
                grouping = tokens.accept("WITH", "ROLLUP") ? Select.Grouping.ROLLUP : grouping;
            }
        }
        Expr having = tokens.accept("HAVING") ? expression() : null;
        Expr qualify = tokens.accept("QUALIFY") ? expression() : null;
        return new Select.Block(distinct, items, from, where, groupBy, grouping, having, qualify);
    }

    /** Other hints only steer Doris's planner, and are comments here. */
    private void refuseSettingsInHint() {
        String gap = tokens.sql().substring(tokens.peek(-1).end(), tokens.peek().start());
        if (gap.contains("/*+") && gap.toUpperCase(Locale.ROOT).contains("SET_VAR")) {
            throw Refusals.unsupported("The hint SET_VAR", "Use SET before the query.");
        }
    }

    private Select.Item item() {
        int start = tokens.position();
        List<String> qualifier = new ArrayList<>();
        while (tokens.peek().isName() && tokens.peek(1).is(".")) {
            qualifier.add(tokens.next().value());
            tokens.next();
        }
        if (tokens.accept("*")) {
            boolean except = tokens.at("EXCEPT", "(") && !tokens.peek(2).is("SELECT") && tokens.accept("EXCEPT");
            return new Select.Star(qualifier, except ? columnNames() : List.of());
        }
        tokens.seek(start);
        Expr value = expression();
        String written = value instanceof Expr.Name name ? name.last() : tokens.text(start, tokens.position());
        boolean aliased = tokens.accept("AS")
                || isUnreservedName(tokens.peek())
                || tokens.peek().kind() == Token.Kind.STRING;
        return new Select.Labelled(value, aliased ? tokens.nameOrString("an alias") : written);
    }

    private Select.From from() {
        Select.From from = joins();
        while (tokens.accept(",")) {
            from = new Select.Join(Select.JoinKind.INNER, from, joins(), null, List.of());
        }
        return from;
    }

    private Select.From joins() {
        Select.From left = table();
        while (Stream.of("JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL").anyMatch(tokens::at)) {
            boolean swapped = tokens.at("RIGHT", "SEMI") || tokens.at("RIGHT", "ANTI");
            Select.JoinKind kind = joinKind();
            tokens.expect("JOIN");
            Select.From right = table();
            Expr on = tokens.accept("ON") ? expression() : null;
            List<String> using = on == null && tokens.accept("USING") ? columnNames() : List.of();
            if (on == null && using.isEmpty() && kind != Select.JoinKind.INNER) {
                throw tokens.unexpected("ON or USING");
            }
            left = new Select.Join(kind, swapped ? right : left, swapped ? left : right, on, using);
        }
        return left;
    }

    private Select.JoinKind joinKind() {
        if (tokens.at("JOIN") || tokens.accept("INNER") || tokens.accept("CROSS")) {
            return Select.JoinKind.INNER;
        }
        Token kind = tokens.next();
        if (!kind.is("FULL") && (tokens.at("SEMI") || tokens.at("ANTI"))) {
            kind = tokens.next();
        } else {
            tokens.accept("OUTER");
        }
        return Select.JoinKind.valueOf(kind.text().toUpperCase(Locale.ROOT));
    }

    private Select.From table() {
        if (tokens.at("(")) {
            return atDerivedTable() ? derivedTable() : depth.descend(() -> parenthesised(this::from));
        }
        if (!isUnreservedName(tokens.peek())) {
            throw tokens.unexpected("a table name");
        }
        List<String> parts = expressions.dottedName();
        String name = parts.get(parts.size() - 1);
        if (tokens.at("(")) {
            throw Refusals.unsupported("The table function " + name + "()", "Use cdc_stream(), jobs() or tasks().");
        }
        if (parts.size() > 3 || (parts.size() == 3 && !parts.get(0).equalsIgnoreCase("internal"))) {
            throw Refusals.unsupported("The catalog " + parts.get(0), "Write the name as database.table.");
        }
        return new Select.Stored(parts.size() > 1 ? parts.get(parts.size() - 2) : null, name, tableAlias());
    }

    /** Tells {@code ((SELECT 1) UNION ...) t} from {@code ((SELECT 1) t JOIN ...)} by the alias that follows. */
    private boolean atDerivedTable() {
        int start = tokens.position();
        boolean plain = atSubquery();
        tokens.skipParentheses();
        boolean aliased = tokens.at("AS") || isUnreservedName(tokens.peek());
        tokens.seek(start);
        return plain || aliased;
    }

    private Select.From derivedTable() {
        Select query = subquery();
        String alias = tableAlias();
        if (alias == null) {
            throw Refusals.invalid("Every derived table must have its own alias.", "Write one after its ')'.");
        }
        return new Select.Derived(query, alias, tokens.at("(") ? columnNames() : List.of());
    }

    private @Nullable String tableAlias() {
        return tokens.accept("AS") || isUnreservedName(tokens.peek()) ? tokens.name("an alias") : null;
    }
}
