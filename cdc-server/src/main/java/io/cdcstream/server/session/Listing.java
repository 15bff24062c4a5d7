package io.cdcstream.server.session;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TextRows;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A small result that the server makes itself. */
record Listing(List<Column> columns, List<? extends List<? extends @Nullable String>> rows) {
    private static final DataType TEXT = DataType.varchar(1024);

    /** Names that begin with # are those of whole numbers. */
    static Listing of(List<String> names, List<? extends List<? extends @Nullable String>> rows) {
        return new Listing(
                names.stream()
                        .map(name -> name.startsWith("#")
                                ? new Column(name.substring(1), DataType.BIGINT, true)
                                : new Column(name, TEXT, true))
                        .toList(),
                rows);
    }

    static Listing empty(String... names) {
        return of(List.of(names), List.of());
    }

    /** The rows whose first value matches a LIKE pattern, in any letter case. */
    Listing like(String pattern) {
        // Each % takes as little as it can and never gives it back, or a few dozen of them would take years.
        StringBuilder regex = new StringBuilder("(?>");
        for (int i = 0; i < pattern.length(); i++) {
            char c = pattern.charAt(i);
            if (c == '%') {
                regex.append(")(?>.*?");
            } else if (c == '_') {
                regex.append('.');
            } else {
                regex.append(
                        Pattern.quote(String.valueOf(c == '\\' && i + 1 < pattern.length() ? pattern.charAt(++i) : c)));
            }
        }
        Predicate<String> matches =
                Pattern.compile(regex + "\\z)", Pattern.CASE_INSENSITIVE).asMatchPredicate();
        return new Listing(
                columns,
                rows.stream()
                        .filter(row -> matches.test(String.valueOf(row.get(0))))
                        .toList());
    }

    Result.Table toResult() {
        return Result.Table.of(columns, rows);
    }

    Relation toRelation() {
        return new TextRows(columns, () -> rows);
    }
}
