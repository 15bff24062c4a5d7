package io.cdcstream.sql;

import io.cdcstream.error.CdcException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes passwords out of text that is about to be shown or logged. */
public final class Masking {
    public static final String MASK = "*XXX";

    private static final Pattern SECRET_WORD =
            Pattern.compile("passw|pwd|secret|identified|://|jdbc_url", Pattern.CASE_INSENSITIVE);
    private static final Pattern SECRET_KEY = Pattern.compile("pass|pwd|secret|token", Pattern.CASE_INSENSITIVE);
    private static final Pattern URL_USER = Pattern.compile("(?s)(?<=://).*@");
    private static final Pattern URL_SECRET = Pattern.compile(
            "(?i)([?&;,(][\\w.-]{0,40}?(?:pass|pwd|secret|token|signature|credential)[\\w.-]{0,40}=)[^&]*");

    private Masking() {}

    /** The statement with each password replaced. Never fails: text that cannot be lexed is cut where one may begin. */
    public static String statement(String sql) {
        List<Token> tokens;
        try {
            tokens = Lexer.tokenize(sql);
        } catch (CdcException unreadable) {
            Matcher secret = SECRET_WORD.matcher(sql);
            return secret.find() ? sql.substring(0, secret.start()) + MASK : sql;
        }
        StringBuilder masked = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String quote = token.kind() == Token.Kind.STRING ? token.text().substring(0, 1) : "";
            if (isSecretValue(tokens, i)) {
                masked.append(sql, copied, token.start())
                        .append(quote)
                        .append(MASK)
                        .append(quote);
                copied = token.end();
                // What touches the value is part of it, split off by a quote that was not escaped.
                while (i + 1 < tokens.size() && tokens.get(i + 1).start() == copied && !endsValue(tokens.get(i + 1))) {
                    copied = tokens.get(++i).end();
                }
            } else if (!quote.isEmpty() && token.text().contains("://")) {
                masked.append(sql, copied, token.start() + 1)
                        .append(url(sql.substring(token.start() + 1, token.end() - 1)));
                copied = token.end() - 1;
            }
        }
        return masked.append(sql, copied, sql.length()).toString();
    }

    /** The URL without the credentials before its host or among its options. */
    public static String url(String url) {
        String masked = URL_SECRET.matcher(url).replaceAll("$1" + MASK);
        // An @ in the masked option hid nothing; any other may end a password that holds ? or / itself.
        return URL_USER.matcher(masked).replaceFirst(MASK + "@");
    }

    static boolean mentionsSecret(String text) {
        return SECRET_WORD.matcher(text).find();
    }

    private static boolean endsValue(Token token) {
        return token.is(",") || token.is(")") || token.is(";");
    }

    private static boolean isSecretValue(List<Token> tokens, int i) {
        if (i < 2 || tokens.get(i).kind() == Token.Kind.SYMBOL) {
            return false;
        }
        Token key = tokens.get(i - 2);
        Token link = tokens.get(i - 1);
        return (link.is("=") && SECRET_KEY.matcher(key.value()).find())
                || (link.is("BY") && key.is("IDENTIFIED"))
                || (link.is("(") && key.is("PASSWORD"));
    }
}
