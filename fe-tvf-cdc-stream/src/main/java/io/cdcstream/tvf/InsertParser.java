package io.cdcstream.tvf;

import static java.util.stream.Collectors.joining;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the parts of a job's INSERT. {@link Expression} reads what is inside them. */
final class InsertParser {
    private static final String FUNCTION = "cdc_stream";
    private static final Set<String> SOURCES =
            Set.of(FUNCTION, "s3", "hdfs", "local", "numbers", "jobs", "job_tables", "tasks");

    /** Reserved words that begin a clause which needs other rows than the one at hand. */
    private static final Map<String, String> REFUSED_CLAUSES = Map.ofEntries(
            Map.entry("GROUP", "GROUP BY"),
            Map.entry("HAVING", "HAVING"),
            Map.entry("ORDER", "ORDER BY"),
            Map.entry("LIMIT", "LIMIT"),
            Map.entry("QUALIFY", "QUALIFY"),
            Map.entry("UNION", "UNION"),
            Map.entry("INTERSECT", "INTERSECT"),
            Map.entry("EXCEPT", "EXCEPT"),
            Map.entry("LATERAL", "LATERAL VIEW"),
            Map.entry(",", "a join by a comma"));

    private static final List<String> JOIN_WORDS =
            List.of("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL");

    private final TokenCursor cursor;

    InsertParser(TokenCursor cursor) {
        this.cursor = cursor;
    }

    static CdcException notRowByRow(String what) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "A streaming job cannot use %s: it maps each change of one table on its own.".formatted(what),
                "Copy the rows as they are, and do this in the queries that read the target.");
    }

    InsertStatement parse() {
        int first = cursor.position();
        refuseOtherSources();
        cursor.expect("INSERT", "INTO");
        if (cursor.at("TABLE") && cursor.peek(1).isName() && !cursor.peek(1).is("SELECT")) {
            cursor.next();
        }
        List<String> target = targetName();
        List<String> columns = cursor.at("(") && !cursor.peek(1).is("SELECT") ? names() : List.of();
        if (cursor.at("WITH") || cursor.at("(")) {
            throw notRowByRow("a subquery, a WITH clause or a label");
        }
        cursor.expect("SELECT");
        if (cursor.at("DISTINCT")) {
            throw notRowByRow("DISTINCT");
        }
        cursor.accept("ALL");
        List<int[]> itemSpans = new ArrayList<>();
        do {
            itemSpans.add(span(token -> token.is(",") || token.is("FROM")));
        } while (cursor.accept(","));
        KeyValues arguments = source();
        refuseClauses();
        String alias = alias();
        List<Join> joins = new ArrayList<>();
        Expression.Qualifier qualifier = new Expression.Qualifier(alias, atJoin());
        while (atJoin()) {
            joins.add(join(qualifier));
        }
        int[] filterSpan = cursor.accept("WHERE") ? span(token -> token.is(";")) : null;
        cursor.expectEnd();

        List<InsertStatement.Item> items = itemSpans.stream()
                .map(span -> item(span[0], span[1], qualifier))
                .toList();
        return new InsertStatement(
                cursor.text(first, cursor.tokens().size()),
                target.size() > 1 ? target.get(target.size() - 2) : null,
                target.get(target.size() - 1),
                columns,
                items,
                arguments,
                alias,
                List.copyOf(joins),
                filterSpan == null ? null : Expression.condition(cursor, filterSpan[0], filterSpan[1], qualifier));
    }

    private void refuseOtherSources() {
        int sources = 0;
        int selects = 0;
        for (int i = 0; cursor.peek(i).kind() != Token.Kind.END; i++) {
            Token token = cursor.peek(i);
            boolean call = cursor.peek(i + 1).is("(") && cursor.peek(i + 3).is("=");
            sources += call && SOURCES.contains(token.value().toLowerCase(Locale.ROOT)) ? 1 : 0;
            selects += token.is("SELECT") ? 1 : 0;
        }
        if (sources > 1) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Only support one source in insert streaming job.",
                    "Create one job for each cdc_stream call.");
        }
        if (selects > 1) {
            throw notRowByRow("a subquery, a WITH clause or a UNION");
        }
    }

    private List<String> targetName() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(cursor.name("a table name"));
        } while (parts.size() < 3 && cursor.accept("."));
        if (parts.size() == 3 && !parts.get(0).equals("internal")) {
            throw cursor.error(
                    "A job cannot write to the catalog " + parts.get(0) + ".", "Name the target as database.table.");
        }
        return parts;
    }

    private List<String> names() {
        List<String> names = new ArrayList<>();
        cursor.expect("(");
        do {
            names.add(cursor.name("a column name"));
        } while (cursor.accept(","));
        cursor.expect(")");
        return names;
    }

    /** Moves to the next token outside brackets that ends an expression, and gives the token indexes passed. */
    private int[] span(Predicate<Token> ends) {
        int from = cursor.position();
        int depth = 0;
        while (!cursor.atEnd()
                && (depth > 0 || !ends.test(cursor.peek()) || cursor.peek(-1).is("."))) {
            depth += nesting(cursor.next());
        }
        if (cursor.position() == from) {
            throw cursor.unexpected("an expression");
        }
        return new int[] {from, cursor.position()};
    }

    private static int nesting(Token token) {
        return token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
    }

    private KeyValues source() {
        cursor.expect("FROM");
        if (!cursor.peek().isName() || !cursor.peek().value().equalsIgnoreCase(FUNCTION)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "A streaming job reads from cdc_stream(...) alone: other functions are not supported, and tables only in a JOIN after it.",
                    "Write SELECT ... FROM cdc_stream(\"type\" = ...).");
        }
        cursor.next();
        return KeyValues.parse(cursor);
    }

    private void refuseClauses() {
        int depth = 0;
        for (int i = 0; cursor.peek(i).kind() != Token.Kind.END; i++) {
            Token token = cursor.peek(i);
            depth += nesting(token);
            String clause = REFUSED_CLAUSES.get(token.text().toUpperCase(Locale.ROOT));
            if (clause != null && depth == 0 && !cursor.peek(i - 1).is(".")) {
                throw notRowByRow(clause);
            }
        }
    }

    private String alias() {
        boolean named = cursor.accept("AS") || (cursor.peek().isName() && !cursor.at("WHERE") && !atJoin());
        return named ? cursor.name("an alias") : FUNCTION;
    }

    /** LEFT and RIGHT are functions too. */
    private boolean atJoin() {
        return JOIN_WORDS.stream().anyMatch(cursor::at)
                && (cursor.at("JOIN") || !cursor.peek(1).is("("));
    }

    /** Only a join that gives rows for a change, and none without one, can be made a batch at a time. */
    private Join join(Expression.Qualifier qualifier) {
        String kind = Stream.of(
                        "JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN")
                .filter(words -> cursor.accept(words.split(" ")))
                .findFirst()
                .orElseThrow(() -> notRowByRow("a join other than INNER or LEFT"));
        List<String> table = new ArrayList<>();
        do {
            table.add(cursor.name("a table name"));
        } while (table.size() < 3 && cursor.accept("."));
        boolean aliased = cursor.accept("AS") || (cursor.peek().isName() && !cursor.at("ON") && !cursor.at("USING"));
        String alias = aliased ? cursor.name("an alias") : table.get(table.size() - 1);
        if (cursor.accept("USING")) {
            List<String> names = names();
            return new Join(
                    kind,
                    table,
                    alias,
                    names.stream().map(Quoting::name).collect(joining(", ", "USING (", ")")),
                    names);
        }
        cursor.expect("ON");
        int[] span = span(token -> token.is("WHERE") || token.is(";") || atJoin());
        Expression condition = Expression.condition(cursor, span[0], span[1], qualifier);
        cursor.seek(span[1]);
        return new Join(kind, table, alias, "ON (" + condition.text() + ")", condition.names());
    }

    private InsertStatement.Item item(int from, int to, Expression.Qualifier alias) {
        cursor.seek(from);
        if (cursor.peek().value().equalsIgnoreCase(alias.name())
                && cursor.peek(1).is(".")) {
            cursor.seek(from + 2);
        } else if (alias.joined()
                && (cursor.at("*") || (cursor.peek(1).is(".") && cursor.peek(2).is("*")))) {
            throw cursor.error(
                    "In a job with a join, * can stand only for the columns of cdc_stream.",
                    "Write %s.*, and name the other table's columns.".formatted(alias.name()));
        }
        if (!cursor.accept("*")) {
            return Expression.selected(cursor, from, to, alias);
        }
        List<String> except = cursor.accept("EXCEPT") ? names() : List.of();
        if (cursor.position() != to) {
            throw cursor.unexpected("',' or FROM");
        }
        return new InsertStatement.Star(except);
    }
}
