package io.cdcstream.testing.doris.sql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.storage.DorisError;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A cursor over a statement. What it does not expect counts as unknown to the stand-in. */
public final class Tokens {
    private static final Token END = new Token(Token.Kind.END, "the end");
    /** The commoner of the words that Doris takes as a name only in back quotes. */
    private static final Set<String> RESERVED = Set.of("""
            ADD ALL ALTER AND AS ASC BETWEEN BY CASE CAST COLUMN CREATE CROSS CURRENT DATABASE DEFAULT DELETE DESC
            DISTINCT DIV DROP ELSE END EXISTS FALSE FOLLOWING FOR FROM FULL FUNCTION GROUP HAVING IF IN INDEX INNER
            INSERT INTERVAL INTO IS JOIN KEY KEYS LEFT LIKE LIMIT LOAD NOT NULL ON OR ORDER OUTER OVER PARTITION
            PRECEDING RANGE READ RIGHT ROW ROWS SELECT SET SHOW TABLE THEN TO TRUE UNBOUNDED UNION UNIQUE UPDATE USE
            USING VALUES WHEN WHERE WITH WRITE""".split("\\s+"));

    private final List<Token> tokens;
    private int position;

    public Tokens(String sql) {
        this.tokens = new Lexer(sql).tokens();
    }

    public Token peek(int ahead) {
        return position + ahead < tokens.size() ? tokens.get(position + ahead) : END;
    }

    public Token next() {
        if (atEnd()) {
            throw unexpected();
        }
        return tokens.get(position++);
    }

    /** Whether these keywords and symbols, parted by blanks, come next. */
    public boolean at(String phrase) {
        String[] words = phrase.split(" ");
        return IntStream.range(0, words.length).allMatch(i -> peek(i).is(words[i]));
    }

    public boolean hasAhead(String name) {
        return tokens.stream().skip(position).anyMatch(token -> token.text().equalsIgnoreCase(name));
    }

    public boolean accept(String phrase) {
        boolean found = at(phrase);
        position += found ? phrase.split(" ").length : 0;
        return found;
    }

    public void expect(String phrase) {
        if (!accept(phrase)) {
            throw unexpected();
        }
    }

    public boolean atEnd() {
        return position >= tokens.size() || (position == tokens.size() - 1 && at(";"));
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw unexpected();
        }
    }

    public boolean atName() {
        Token token = peek(0);
        return token.kind() == Token.Kind.QUOTED_NAME
                || (token.kind() == Token.Kind.WORD && !RESERVED.contains(token.upper()));
    }

    public String name() {
        if (!atName()) {
            throw unexpected();
        }
        return next().text();
    }

    public String string() {
        return take(Token.Kind.STRING);
    }

    public int number() {
        return Integer.parseInt(take(Token.Kind.NUMBER));
    }

    /** A string, a number or a word. */
    public String literal() {
        return accept("-") ? "-" + take(Token.Kind.NUMBER) : next().text();
    }

    /** Items in parentheses, parted by commas. */
    public <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        expect("(");
        do {
            items.add(item.get());
        } while (accept(","));
        expect(")");
        return items;
    }

    private String take(Token.Kind kind) {
        if (peek(0).kind() != kind) {
            throw unexpected();
        }
        return next().text();
    }

    public DorisError unexpected() {
        String before = tokens.subList(Math.max(0, position - 6), position).stream()
                .map(Token::text)
                .collect(joining(" "));
        return DorisError.unknown("the syntax at '%s' after '%s'".formatted(peek(0).text(), before));
    }
}
