package io.cdcstream.sql;

import java.util.ArrayList;
import java.util.List;

/** Several statements in one text. */
public final class Script {
    private Script() {}

    /**
     * One statement, from its first token to its last, without the semicolon.
     *
     * @param line where it begins in the script, counted from 1
     */
    public record Statement(String sql, int line) {
        @Override
        public String toString() {
            return Masking.statement(sql);
        }
    }

    /** The statements that are not empty. The last needs no semicolon. Fails as {@link Lexer#tokenize} does. */
    public static List<Statement> split(String text) {
        List<Token> tokens = Lexer.tokenize(text);
        List<Statement> statements = new ArrayList<>();
        int first = 0;
        for (int i = 0; i <= tokens.size(); i++) {
            if (i == tokens.size() || tokens.get(i).is(";")) {
                if (i > first) {
                    Token start = tokens.get(first);
                    statements.add(new Statement(
                            text.substring(start.start(), tokens.get(i - 1).end()), start.line()));
                }
                first = i + 1;
            }
        }
        return statements;
    }
}
