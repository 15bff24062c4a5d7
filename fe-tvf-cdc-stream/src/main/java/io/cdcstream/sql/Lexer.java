package io.cdcstream.sql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts SQL into tokens, with the quoting and comments of MySQL and Doris. */
public final class Lexer {
    private static final int MOST_TOKENS = 500_000;
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final char CONTROL_Z = 26;
    private static final List<String> LONG_SYMBOLS =
            List.of("<=>", "->>", "<=", ">=", "<>", "!=", "||", "&&", "<<", ">>", "->", ":=", "@@");
    private static final Pattern NUMBER =
            Pattern.compile("0[xX][0-9a-fA-F]++|(?:[0-9]++(?:\\.[0-9]*+)?+|\\.[0-9]++)(?:[eE][+-]?[0-9]++)?+");

    private final String sql;
    private final Matcher number;
    private final Consumer<Token> receiver;
    private @Nullable Token last;
    private @Nullable Token firstOverLineEnd;
    private int at;
    private int line = 1;

    private Lexer(String sql, Consumer<Token> receiver) {
        this.receiver = receiver;
        this.sql = sql;
        this.number = NUMBER.matcher(sql);
    }

    /**
     * The tokens, without comments and without an end marker.
     *
     * @throws CdcException naming the line, for an unclosed quote or comment and for a character that only looks like SQL
     */
    public static List<Token> tokenize(String sql) {
        List<Token> tokens = new ArrayList<>();
        scan(sql, token -> {
            if (tokens.size() == MOST_TOKENS) {
                throw tooLong(token);
            }
            tokens.add(token);
        });
        return Collections.unmodifiableList(tokens);
    }

    /** Hands the tokens over one by one, and keeps none. */
    static void scan(String sql, Consumer<Token> receiver) {
        Lexer lexer = new Lexer(sql, receiver);
        while (lexer.at < sql.length()) {
            lexer.step();
        }
    }

    private static CdcException tooLong(Token token) {
        return syntaxError(
                token.line(),
                "The statement has more than %d words, values and symbols.".formatted(MOST_TOKENS),
                "Split it into smaller ones.");
    }

    private void step() {
        char c = sql.charAt(at);
        if (c == ' ' || (c >= '\t' && c <= '\r') || c == BYTE_ORDER_MARK) {
            moveTo(at + 1);
        } else if (c == '#' || sql.startsWith("--", at)) {
            while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
                at++;
            }
        } else if (sql.startsWith("/*", at)) {
            int close = sql.indexOf("*/", at + 2);
            if (close < 0) {
                throw error("A comment opens here and is never closed.", "End it with */.");
            }
            moveTo(close + 2);
        } else if (c == '\'' || c == '"' || c == '`') {
            quoted(c);
        } else if (startsNumber(c)) {
            add(Token.Kind.NUMBER, number.end());
        } else if (isWordPart(sql.codePointAt(at))) {
            int end = at;
            while (end < sql.length() && isWordPart(sql.codePointAt(end))) {
                end += Character.charCount(sql.codePointAt(end));
            }
            add(Token.Kind.WORD, end);
        } else if (c > ' ' && c <= '~') {
            add(Token.Kind.SYMBOL, at + symbolLength());
        } else {
            Problem stray = StrayCharacters.explain(sql.codePointAt(at));
            throw error(stray.cause(), stray.fix());
        }
    }

    private int symbolLength() {
        for (String symbol : LONG_SYMBOLS) {
            if (sql.startsWith(symbol, at)) {
                return symbol.length();
            }
        }
        return 1;
    }

    /** A name may begin with digits, as in {@code db.2024_orders}. */
    private boolean startsNumber(char c) {
        if (c != '.' && (c < '0' || c > '9')) {
            return false;
        }
        if (c == '.' && last != null && last.isName() && last.end() == at) {
            return false;
        }
        return number.region(at, sql.length()).lookingAt()
                && (number.end() == sql.length() || !isWordPart(sql.codePointAt(number.end())));
    }

    private static boolean isWordPart(int c) {
        int type = Character.getType(c);
        return c == '_'
                || c == '$'
                || Character.isLetterOrDigit(c)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    private void quoted(char quote) {
        StringBuilder value = new StringBuilder();
        int i = at + 1;
        while (i < sql.length()) {
            char c = sql.charAt(i++);
            if (c == '\\' && quote != '`' && i < sql.length()) {
                value.append(unescape(sql.charAt(i++)));
            } else if (c != quote) {
                value.append(c);
            } else if (i < sql.length() && sql.charAt(i) == quote) {
                value.append(sql.charAt(i++));
            } else {
                Token.Kind kind = quote == '`' ? Token.Kind.QUOTED_NAME : Token.Kind.STRING;
                emit(new Token(kind, sql.substring(at, i), value.toString(), at, line));
                moveTo(i);
                return;
            }
        }
        throw unclosed(quote);
    }

    /** One missing quote turns all later strings inside out, so the place to mend is often an earlier one. */
    private CdcException unclosed(char quote) {
        String hint = firstOverLineEnd == null
                ? ""
                : " The text in quotes on line %d runs over the end of its line, so look there first."
                        .formatted(firstOverLineEnd.line());
        boolean curly = sql.chars().skip(at).anyMatch(StrayCharacters::isCurlyQuote);
        return error(
                "A quote (%s) opens here and is never closed.%s".formatted(quote, hint),
                curly
                        ? "A curly quote does not close it: type a straight one."
                        : "Close it; inside quotes, write the quote itself twice and a backslash as \\\\.");
    }

    private static String unescape(char c) {
        return switch (c) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> String.valueOf(CONTROL_Z);
            // These keep their backslash, for LIKE.
            case '%', '_' -> "\\" + c;
            default -> String.valueOf(c);
        };
    }

    private void add(Token.Kind kind, int end) {
        String text = sql.substring(at, end);
        emit(new Token(kind, text, text, at, line));
        at = end;
    }

    private void emit(Token token) {
        if (firstOverLineEnd == null && token.text().contains("\n")) {
            firstOverLineEnd = token;
        }
        last = token;
        receiver.accept(token);
    }

    private void moveTo(int end) {
        for (; at < end; at++) {
            char c = sql.charAt(at);
            if (c == '\n' || (c == '\r' && !sql.startsWith("\n", at + 1))) {
                line++;
            }
        }
    }

    private CdcException error(String cause, String fix) {
        return syntaxError(line, cause, fix);
    }

    static CdcException syntaxError(int line, String cause, String fix) {
        return new CdcException(ErrorCode.SYNTAX, "Syntax error on line %d: %s".formatted(line, cause), fix);
    }
}
