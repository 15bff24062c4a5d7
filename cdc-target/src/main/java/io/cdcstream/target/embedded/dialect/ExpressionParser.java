package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Parses an expression with Doris's precedence, which is not quite MySQL's. */
final class ExpressionParser {
    /** The binary operators below the predicates, from the loosest. */
    private static final List<List<String>> LEVELS = List.of(
            List.of("=", "<=>", "<>", "!=", "<", "<=", ">", ">="),
            List.of("|"),
            List.of("&"),
            List.of("+", "-"),
            List.of("*", "/", "%", "DIV", "MOD"),
            List.of("^"));

    private static final Map<String, String> SYNONYMS = Map.of("!=", "<>", "MOD", "%");
    private static final List<String> UNSUPPORTED_OPERATORS =
            List.of("->", "->>", "<<", ">>", ":=", "MATCH", "MATCH_ALL", "MATCH_ANY", "MATCH_PHRASE");
    private static final List<String> CALLED_WITHOUT_PARENTHESES =
            List.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP");

    private final TokenCursor tokens;
    private final Depth depth;
    private final QueryParser queries;
    private final CallParser calls;

    ExpressionParser(TokenCursor tokens, Depth depth, QueryParser queries) {
        this.tokens = tokens;
        this.depth = depth;
        this.queries = queries;
        this.calls = new CallParser(tokens, queries, this);
    }

    Expr expression() {
        return depth.descend(() -> chain(this::exclusiveOr, "OR", "||"));
    }

    /** An expression without AND, OR, NOT or a predicate such as IN at its top. */
    Expr value() {
        return depth.descend(() -> binary(0));
    }

    List<String> dottedName() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(tokens.name("a name"));
        } while (tokens.accept("."));
        return parts;
    }

    private Expr exclusiveOr() {
        Expr left = chain(this::negation, "AND", "&&");
        while (tokens.accept("XOR")) {
            left = operation("XOR", left, chain(this::negation, "AND", "&&"));
        }
        return left;
    }

    /** Stays flat, so that a long list of conditions is not deep. */
    private Expr chain(Supplier<Expr> operand, String keyword, String symbol) {
        List<Expr> operands = new ArrayList<>();
        do {
            operands.add(operand.get());
        } while (tokens.accept(keyword) || tokens.accept(symbol));
        return operands.size() == 1 ? operands.get(0) : new Expr.Operation(keyword, operands);
    }

    private Expr negation() {
        return tokens.accept("NOT") || tokens.accept("!")
                ? operation("NOT", depth.descend(this::negation))
                : predicate(binary(0));
    }

    private Expr predicate(Expr left) {
        if (tokens.accept("IS")) {
            boolean negated = tokens.accept("NOT");
            for (String test : List.of("NULL", "TRUE", "FALSE")) {
                if (tokens.accept(test)) {
                    return negatedIf(negated, operation("IS " + test, left));
                }
            }
            throw tokens.unexpected("NULL, TRUE or FALSE");
        }
        boolean negated = tokens.accept("NOT");
        if (tokens.accept("BETWEEN")) {
            Expr low = value();
            tokens.expect("AND");
            return negatedIf(negated, operation("BETWEEN", left, low, value()));
        }
        if (tokens.accept("LIKE")) {
            Expr pattern = value();
            Expr escape = tokens.accept("ESCAPE") ? value() : new Expr.Literal(Typed.text("\\"));
            return negatedIf(negated, operation("LIKE", left, pattern, escape));
        }
        if (tokens.accept("REGEXP") || tokens.accept("RLIKE")) {
            return negatedIf(negated, operation("REGEXP", left, value()));
        }
        if (tokens.accept("IN")) {
            return negatedIf(negated, membership(left));
        }
        if (negated) {
            throw tokens.unexpected("BETWEEN, IN, LIKE or REGEXP");
        }
        return left;
    }

    private Expr membership(Expr left) {
        if (queries.atSubquery()) {
            return new Expr.InSubquery(left, queries.subquery());
        }
        List<Expr> operands = new ArrayList<>(List.of(left));
        operands.addAll(queries.parenthesised(() -> queries.list(this::expression)));
        // Databases disagree on whether this is a list of one value or a subquery.
        if (operands.size() == 2 && operands.get(1) instanceof Expr.Subquery) {
            throw Refusals.unsupported("IN ((SELECT ...))", "Write one pair of parentheses.");
        }
        return new Expr.Operation("IN", operands);
    }

    /** Reads operators of this level and tighter ones. */
    private Expr binary(int loosest) {
        Expr left = unary();
        for (int level = levelOfNext(); level >= loosest; level = levelOfNext()) {
            String operator = tokens.next().text().toUpperCase(Locale.ROOT);
            left = combine(SYNONYMS.getOrDefault(operator, operator), left, binary(level + 1));
        }
        return left;
    }

    private int levelOfNext() {
        Token next = tokens.peek();
        if (next.is(",") || next.is(")")) {
            return -1;
        }
        if (UNSUPPORTED_OPERATORS.stream().anyMatch(next::is)) {
            throw next.text().startsWith("-")
                    ? Refusals.unsupported(
                            "The operator " + next.text(), "For JSON use json_extract_string(). There are no lambdas.")
                    : Refusals.unsupported("The operator " + next.text());
        }
        for (int level = 0; level < LEVELS.size(); level++) {
            if (LEVELS.get(level).stream().anyMatch(next::is)) {
                return level;
            }
        }
        return -1;
    }

    private static Expr combine(String operator, Expr left, Expr right) {
        if (right instanceof Expr.Interval interval && (operator.equals("+") || operator.equals("-"))) {
            return CallParser.shift(left, interval, operator.equals("+"));
        }
        if (left instanceof Expr.Interval interval && operator.equals("+")) {
            return CallParser.shift(right, interval, true);
        }
        return operation(operator, left, right);
    }

    private Expr unary() {
        if (tokens.at("-") && tokens.peek(1).kind() == Token.Kind.NUMBER) {
            tokens.next();
            return number("-");
        }
        if (tokens.accept("-")) {
            return operation("-", new Expr.Literal(Typed.number("0")), depth.descend(this::unary));
        }
        if (tokens.accept("~")) {
            return operation("~", depth.descend(this::unary));
        }
        return tokens.accept("+") ? depth.descend(this::unary) : suffixes(primary());
    }

    private Expr suffixes(Expr primary) {
        Expr result = primary;
        while (tokens.at("[") || tokens.at("COLLATE")) {
            if (tokens.next().is("[")) {
                result = new Expr.Invocation("element_at", result, expression());
                tokens.expect("]");
            } else {
                // Doris reads a collation and compares bytes all the same. Drivers send one.
                tokens.nameOrString("a collation");
            }
        }
        return result;
    }

    private Expr primary() {
        Token next = tokens.peek();
        return switch (next.kind()) {
            case NUMBER -> number("");
            case STRING -> new Expr.Literal(Typed.text(tokens.next().value()));
            case WORD -> word(next);
            case QUOTED_NAME -> tokens.peek(1).is("(") ? calls.call() : new Expr.Name(dottedName());
            case SYMBOL, END -> symbol();
        };
    }

    private Expr number(String sign) {
        String digits = tokens.next().text();
        if (digits.toLowerCase(Locale.ROOT).startsWith("0x")) {
            throw Refusals.unsupported("A hexadecimal literal", "Write a decimal number or a string.");
        }
        return new Expr.Literal(Typed.number(sign + digits));
    }

    private Expr symbol() {
        if (queries.atSubquery()) {
            return new Expr.Subquery(queries.subquery());
        }
        if (tokens.accept("(")) {
            Expr inner = expression();
            if (tokens.at(",")) {
                throw Refusals.unsupported("A row of several values, as in (a, b),", "Compare them one by one.");
            }
            tokens.expect(")");
            return inner;
        }
        if (tokens.accept("[")) {
            List<Expr> elements = tokens.at("]") ? List.of() : queries.list(this::expression);
            tokens.expect("]");
            return new Expr.Invocation("array", elements.toArray(Expr[]::new));
        }
        if (tokens.accept("@@")) {
            if (!tokens.accept("SESSION", ".") && !tokens.accept("GLOBAL", ".")) {
                tokens.accept("LOCAL", ".");
            }
            return new Expr.Variable(tokens.name("a variable").toLowerCase(Locale.ROOT));
        }
        throw tokens.at("@") ? Refusals.unsupported("A user variable (@name)") : tokens.unexpected("an expression");
    }

    private Expr word(Token word) {
        if (tokens.accept("NULL")) {
            return new Expr.Literal(Typed.NULL);
        }
        if (tokens.accept("TRUE") || tokens.accept("FALSE")) {
            return new Expr.Literal(Typed.literal(word.is("TRUE") ? "1" : "0", DataType.BOOLEAN));
        }
        if (tokens.accept("CASE")) {
            return caseExpression();
        }
        if (tokens.accept("EXISTS")) {
            return new Expr.Exists(queries.subquery());
        }
        if (tokens.accept("INTERVAL")) {
            return new Expr.Interval(value(), calls.unit());
        }
        Token following = tokens.peek(1);
        if (tokens.peek(2).is("SELECT") && Stream.of("ANY", "SOME", "ALL").anyMatch(word::is)) {
            throw Refusals.unsupported(word.text() + " (SELECT ...)", "Use IN, EXISTS, min() or max().");
        }
        if (word.is("BINARY") && (following.kind() == Token.Kind.STRING || QueryParser.isUnreservedName(following))) {
            // Text is always compared as bytes.
            tokens.next();
            return depth.descend(this::primary);
        }
        if (following.kind() == Token.Kind.STRING && isLiteralPrefix(word, following)) {
            return prefixedLiteral(tokens.next(), tokens.next().value());
        }
        if (following.is("(") && (QueryParser.isUnreservedName(word) || word.is("LEFT") || word.is("RIGHT"))) {
            return calls.call();
        }
        if (CALLED_WITHOUT_PARENTHESES.stream().anyMatch(word::is)) {
            return new Expr.Invocation(tokens.next().text().toLowerCase(Locale.ROOT));
        }
        if (!QueryParser.isUnreservedName(word)) {
            throw tokens.unexpected("an expression");
        }
        return new Expr.Name(dottedName());
    }

    private static boolean isLiteralPrefix(Token word, Token string) {
        return word.is("DATE") || word.is("TIMESTAMP") || word.end() == string.start();
    }

    private static Expr prefixedLiteral(Token prefix, String text) {
        if (prefix.text().toLowerCase(Locale.ROOT).matches("n|_utf8(mb[34])?")) {
            return new Expr.Literal(Typed.text(text));
        }
        if (!prefix.is("DATE") && !prefix.is("TIMESTAMP")) {
            throw Refusals.unsupported("A literal of the form " + prefix.text() + "'...'", "Write a plain string.");
        }
        DataType written = DateText.typeOf(text);
        if (written == null) {
            throw Refusals.invalid(Refusals.shown(text) + " is not a valid date.", "Write it as YYYY-MM-DD HH:MM:SS.");
        }
        DataType type = prefix.is("DATE") ? DataType.DATE : DataType.datetime(written.scale());
        return new Expr.Cast(new Expr.Literal(Typed.text(text)), type);
    }

    private Expr caseExpression() {
        Expr subject = tokens.at("WHEN") ? null : expression();
        List<Expr> tests = new ArrayList<>();
        List<Expr> results = new ArrayList<>();
        do {
            tokens.expect("WHEN");
            tests.add(expression());
            tokens.expect("THEN");
            results.add(expression());
        } while (tokens.at("WHEN"));
        results.add(tokens.accept("ELSE") ? expression() : new Expr.Literal(Typed.NULL));
        tokens.expect("END");
        return new Expr.Case(subject, tests, results);
    }

    private static Expr negatedIf(boolean negated, Expr predicate) {
        return negated ? operation("NOT", predicate) : predicate;
    }

    private static Expr operation(String operator, Expr... operands) {
        return new Expr.Operation(operator, List.of(operands));
    }
}
