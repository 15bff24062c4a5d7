package io.cdcstream.tvf;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells whether an expression gives the same answer for a row each time. */
public final class Repeatability {
    private static final Pattern UNREPEATABLE = Pattern.compile(
            "(?i)rand|random|uuid|uuid_numeric|now|sysdate|curdate|curtime|utc_\\w+|current_\\w+|localtime(stamp)?");

    private Repeatability() {}

    /** The first function in it that reads the clock or chance, as written. */
    public static Optional<String> obstacle(String expression) {
        for (TokenCursor cursor = TokenCursor.of(expression); !cursor.atEnd(); ) {
            Token token = cursor.next();
            boolean call =
                    cursor.at("(") || token.text().matches("(?i)current_(date|time|timestamp)|localtime(stamp)?");
            if ((call
                            && token.kind() == Token.Kind.WORD
                            && UNREPEATABLE.matcher(token.text()).matches())
                    || (token.is("unix_timestamp") && cursor.at("(", ")"))) {
                return Optional.of(token.text());
            }
        }
        return Optional.empty();
    }
}
