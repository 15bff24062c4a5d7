package io.cdcstream.tvf;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * An expression of a job's SELECT list or WHERE.
 *
 * @param text as written, less its alias and the qualifiers of its columns; never printed from a parse tree, which
 *     would respell literals and drop parentheses
 * @param names those that stand where a column can
 * @param plain whether it is nothing but one name
 */
public record Expression(String text, List<String> names, boolean plain) implements InsertStatement.Item {
    private static final int DEEPEST_NESTING = 100;

    /**
     * The alias of {@code cdc_stream}.
     *
     * @param joined whether there are other tables. Qualifiers then stay in the text, and a name with another qualifier
     *     keeps it among the names too.
     */
    record Qualifier(String name, boolean joined) {}

    static Expression column(String name) {
        return new Expression(Quoting.name(name), List.of(name), true);
    }

    /** The tokens from {@code from} up to {@code to}, of which the last may be an alias. */
    static Expression selected(TokenCursor cursor, int from, int to, Qualifier qualifier) {
        List<Token> tokens = cursor.tokens();
        if (to - from > 2 && tokens.get(to - 2).is("AS")) {
            return condition(cursor, from, to - 2, qualifier);
        }
        boolean aliased = to - from > 1 && outline(cursor, from, to, qualifier).aliased();
        return condition(cursor, from, aliased ? to - 1 : to, qualifier);
    }

    /** The tokens from {@code from} up to {@code to}, with no alias. */
    static Expression condition(TokenCursor cursor, int from, int to, Qualifier qualifier) {
        List<Token> tokens = cursor.tokens();
        StringBuilder text = new StringBuilder();
        int copied = tokens.get(from).start();
        for (int i = from; i < to; i++) {
            if (isQualifier(tokens, i, to, qualifier)) {
                // Without its qualifier a bare name could read as a keyword.
                Token column = tokens.get(i + 2);
                text.append(cursor.sql(), copied, tokens.get(i).start())
                        .append(qualifier.joined() ? Quoting.name(qualifier.name()) + "." : "")
                        .append(Quoting.name(column.value()));
                copied = column.end();
                i += 2;
            }
        }
        text.append(cursor.sql(), copied, tokens.get(to - 1).end());
        ExpressionOutline outline = outline(cursor, from, to, qualifier);
        if (outline.aliased()) {
            cursor.seek(to - 1);
            throw cursor.unexpected("an operator");
        }
        return new Expression(text.toString(), outline.names(), outline.plain());
    }

    private static boolean isQualifier(List<Token> tokens, int i, int to, Qualifier qualifier) {
        return i + 2 < to
                && tokens.get(i).isName()
                && tokens.get(i).value().equalsIgnoreCase(qualifier.name())
                && tokens.get(i + 1).is(".")
                && tokens.get(i + 2).isName();
    }

    private static ExpressionOutline outline(TokenCursor cursor, int from, int to, Qualifier qualifier) {
        List<Token> tokens = cursor.tokens();
        List<Token> unqualified = new ArrayList<>();
        int depth = 0;
        for (int i = from; i < to; i++) {
            Token token = tokens.get(i);
            cursor.seek(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth > DEEPEST_NESTING) {
                throw cursor.error(
                        "The expression nests more than %d deep.".formatted(DEEPEST_NESTING), "Simplify it.");
            }
            if (isQualifier(tokens, i, to, qualifier)) {
                i += 2;
                Token column = tokens.get(i);
                unqualified.add(new Token(
                        Token.Kind.QUOTED_NAME, column.text(), column.value(), column.start(), column.line()));
            } else if (qualifier.joined() && token.isName() && cursor.peek(1).is(".")) {
                int first = i;
                while (i + 2 < to && tokens.get(i + 1).is(".")) {
                    i += 2;
                }
                String name = cursor.text(first, i + 1);
                unqualified.add(new Token(Token.Kind.QUOTED_NAME, name, name, token.start(), token.line()));
            } else if (token.isName() && cursor.peek(1).is(".")) {
                throw new CdcException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Unknown table '%s' on line %d.".formatted(token.value(), token.line()),
                        "Name columns without a qualifier, or with the alias of cdc_stream(...).");
            } else {
                unqualified.add(token);
            }
        }
        cursor.seek(from);
        return ExpressionOutline.read(unqualified)
                .orElseThrow(
                        () -> cursor.error(
                                "The expression that begins here cannot be read.",
                                "Check its commas and parentheses, and put a column that is named like a keyword in backticks."));
    }
}
