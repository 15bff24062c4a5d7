package io.cdcstream.sql;

import io.cdcstream.error.CdcException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Takes passwords out of text that is about to be shown or logged. */
public final class Masking {
    public static final String MASK = "*XXX";

    private static final Pattern SECRET_WORD =
            Pattern.compile("(?i)pas+w|pwd|secret|access_?key|identified|://|jdbc_url|\\buri\\b");
    private static final Pattern SECRET_KEY = Pattern.compile("(?i)pas+w|pwd|secret|access_?key");
    /** Its table may be called anything. */
    private static final Pattern TABLE_KEY =
            Pattern.compile("(?i)\\s*table\\.[^=]*\\.(target_table|exclude_columns)\\s*");

    private static final Pattern KEY_WITH_VALUE =
            Pattern.compile("(?is)((?:passw(?:or)?d|(?:secret|access)_key)(?:\\W{0,4}=|''|\"\")).*");
    private static final Pattern URL_SECRET = Pattern.compile(
            "(?i)([?&;,(][\\w.-]{0,40}?(?:pass|pwd|secret|token|signature|credential)[\\w.-]{0,40}=).*?(?=&[\\w.-]{1,40}=|\\z)",
            Pattern.DOTALL);
    /** With an @ after any credentials, or else with nothing but ports after its colons. */
    private static final Pattern WELL_FORMED_URI =
            Pattern.compile("(?s)[\\w+]+://(.*@.*|(?:\\[[\\p{XDigit}:]++]|[^:\\[]++|:[0-9]{1,5}(?![^,/?]))*+)");

    private final String sql;
    private final List<Token> tokens;
    private final StringBuilder masked = new StringBuilder();
    private int copied;

    private Masking(String sql, List<Token> tokens) {
        this.sql = sql;
        this.tokens = tokens;
    }

    /**
     * The statement with each password replaced, and without the comments that may hold one. Never fails: text that cannot
     * be lexed is cut where a password may begin.
     */
    public static String statement(String sql) {
        if (!mentionsSecret(sql)) {
            return sql;
        }
        try {
            return new Masking(sql, Lexer.tokenize(sql)).mask();
        } catch (CdcException unreadable) {
            return SECRET_WORD.split(sql, 2)[0] + MASK;
        }
    }

    /** The URL without the credentials before its host or among its options. */
    public static String url(String url) {
        String masked = URL_SECRET.matcher(url).replaceAll("$1" + MASK);
        // Up to the last @, since a password may hold ? or / itself.
        int scheme = masked.indexOf("://");
        int at = masked.lastIndexOf('@');
        if (scheme >= 0 && isMongoUri(url) && hasAtInSecretOption(url)) {
            // What looks like an option may be the end of a password, whose beginning would then show.
            return masked.substring(0, scheme) + "://" + MASK;
        }
        return scheme < 0 || at < scheme ? masked : masked.substring(0, scheme) + "://" + MASK + masked.substring(at);
    }

    private static boolean isMongoUri(String url) {
        return url.strip().toLowerCase(Locale.ROOT).startsWith("mongodb");
    }

    private static boolean hasAtInSecretOption(String url) {
        return URL_SECRET
                .matcher(url)
                .results()
                .anyMatch(option -> option.group().contains("@"));
    }

    static boolean mentionsSecret(String text) {
        return SECRET_WORD.matcher(text).find();
    }

    private String mask() {
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            boolean secret = startsSecret(i);
            copyGap(token.start(), secret || (i > 0 && startsSecret(i - 1)));
            String quote = token.kind() == Token.Kind.STRING ? token.text().substring(0, 1) : "";
            if (secret) {
                masked.append(quote).append(MASK).append(quote);
                // A quote that was not escaped splits the value into several tokens.
                boolean inList = isListKey(i - 1) || isListKey(i - 2) || isUriKey(i - 2);
                while (i + 1 < tokens.size()
                        && !endsValue(i + 1)
                        && (inList || tokens.get(i + 1).start() == tokens.get(i).end())) {
                    i++;
                }
            } else if (quote.isEmpty()) {
                masked.append(token.text());
            } else {
                String content = token.text().substring(1, token.text().length() - 1);
                masked.append(quote)
                        .append(
                                content.contains("://")
                                        ? url(content)
                                        : KEY_WITH_VALUE.matcher(content).replaceFirst("$1" + MASK))
                        .append(quote);
            }
            copied = tokens.get(i).end();
        }
        copyGap(sql.length(), false);
        return masked.toString();
    }

    /** Between tokens lie blanks and comments, and people comment an old password out. */
    private void copyGap(int end, boolean besideSecret) {
        String gap = sql.substring(copied, end);
        masked.append(!gap.isBlank() && (besideSecret || mentionsSecret(gap)) ? " " : gap);
    }

    private boolean startsSecret(int i) {
        return !endsValue(i)
                && ((is(i - 1, "=") && isKey(i - 2))
                        || (isListKey(i - 1) && !is(i, "="))
                        || (is(i - 1, ",") && isListKey(i - 2) && is(i - 5, "="))
                        || isMalformedUri(i)
                        || (is(i - 1, "BY") && is(i - 2, "IDENTIFIED"))
                        || (is(i - 1, "(") && is(i - 2, "PASSWORD")));
    }

    /** Only in a well-formed URI is it known where the password lies. */
    private boolean isMalformedUri(int i) {
        if (!is(i - 1, "=") || !isUriKey(i - 2)) {
            return false;
        }
        boolean whole = i + 1 < tokens.size() && endsValue(i + 1);
        return !whole || !WELL_FORMED_URI.matcher(tokens.get(i).value().strip()).matches();
    }

    private boolean isUriKey(int i) {
        return i >= 0
                && tokens.get(i).kind() == Token.Kind.STRING
                && (is(i - 1, "(") || is(i - 1, ","))
                && tokens.get(i).value().strip().equalsIgnoreCase("uri");
    }

    /** Without the comma before it, a key becomes the end of the previous value. */
    private boolean isKey(int i) {
        String text = i < 0 ? "" : tokens.get(i).value();
        return SECRET_KEY.matcher(text).find()
                && !TABLE_KEY.matcher(text).matches()
                && (!text.contains("=") || text.endsWith("password") || text.endsWith("_key"));
    }

    private boolean isListKey(int i) {
        return isKey(i) && tokens.get(i).kind() == Token.Kind.STRING && (is(i - 1, "(") || is(i - 1, ","));
    }

    private boolean endsValue(int i) {
        return is(i, ",") || is(i, ")") || is(i, ";");
    }

    private boolean is(int i, String keywordOrSymbol) {
        return i >= 0 && tokens.get(i).is(keywordOrSymbol);
    }
}
