package io.cdcstream.server.session;

import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What a statement does, as far as its first word tells. */
enum StatementKind {
    QUERY,
    /** Changes nothing, but is no query. */
    INSPECTION,
    ROW_CHANGE,
    /** Changes objects or jobs, or is unknown. */
    OTHER;

    static StatementKind of(TokenCursor cursor) {
        return switch (mainWord(cursor).toUpperCase(Locale.ROOT)) {
            case "SELECT", "(" -> QUERY;
            case "SHOW", "DESC", "DESCRIBE", "EXPLAIN", "USE", "WAIT" -> INSPECTION;
            case "INSERT", "UPDATE", "DELETE" -> ROW_CHANGE;
            default -> OTHER;
        };
    }

    boolean mayWrite() {
        return this == ROW_CHANGE || this == OTHER;
    }

    /** The first of these keywords that stands outside all parentheses. */
    static Optional<String> outermost(TokenCursor cursor, String... keywords) {
        int depth = 0;
        for (Token token : cursor.tokens()) {
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (depth == 0 && Arrays.stream(keywords).anyMatch(token::is)) {
                return Optional.of(token.text());
            }
        }
        return Optional.empty();
    }

    private static String mainWord(TokenCursor cursor) {
        return cursor.at("WITH")
                ? outermost(cursor, "SELECT", "INSERT", "UPDATE", "DELETE").orElse("SELECT")
                : cursor.peek().text();
    }
}
