package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import java.util.Arrays;

/** The words, names and punctuation of a logged statement, read one at a time, without comments. */
final class Words {

    private static final Word END = new Word("", false);

    /** A string has a quote for its text, so that it is never taken for a name, and its content for its value. */
    private record Word(String text, boolean quoted, String value) {
        Word(String text, boolean quoted) {
            this(text, quoted, text);
        }
    }

    private final LoggedStatement statement;
    private final String sql;
    private int position;
    private boolean inVersionComment;
    private Word current;

    Words(LoggedStatement statement) {
        this.statement = statement;
        this.sql = statement.sql();
        this.current = scan();
    }

    /** Passes over what MariaDB allows before a statement: its own settings, and ANALYZE, which runs it. */
    static Words afterPrefix(LoggedStatement statement) {
        Words words = new Words(statement);
        if (words.accept("SET") && words.accept("STATEMENT")) {
            words.skipThrough("FOR");
        }
        if (words.accept("ANALYZE") && words.accept("FORMAT")) {
            words.skip("=");
            words.next();
        }
        return words;
    }

    boolean atEnd() {
        return current.equals(END);
    }

    /** Whether the next word is one of these keywords or signs. */
    boolean at(String... choices) {
        return !current.quoted && Arrays.stream(choices).anyMatch(current.text::equalsIgnoreCase);
    }

    boolean accept(String... choices) {
        boolean found = at(choices);
        if (found) {
            next();
        }
        return found;
    }

    /** Steps over all of these keywords, in any order. */
    void skip(String... choices) {
        while (at(choices)) {
            next();
        }
    }

    String next() {
        String text = current.text;
        current = scan();
        return text;
    }

    /** Like {@link #next}, but gives a string's content. */
    String nextValue() {
        String value = current.value;
        next();
        return value;
    }

    /** Steps past the next occurrence of the keyword. */
    void skipThrough(String keyword) {
        while (!atEnd() && !accept(keyword)) {
            next();
        }
    }

    /** Whether an item of a list ends here. */
    boolean atItemEnd() {
        return atEnd() || at(",", ")");
    }

    /** Steps over one word, or a bracket with all that it holds. */
    void skipTerm() {
        int depth = 0;
        do {
            depth += at("(") ? 1 : at(")") ? -1 : 0;
            next();
        } while (depth > 0 && !atEnd());
    }

    /** Reads a name as that of a table, in the session's database unless it is qualified. */
    TableId table() {
        // Before MySQL 8, a leading dot meant the session's database.
        skip(".");
        String first = next();
        return accept(".") ? new TableId(first, next()) : new TableId(statement.database(), first);
    }

    private Word scan() {
        skipBlanksAndComments();
        if (position >= sql.length()) {
            return END;
        }
        char first = sql.charAt(position++);
        if (first == '`' || (first == '"' && statement.ansiQuotes())) {
            return new Word(quoted(first, false), true);
        }
        if (first == '\'' || first == '"') {
            return new Word("'", false, quoted(first, statement.backslashEscapes()));
        }
        int start = position - 1;
        while (inName(first) && position < sql.length() && inName(sql.charAt(position))) {
            position++;
        }
        return new Word(sql.substring(start, position), false);
    }

    private String quoted(char quote, boolean backslashEscapes) {
        StringBuilder text = new StringBuilder();
        while (position < sql.length()) {
            char c = sql.charAt(position++);
            if (c == '\\' && backslashEscapes && position < sql.length()) {
                char escaped = sql.charAt(position++);
                int control = "0bnrtZ".indexOf(escaped);
                text.append(escaped == '%' || escaped == '_' ? "\\" : "")
                        .append(control < 0 ? escaped : "\0\b\n\r\t\032".charAt(control));
            } else if (c != quote) {
                text.append(c);
            } else if (position < sql.length() && sql.charAt(position) == quote) {
                text.append(sql.charAt(position++));
            } else {
                break;
            }
        }
        return text.toString();
    }

    /** The server blanks the mark of a versioned comment that it did not run, so those that remain are code. */
    private void skipBlanksAndComments() {
        while (position < sql.length()) {
            if (Character.isWhitespace(sql.charAt(position))) {
                position++;
            } else if (sql.startsWith("/*!", position) || sql.startsWith("/*M!", position)) {
                inVersionComment = true;
                skipPast("!");
                while (position < sql.length() && Character.isDigit(sql.charAt(position))) {
                    position++;
                }
            } else if (inVersionComment && sql.startsWith("*/", position)) {
                inVersionComment = false;
                position += 2;
            } else if (sql.startsWith("/*", position)) {
                position += 2;
                skipPast("*/");
            } else if (sql.charAt(position) == '#' || atDashComment()) {
                skipPast("\n");
            } else {
                return;
            }
        }
    }

    private boolean atDashComment() {
        return sql.startsWith("--", position) && (position + 2 == sql.length() || sql.charAt(position + 2) <= ' ');
    }

    private void skipPast(String end) {
        int found = sql.indexOf(end, position);
        position = found < 0 ? sql.length() : found + end.length();
    }

    private static boolean inName(char c) {
        return c == '_' || c == '$' || c >= 0x80 || Character.isLetterOrDigit(c);
    }
}
