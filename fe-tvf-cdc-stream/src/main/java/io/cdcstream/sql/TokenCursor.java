package io.cdcstream.sql;

import io.cdcstream.error.CdcException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Walks the tokens of one statement, for recursive descent. Keywords match in any letter case. */
public final class TokenCursor {
    /** A password with a stray quote in it falls into several tokens, none of which may be shown. */
    private static final int TOKENS_NEAR_PASSWORD = 12;

    private final String sql;
    private final List<Token> tokens;
    private final Token end;
    private int position;

    private TokenCursor(String sql, List<Token> tokens) {
        this.sql = sql;
        this.tokens = tokens;
        Token last = tokens.isEmpty() ? null : tokens.get(tokens.size() - 1);
        this.end = new Token(Token.Kind.END, "", "", last == null ? 0 : last.end(), last == null ? 1 : last.line());
    }

    /** A cursor at the first token. Final semicolons are left out. */
    public static TokenCursor of(String sql) {
        List<Token> tokens = Lexer.tokenize(sql);
        int count = tokens.size();
        while (count > 0 && tokens.get(count - 1).is(";")) {
            count--;
        }
        return new TokenCursor(sql, tokens.subList(0, count));
    }

    public String sql() {
        return sql;
    }

    public List<Token> tokens() {
        return tokens;
    }

    /** The index of the next token. */
    public int position() {
        return position;
    }

    public void seek(int index) {
        position = index;
    }

    public boolean atEnd() {
        return position >= tokens.size();
    }

    public Token peek() {
        return peek(0);
    }

    /** The token this far after the next one, or before it if negative; an END token outside the statement. */
    public Token peek(int ahead) {
        int index = position + ahead;
        return index >= 0 && index < tokens.size() ? tokens.get(index) : end;
    }

    public Token next() {
        if (atEnd()) {
            throw unexpected("more");
        }
        return tokens.get(position++);
    }

    /** Whether these keywords or symbols come next, one after another. */
    public boolean at(String... sequence) {
        for (int i = 0; i < sequence.length; i++) {
            if (!peek(i).is(sequence[i])) {
                return false;
            }
        }
        return true;
    }

    /** Moves past the whole sequence if it comes next, and otherwise stays. */
    public boolean accept(String... sequence) {
        boolean found = at(sequence);
        if (found) {
            position += sequence.length;
        }
        return found;
    }

    public void expect(String... sequence) {
        for (String expected : sequence) {
            if (!accept(expected)) {
                throw unexpected(Character.isLetter(expected.charAt(0)) ? expected : "'" + expected + "'");
            }
        }
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw unexpected("the end of the statement");
        }
    }

    /** A bare or backticked name. {@code what} is for the error, as in "a table name". */
    public String name(String what) {
        return take(peek().isName(), what);
    }

    public String string(String what) {
        return take(peek().kind() == Token.Kind.STRING, what);
    }

    public String nameOrString(String what) {
        return take(peek().isName() || peek().kind() == Token.Kind.STRING, what);
    }

    /** A whole number without a sign. */
    public long integer(String what) {
        return Long.parseLong(take(peek().text().matches("[0-9]{1,18}"), what));
    }

    /** {@code ("key" = "value", ...)}, in order and with any repeats. A bare word or number also serves as either. */
    public List<Map.Entry<String, String>> properties() {
        List<Map.Entry<String, String>> properties = new ArrayList<>();
        expect("(");
        while (!accept(")")) {
            String key = nameOrString("a key in quotes");
            expect("=");
            Token.Kind kind = peek().kind();
            properties.add(
                    Map.entry(key, take(kind != Token.Kind.SYMBOL && kind != Token.Kind.END, "a value in quotes")));
            if (!accept(",") && !at(")")) {
                throw unexpected("',' or ')'");
            }
        }
        return properties;
    }

    /** Moves past the parenthesis that comes next and all up to its match. */
    public void skipParentheses() {
        expect("(");
        for (int depth = 1; depth > 0; ) {
            if (atEnd()) {
                throw unexpected("')'");
            }
            Token token = next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
    }

    /** The text as written, from the token at {@code from} up to but not including the one at {@code to}. */
    public String text(int from, int to) {
        return from >= to
                ? ""
                : sql.substring(tokens.get(from).start(), tokens.get(to - 1).end());
    }

    /** A syntax error at the next token, to be thrown. It never shows a string, or anything near a password. */
    public CdcException unexpected(String expected) {
        String cause = "Expected %s but found %s.".formatted(expected, describeNext());
        boolean curly = peek(-1).text().chars().anyMatch(StrayCharacters::isCurlyQuote);
        return error(cause, curly ? "The text before it holds a curly quote: type a straight one." : "");
    }

    /** A syntax error on the line of the next token, to be thrown. */
    public CdcException error(String cause, String fix) {
        return Lexer.syntaxError(peek().line(), cause, fix);
    }

    private String describeNext() {
        if (atEnd()) {
            return "the end of the statement";
        }
        if (peek().kind() == Token.Kind.STRING) {
            return "a string";
        }
        for (int back = 0; back <= TOKENS_NEAR_PASSWORD; back++) {
            if (Masking.mentionsSecret(peek(-back).value())) {
                return "something else (not shown, as it is near a password)";
            }
        }
        return "'" + peek().text() + "'";
    }

    private String take(boolean fits, String what) {
        if (!fits) {
            throw unexpected(what);
        }
        return next().value();
    }
}
