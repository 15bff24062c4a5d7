package io.cdcstream.source.mysql;

import io.cdcstream.change.TableSchema;

/** What a logged statement does to one captured table, from the mildest to the gravest. */
enum StatementEffect {
    NONE,
    TRUNCATE,
    /** A foreign key that may cascade is added, and the columns stay as they are. */
    ADD_CASCADE,
    ALTER_COLUMNS,
    /** It got another name, or another table got its name. */
    RENAME,
    /** It was dropped, or a table of its name was created. */
    DROP,
    /** DDL that may change rows without logging them, such as dropping a partition. */
    UNLOGGED_CHANGE,
    /** INSERT, UPDATE or the like, logged as a statement. */
    STATEMENT_FORMAT;

    static StatementEffect of(LoggedStatement statement, TableSchema table) {
        StatementEffect effect = new DdlReader(Words.afterPrefix(statement), table).effect();
        boolean written = effect == NONE
                && Writes.of(statement).filter(writes -> writes.includes(table)).isPresent();
        return written ? STATEMENT_FORMAT : effect;
    }
}
