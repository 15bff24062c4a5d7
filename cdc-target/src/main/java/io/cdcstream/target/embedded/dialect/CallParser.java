package io.cdcstream.target.embedded.dialect;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Parses function calls, and rewrites those with keywords among their arguments as plain ones. */
final class CallParser {
    private static final Set<String> UNITS =
            Set.of("year", "quarter", "month", "week", "day", "hour", "minute", "second", "microsecond");
    private static final Set<String> SHIFTS = Set.of("date_add", "adddate", "date_sub", "subdate");

    private final TokenCursor tokens;
    private final QueryParser queries;
    private final ExpressionParser expressions;

    CallParser(TokenCursor tokens, QueryParser queries, ExpressionParser expressions) {
        this.tokens = tokens;
        this.queries = queries;
        this.expressions = expressions;
    }

    static Expr shift(Expr date, Expr.Interval interval, boolean forward) {
        return new Expr.Invocation(interval.unit() + (forward ? "s_add" : "s_sub"), date, interval.amount());
    }

    Expr call() {
        String name = tokens.next().value().toLowerCase(Locale.ROOT);
        Expr call = queries.parenthesised(() -> switch (name) {
            case "cast", "try_cast" -> new Expr.Cast(expressionBefore("AS"), TypeNames.parseCastTarget(tokens));
            case "convert" -> convert();
            case "extract" -> extract();
            case "timestampadd", "timestampdiff" -> withUnit(name);
            case "position" -> position();
            default -> plain(name);
        });
        if (tokens.at("IGNORE", "NULLS") || tokens.at("FILTER", "(")) {
            throw Refusals.unsupported(tokens.peek().text() + " after " + name + "()");
        }
        if (call instanceof Expr.Invocation plain && tokens.accept("OVER")) {
            Expr.Window window = queries.parenthesised(this::window);
            return new Expr.Invocation(plain.name(), plain.arguments(), plain.distinct(), plain.order(), window);
        }
        return call;
    }

    String unit() {
        String unit = tokens.name("a unit such as DAY").toLowerCase(Locale.ROOT);
        if (!UNITS.contains(unit)) {
            throw Refusals.unsupported("The unit " + unit.toUpperCase(Locale.ROOT));
        }
        return unit;
    }

    private Expr expressionBefore(String separator) {
        Expr expression = expressions.expression();
        tokens.expect(separator);
        return expression;
    }

    private Expr convert() {
        Expr operand = expressions.expression();
        if (!tokens.accept("USING")) {
            tokens.expect(",");
            return new Expr.Cast(operand, TypeNames.parseCastTarget(tokens));
        }
        String charset = tokens.nameOrString("a character set");
        if (!charset.toLowerCase(Locale.ROOT).matches("utf8(mb[34])?")) {
            throw Refusals.unsupported("CONVERT to " + charset, "All text is UTF-8.");
        }
        return new Expr.Cast(operand, Types.VARCHAR);
    }

    private Expr extract() {
        String unit = unit();
        tokens.expect("FROM");
        return new Expr.Invocation(unit, expressions.expression());
    }

    private Expr withUnit(String name) {
        String unit = unit();
        tokens.expect(",");
        Expr first = expressionBefore(",");
        return new Expr.Invocation(
                unit + (name.equals("timestampadd") ? "s_add" : "s_diff"), expressions.expression(), first);
    }

    private Expr position() {
        Expr part = expressions.value();
        if (!tokens.accept(",")) {
            tokens.expect("IN");
        }
        return new Expr.Invocation("locate", part, expressions.expression());
    }

    private Expr plain(String name) {
        if (tokens.at(")") || (name.equals("count") && tokens.accept("*"))) {
            return new Expr.Invocation(name);
        }
        if (name.equals("trim") && Stream.of("BOTH", "LEADING", "TRAILING").anyMatch(tokens::at)) {
            return trim();
        }
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        List<Expr> arguments = queries.list(expressions::expression);
        if (arguments.size() == 1 && name.equals("trim") && tokens.accept("FROM")) {
            arguments.add(0, expressions.expression());
        } else if (arguments.size() == 1 && name.matches("substr(ing)?|mid") && tokens.accept("FROM")) {
            arguments.add(expressions.expression());
            if (tokens.accept("FOR")) {
                arguments.add(expressions.expression());
            }
        }
        List<Select.Order> order = queries.orderBy();
        if (arguments.size() == 1 && name.equals("group_concat") && tokens.accept("SEPARATOR")) {
            arguments.add(expressions.expression());
        }
        if (SHIFTS.contains(name) && arguments.size() == 2 && arguments.get(1) instanceof Expr.Interval interval) {
            String shift = interval.unit() + (name.contains("add") ? "s_add" : "s_sub");
            return new Expr.Invocation(shift, List.of(arguments.get(0), interval.amount()), distinct, order, null);
        }
        return new Expr.Invocation(name, arguments, distinct, order, null);
    }

    private Expr trim() {
        Token side = tokens.next();
        String name = side.is("BOTH") ? "trim" : side.is("LEADING") ? "ltrim" : "rtrim";
        Expr removed = tokens.accept("FROM") ? new Expr.Literal(Typed.text(" ")) : expressionBefore("FROM");
        return new Expr.Invocation(name, expressions.expression(), removed);
    }

    private Expr.Window window() {
        List<Expr> partition = tokens.accept("PARTITION", "BY") ? queries.list(expressions::expression) : List.of();
        List<Select.Order> order = queries.orderBy();
        if (!tokens.at("ROWS") && !tokens.at("RANGE")) {
            return new Expr.Window(partition, order, "");
        }
        if (order.isEmpty()) {
            throw Refusals.invalid("A window frame needs an order.", "Add ORDER BY before it.");
        }
        boolean rows = tokens.next().is("ROWS");
        boolean between = tokens.accept("BETWEEN");
        String start = bound(rows, "PRECEDING");
        if (between) {
            tokens.expect("AND");
        }
        String end = between ? bound(rows, "FOLLOWING") : "CURRENT ROW";
        if ((start.endsWith("FOLLOWING") && !end.endsWith("FOLLOWING"))
                || (end.endsWith("PRECEDING") && !start.endsWith("PRECEDING"))) {
            throw Refusals.invalid("The window frame starts after its end.", "Swap its bounds.");
        }
        return new Expr.Window(partition, order, (rows ? " ROWS" : " RANGE") + " BETWEEN " + start + " AND " + end);
    }

    private String bound(boolean rows, String unboundedSide) {
        if (tokens.accept("CURRENT", "ROW")) {
            return "CURRENT ROW";
        }
        if (tokens.accept("UNBOUNDED")) {
            tokens.expect(unboundedSide);
            return "UNBOUNDED " + unboundedSide;
        }
        if (!rows) {
            throw Refusals.unsupported("A RANGE frame with an offset", "Use ROWS.");
        }
        long offset = tokens.integer("a number of rows");
        if (tokens.accept("PRECEDING")) {
            return offset + " PRECEDING";
        }
        tokens.expect("FOLLOWING");
        return offset + " FOLLOWING";
    }
}
