package io.cdcstream.tvf;

import io.cdcstream.sql.TokenCursor;

/** What a job does: the part of its statement after the comment. */
public sealed interface JobBody permits InsertStatement, FromTo {
    /** Reads back what {@link #sql} gave. */
    static JobBody parse(String sql) {
        TokenCursor cursor = TokenCursor.of(sql);
        return cursor.at("FROM") ? FromTo.parse(cursor) : InsertStatement.parse(cursor);
    }

    /** Holds the passwords. */
    String sql();
}
