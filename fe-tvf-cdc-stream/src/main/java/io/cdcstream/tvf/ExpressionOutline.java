package io.cdcstream.tvf;

import com.alibaba.druid.sql.ast.expr.SQLAggregateExpr;
import com.alibaba.druid.sql.ast.expr.SQLIdentifierExpr;
import com.alibaba.druid.sql.ast.expr.SQLMethodInvokeExpr;
import com.alibaba.druid.sql.ast.statement.SQLSelectItem;
import com.alibaba.druid.sql.dialect.mysql.parser.MySqlExprParser;
import com.alibaba.druid.sql.dialect.mysql.visitor.MySqlASTVisitorAdapter;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Token;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * What Druid's MySQL parser finds in one entry of a SELECT list.
 *
 * @param aliased whether the last token is an alias
 */
record ExpressionOutline(List<String> names, boolean plain, boolean aliased) {
    private static final String NAME_PREFIX = "name__";

    /** Doris's aggregates, beyond those that Druid knows as MySQL's. */
    private static final Pattern AGGREGATE = Pattern.compile(
            "(?i)any_value|approx_count_distinct|ndv|array_agg|median"
                    + "|collect_(list|set)|(max|min)_by|(stddev|var|variance)(_pop|_samp)?|percentile(_approx|_array)?"
                    + "|(bitmap|hll)_union.*|group_(bit_.*|concat|array)|bit_(and|or|xor)|count_if|topn|json_(array|object)agg");

    /** Words with a place in the grammar of expressions. Any other that is not called is a name. */
    private static final Pattern GRAMMAR = Pattern.compile("(?i)and|or|xor|not|is|null|true|false|in|between|like|rlike"
            + "|regexp|escape|div|mod|case|when|then|else|end|interval|as|from|for|using|collate|binary|distinct|both"
            + "|leading|trailing|(micro|milli)?second|minute|hour|day|week|month|quarter|year"
            + "|(second|minute|hour|day|year)_((micro)?second|minute|hour|month)|signed|unsigned");

    /** Empty if the tokens are no expression. */
    static Optional<ExpressionOutline> read(List<Token> tokens) {
        if (tokens.size() == 1
                && tokens.get(0).isName()
                && !tokens.get(0).text().matches("(?i)null|true|false")) {
            return Optional.of(new ExpressionOutline(List.of(tokens.get(0).value()), true, false));
        }
        try {
            MySqlExprParser parser = new MySqlExprParser(skeleton(tokens));
            SQLSelectItem item = parser.parseSelectItem();
            if (parser.getLexer().token() != com.alibaba.druid.sql.parser.Token.EOF) {
                return Optional.empty();
            }
            Names names = new Names(tokens);
            item.getExpr().accept(names);
            boolean plain = item.getExpr() instanceof SQLIdentifierExpr;
            return Optional.of(new ExpressionOutline(List.copyOf(names.found), plain, item.getAlias() != null));
        } catch (CdcException e) {
            throw e;
        } catch (StackOverflowError e) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The expression that begins on line %d chains too many operators."
                            .formatted(tokens.get(0).line()),
                    "Shorten it, for example with IN (...).");
        } catch (RuntimeException unreadable) {
            return Optional.empty();
        }
    }

    /**
     * The expression with its names numbered and its literals and cast types blanked. Druid then judges only the
     * structure, and neither its own keywords and quoting nor its ignorance of Doris's types get in the way.
     */
    private static String skeleton(List<Token> tokens) {
        StringJoiner sql = new StringJoiner(" ");
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            Token next = i + 1 < tokens.size() ? tokens.get(i + 1) : token;
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (token.is("OVER") && i > 0 && tokens.get(i - 1).is(")") && i + 1 < tokens.size()) {
                throw InsertParser.notRowByRow("a window function");
            } else if (token.is("@") || token.is("@@") || token.is("?")) {
                throw InsertParser.notRowByRow("a variable or a placeholder");
            } else if (token.is("AS") && depth > 0) {
                sql.add("AS CHAR");
                i = endOfType(tokens, i);
            } else if (token.kind() == Token.Kind.STRING) {
                sql.add("'s'");
            } else if (token.is("TRY_CAST") && next.is("(")) {
                sql.add("CAST");
            } else if (startsTypedLiteral(token, next)) {
                sql.add("0");
                i++;
            } else if (token.is("END") && !closesCase(tokens, i)) {
                sql.add(NAME_PREFIX + i);
            } else if (token.kind() == Token.Kind.QUOTED_NAME
                    || (token.isName()
                            && !next.is("(")
                            && !GRAMMAR.matcher(token.text()).matches())) {
                sql.add(NAME_PREFIX + i);
            } else {
                sql.add(token.text());
            }
        }
        return sql.toString();
    }

    private static boolean closesCase(List<Token> tokens, int end) {
        return tokens.subList(0, end).stream().anyMatch(token -> token.is("CASE"));
    }

    private static boolean startsTypedLiteral(Token token, Token next) {
        return next.kind() == Token.Kind.STRING
                && (token.text().matches("(?i)date|datev2|timestamp")
                        || (token.end() == next.start() && token.text().matches("(?i)[xbn]|_utf8\\w*")));
    }

    /** The index of the last token before the parenthesis that closes the cast. */
    private static int endOfType(List<Token> tokens, int as) {
        int depth = 0;
        for (int i = as + 1; i < tokens.size(); i++) {
            depth += tokens.get(i).is("(") ? 1 : tokens.get(i).is(")") ? -1 : 0;
            if (depth < 0) {
                return i - 1;
            }
        }
        return tokens.size() - 1;
    }

    /** Whether the word may be a part of the grammar, such as a unit of time, where no column has that name. */
    static boolean mayBeKeyword(String name) {
        return GRAMMAR.matcher(name).matches()
                || name.matches(
                        "(?i)current_\\w+|localtime(stamp)?|utf8\\w*"
                                + "|date(time)?(v2)?|(var)?char|string|text|json|boolean|(tiny|small|big|large)?int|integer|float|double|decimal");
    }

    private static final class Names extends MySqlASTVisitorAdapter {
        private final List<Token> tokens;
        private final Set<String> found = new LinkedHashSet<>();

        Names(List<Token> tokens) {
            this.tokens = tokens;
        }

        @Override
        public boolean visit(SQLIdentifierExpr identifier) {
            String name = identifier.getName();
            boolean numbered = name.startsWith(NAME_PREFIX);
            found.add(
                    numbered
                            ? tokens.get(Integer.parseInt(name.substring(NAME_PREFIX.length())))
                                    .value()
                            : name);
            return false;
        }

        @Override
        public boolean visit(SQLAggregateExpr call) {
            throw aggregate(call);
        }

        @Override
        public boolean visit(SQLMethodInvokeExpr call) {
            if (AGGREGATE.matcher(call.getMethodName()).matches()) {
                throw aggregate(call);
            }
            return true;
        }

        private static CdcException aggregate(SQLMethodInvokeExpr call) {
            return InsertParser.notRowByRow("the aggregate function " + call.getMethodName());
        }
    }
}
