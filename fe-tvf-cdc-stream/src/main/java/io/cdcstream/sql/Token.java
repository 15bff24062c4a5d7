package io.cdcstream.sql;

/**
 * A word, literal or symbol of a statement.
 *
 * @param text exactly as written
 * @param value for a string or a quoted name its content, with escapes resolved; else the same as {@code text}
 * @param start its offset in the text that was lexed
 * @param line counted from 1
 */
public record Token(Kind kind, String text, String value, int start, int line) {
    /** What a token is. */
    public enum Kind {
        /** A keyword or a bare name. */
        WORD,
        /** A name in backticks. */
        QUOTED_NAME,
        /** Text in single or double quotes. */
        STRING,
        /** Unsigned: {@code 1}, {@code 1.5}, {@code .5}, {@code 1e-3} or {@code 0x1F}. */
        NUMBER,
        /** Punctuation or an operator; {@code @} and {@code @@} are symbols of their own. */
        SYMBOL,
        /** What a {@link TokenCursor} gives after the last token. */
        END
    }

    /** The offset just after it. */
    public int end() {
        return start + text.length();
    }

    /** Whether it is this keyword, in any letter case, or this symbol. Never true of anything in quotes. */
    public boolean is(String keywordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Leaves the text out, since it may be a password. */
    @Override
    public String toString() {
        return kind + " on line " + line;
    }
}
