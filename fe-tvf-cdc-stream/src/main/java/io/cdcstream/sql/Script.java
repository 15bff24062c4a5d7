package io.cdcstream.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several statements in one text. */
public final class Script {
    private final String text;
    private final List<Statement> statements = new ArrayList<>();
    private @Nullable Token first;
    private int end;

    private Script(String text) {
        this.text = text;
    }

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
        Script script = new Script(text);
        Lexer.scan(text, script::add);
        script.endStatement();
        return script.statements;
    }

    private void add(Token token) {
        if (token.is(";")) {
            endStatement();
        } else {
            first = first == null ? token : first;
            end = token.end();
        }
    }

    private void endStatement() {
        if (first != null) {
            statements.add(new Statement(text.substring(first.start(), end), first.line()));
        }
        first = null;
    }
}
