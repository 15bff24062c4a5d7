package io.cdcstream.testing.doris.sql;

import java.util.Locale;

/** The text of a string or a back-quoted name is without its quotes and escapes. */
public record Token(Kind kind, String text) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        VARIABLE,
        SYMBOL,
        END
    }

    /** Whether this is the given keyword or symbol. */
    public boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
    }

    public String upper() {
        return text.toUpperCase(Locale.ROOT);
    }
}
