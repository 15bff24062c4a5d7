package io.cdcstream.testing.doris.sql;

import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Rewrites Doris SQL for DuckDB token by token, and so leaves the grammar of a query for DuckDB to check. */
public final class Translator {
    private static final Set<String> KEYWORDS = Set.of("""
            ALL AND AS ASC BETWEEN BY CASE CROSS CURRENT DESC DISTINCT ELSE END EXISTS FALSE FOLLOWING FULL GROUP HAVING
            IN INNER IS LEFT LIKE LIMIT NOT NULL ON OR ORDER OUTER OVER PARTITION PRECEDING RIGHT ROW ROWS SELECT THEN
            TRUE UNBOUNDED UNION USING WHEN WHERE WITH""".split("\\s+"));
    private static final Map<String, String> OPERATORS =
            Map.of("<=>", "IS NOT DISTINCT FROM", "||", "OR", "&&", "AND", "!", "NOT", "DIV", "//");

    private final Tokens tokens;
    private final Scope scope;
    private final View view;
    private final Set<Table> tables = new LinkedHashSet<>();
    private final Set<String> commonTables = new HashSet<>();

    public Translator(Tokens tokens, Scope scope) {
        this.tokens = tokens;
        this.scope = scope;
        this.view = View.of(tokens, scope);
    }

    View view() {
        return view;
    }

    /** The tables that were named so far. */
    Set<Table> tables() {
        return tables;
    }

    /** Reads to the end of the statement, or to a parenthesis that closes an outer one. */
    String query() {
        return until(")");
    }

    /** Reads one item of a list. */
    public String expression() {
        return until(")", ",");
    }

    private String until(String... stops) {
        StringJoiner sql = new StringJoiner(" ");
        while (!tokens.atEnd() && Stream.of(stops).noneMatch(tokens::at)) {
            sql.add(piece());
        }
        return sql.toString();
    }

    private String piece() {
        if (tokens.at("FROM") || tokens.at("JOIN")) {
            return tokens.next().text() + " " + relation();
        }
        if (tokens.accept("(")) {
            return "(" + closed(query()) + ")";
        }
        if (tokens.accept("CAST (")) {
            String value = until("AS");
            tokens.expect("AS");
            return closed(Functions.cast(value, castType()));
        }
        if (tokens.accept("INTERVAL")) {
            return "INTERVAL (" + piece() + ") " + tokens.name();
        }
        Token token = tokens.peek(0);
        boolean keyword = token.kind() == Token.Kind.WORD && KEYWORDS.contains(token.upper());
        if (token.kind() == Token.Kind.WORD
                && tokens.peek(1).is("(")
                && (!keyword || token.is("LEFT") || token.is("RIGHT"))) {
            return call();
        }
        if (tokens.atName()) {
            return name();
        }
        if (token.is("[") || token.is(";") || (token.kind() == Token.Kind.WORD && !keyword && !token.is("DIV"))) {
            throw tokens.unexpected();
        }
        tokens.next();
        return switch (token.kind()) {
            case STRING -> Functions.literal(token.text());
            case VARIABLE -> Functions.literal(scope.variable(token.text()));
            default -> OPERATORS.getOrDefault(token.upper(), token.text());
        };
    }

    private String closed(String inner) {
        tokens.expect(")");
        return inner;
    }

    private ColumnType castType() {
        if (tokens.accept("SIGNED")) {
            return ColumnType.of(ColumnType.Kind.BIGINT);
        }
        return tokens.at("CHAR )") && tokens.accept("CHAR") ? ColumnType.STRING : TypeParser.parse(tokens);
    }

    private String call() {
        String name = tokens.next().text().toLowerCase(Locale.ROOT);
        if (tokens.accept("( )")) {
            return name.matches("rank|dense_rank|row_number|now")
                    ? Functions.call(name, List.of())
                    : Functions.literal(scope.variable(name + "()"));
        }
        return Functions.call(name, tokens.list(this::expression));
    }

    private String name() {
        List<String> parts = new ArrayList<>(List.of(tokens.name()));
        if (tokens.at("AS (")) {
            commonTables.add(parts.get(0));
        }
        while (!tokens.at(". *") && tokens.accept(".")) {
            parts.add(tokens.next().text());
        }
        return scope.column(parts.subList(Math.max(0, parts.size() - 2), parts.size()));
    }

    private String relation() {
        if (tokens.at("(")
                || (commonTables.contains(tokens.peek(0).text())
                        && !tokens.peek(1).is("."))) {
            return piece();
        }
        if (tokens.peek(1).is("(")) {
            throw DorisError.unknown("the table function " + tokens.peek(0).text());
        }
        Table table = scope.table(tokens);
        tables.add(table);
        String alias = tokens.accept("AS") || tokens.atName() ? tokens.name() : table.name();
        String sql = view.nameOf(table) + " AS " + Functions.quote(alias);
        return tokens.accept(",") ? sql + ", " + relation() : sql;
    }
}
