package io.cdcstream.target.embedded;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Pieces of grammar that several statements share. */
final class Clauses {
    private Clauses() {}

    /** Reads {@code (a, b)}. */
    static List<String> columnNames(TokenCursor tokens) {
        List<String> names = new ArrayList<>();
        tokens.expect("(");
        do {
            names.add(tokens.name("a column name"));
        } while (tokens.accept(","));
        tokens.expect(")");
        return names;
    }

    /** Reads an expression's text, up to a comma, a closing parenthesis or one of the keywords, outside any brackets. */
    static String expression(TokenCursor tokens, String... endingKeywords) {
        int start = tokens.position();
        int depth = 0;
        while (!tokens.atEnd() && (depth > 0 || !endsExpression(tokens, endingKeywords))) {
            depth += nesting(tokens.next());
        }
        if (tokens.position() == start) {
            throw tokens.unexpected("an expression");
        }
        return tokens.text(start, tokens.position());
    }

    /** By how much the token changes the depth of brackets. */
    static int nesting(Token token) {
        if (token.is("(") || token.is("[")) {
            return 1;
        }
        return token.is(")") || token.is("]") ? -1 : 0;
    }

    /** Reads all that is left. */
    static String rest(TokenCursor tokens) {
        int start = tokens.position();
        tokens.seek(tokens.tokens().size());
        return start == 0 ? tokens.sql().substring(0, tokens.peek(-1).end()) : tokens.text(start, tokens.position());
    }

    /** Reads {@code [COMMENT 'text']}. */
    static String comment(TokenCursor tokens) {
        if (!tokens.accept("COMMENT")) {
            return "";
        }
        tokens.accept("=");
        return tokens.string("a comment in quotes");
    }

    /** Reads {@code ("key" = "value", ...)}. As in Doris, the last of a repeated key counts. */
    static Map<String, String> properties(TokenCursor tokens) {
        Map<String, String> properties = new LinkedHashMap<>();
        tokens.properties().forEach(property -> properties.put(property.getKey().strip(), property.getValue()));
        return properties;
    }

    static void refusePartitions(TokenCursor tokens) {
        if (tokens.at("PARTITION") || tokens.at("PARTITIONS") || tokens.at("TEMPORARY", "PARTITION")) {
            throw Refusals.unsupported(
                    "Naming a PARTITION", "Rows are not kept in partitions here: pick them with WHERE instead.");
        }
    }

    /** The next one or two keywords, which name a statement or a clause in a refusal. */
    static String leadingWords(TokenCursor tokens) {
        if (tokens.peek().kind() != Token.Kind.WORD) {
            throw tokens.unexpected("a keyword");
        }
        String second =
                tokens.peek(1).kind() == Token.Kind.WORD ? " " + tokens.peek(1).text() : "";
        return (tokens.peek().text() + second).toUpperCase(Locale.ROOT);
    }

    private static boolean endsExpression(TokenCursor tokens, String... endingKeywords) {
        return tokens.at(",") || tokens.at(")") || Stream.of(endingKeywords).anyMatch(tokens::at);
    }
}
