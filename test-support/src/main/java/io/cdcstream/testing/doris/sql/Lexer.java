package io.cdcstream.testing.doris.sql;

import io.cdcstream.testing.doris.storage.DorisError;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a statement by Doris's rules for quotes, escapes and comments. */
final class Lexer {
    private static final Pattern NEXT = Pattern.compile("(?<skipped>\\s+|--[^\\n]*|/\\*(?!\\+)(?s:.*?)\\*/)"
            + "|(?<quote>['\"`])"
            + "|(?<number>(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?(?![\\w$]))"
            + "|(?<word>[\\w$\\P{ASCII}]+)"
            + "|@@(?i:session\\.|global\\.)?(?<variable>\\w+)"
            + "|/\\*\\+|\\*/|<=>|<=|>=|<>|!=|\\|\\||&&|[-+*/%=<>!(),.;\\[\\]]");

    private final String sql;
    private int position;

    Lexer(String sql) {
        this.sql = sql;
    }

    List<Token> tokens() {
        List<Token> tokens = new ArrayList<>();
        Matcher next = NEXT.matcher(sql);
        while (position < sql.length()) {
            if (!next.region(position, sql.length()).lookingAt()) {
                throw DorisError.unknown("the character " + sql.charAt(position));
            }
            position = next.end();
            if (next.group("quote") != null) {
                tokens.add(quoted(next.group().charAt(0)));
            } else if (next.group("number") != null) {
                tokens.add(new Token(Token.Kind.NUMBER, next.group()));
            } else if (next.group("word") != null) {
                tokens.add(new Token(Token.Kind.WORD, next.group()));
            } else if (next.group("variable") != null) {
                tokens.add(new Token(Token.Kind.VARIABLE, next.group("variable")));
            } else if (next.group("skipped") == null) {
                tokens.add(new Token(Token.Kind.SYMBOL, next.group()));
            }
        }
        return tokens;
    }

    private Token quoted(char quote) {
        StringBuilder text = new StringBuilder();
        while (position < sql.length()) {
            char character = sql.charAt(position++);
            boolean more = position < sql.length();
            if (character == '\\' && quote != '`' && more) {
                text.append(unescape(sql.charAt(position++)));
            } else if (character != quote) {
                text.append(character);
            } else if (more && sql.charAt(position) == quote) {
                text.append(sql.charAt(position++));
            } else {
                return new Token(quote == '`' ? Token.Kind.QUOTED_NAME : Token.Kind.STRING, text.toString());
            }
        }
        throw new DorisError("Syntax error: a quote is never closed");
    }

    private static String unescape(char escaped) {
        return switch (escaped) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            case '%', '_' -> "\\" + escaped;
            default -> String.valueOf(escaped);
        };
    }
}
