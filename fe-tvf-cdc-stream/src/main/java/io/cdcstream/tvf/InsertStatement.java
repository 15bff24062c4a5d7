package io.cdcstream.tvf;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's INSERT as it was written, with no name resolved yet.
 *
 * @param sql holds the password
 * @param columns empty if there is no column list
 * @param alias that of the call
 */
public record InsertStatement(
        String sql,
        @Nullable String database,
        String table,
        List<String> columns,
        List<Item> items,
        KeyValues arguments,
        String alias,
        List<Join> joins,
        @Nullable Expression filter)
        implements JobBody {

    /** An entry of the SELECT list. */
    public sealed interface Item permits Star, Expression {}

    /** {@code *}, or {@code * EXCEPT (columns)}. */
    public record Star(List<String> except) implements Item {}

    /** Reads an INSERT that ends the cursor's statement, and refuses whatever does not work row by row. */
    public static InsertStatement parse(TokenCursor cursor) {
        return new InsertParser(cursor).parse();
    }

    /** With the joined tables that name no database placed in this one. */
    public InsertStatement inDatabase(String current) {
        List<Join> placed = joins.stream().map(join -> join.inDatabase(current)).toList();
        return new InsertStatement(sql, database, table, columns, items, arguments, alias, placed, filter);
    }

    @Override
    public String toString() {
        return Masking.statement(sql);
    }
}
