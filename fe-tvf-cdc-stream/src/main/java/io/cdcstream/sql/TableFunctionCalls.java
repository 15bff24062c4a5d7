package io.cdcstream.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A statement whose table function calls have been replaced by plain names.
 *
 * @param sql the statement with the names in it; every other character, and every line number, is unchanged
 */
public record TableFunctionCalls(String sql, List<Call> calls) {
    /**
     * One call.
     *
     * @param function its name in lower case
     * @param relation the name that stands for it
     */
    public record Call(String function, KeyValues arguments, String relation) {}

    /** Finds the calls of the given functions, which are named in lower case. */
    public static TableFunctionCalls find(String sql, Set<String> functions) {
        String lowerCase = sql.toLowerCase(Locale.ROOT);
        if (functions.stream().noneMatch(lowerCase::contains)) {
            return new TableFunctionCalls(sql, List.of());
        }
        TokenCursor cursor = TokenCursor.of(sql);
        List<Call> calls = new ArrayList<>();
        StringBuilder rewritten = new StringBuilder();
        int copied = 0;
        while (!cursor.atEnd()) {
            boolean call = atCall(cursor, functions);
            Token name = cursor.next();
            if (call) {
                String relation = "__cdc_relation_" + (calls.size() + 1);
                calls.add(new Call(name.value().toLowerCase(Locale.ROOT), KeyValues.parse(cursor), relation));
                Token close = cursor.peek(-1);
                rewritten.append(sql, copied, name.start()).append(relation);
                rewritten.append("\n".repeat(close.line() - name.line())).append(' ');
                copied = close.end();
            }
        }
        return new TableFunctionCalls(
                rewritten.append(sql, copied, sql.length()).toString(), calls);
    }

    /** A table may be called {@code jobs} too, and be followed by a list of columns. */
    private static boolean atCall(TokenCursor cursor, Set<String> functions) {
        if (!cursor.peek().isName()
                || !functions.contains(cursor.peek().value().toLowerCase(Locale.ROOT))
                || !cursor.peek(1).is("(")) {
            return false;
        }
        Token before = cursor.peek(-1);
        return before.is("FROM")
                || before.is("JOIN")
                || ((before.is(",") || before.is("(")) && cursor.peek(3).is("="));
    }
}
