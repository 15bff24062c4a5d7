package io.cdcstream.sql;

import io.cdcstream.data.Column;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement gives back. */
public sealed interface Result {
    /** No result set. */
    record Done(long affectedRows, List<String> warnings) implements Result {
        public static final Done OK = new Done(0, List.of());
    }

    /** A result set, which the receiver must close. */
    record Table(List<Column> columns, Cursor cursor, List<String> warnings) implements Result {
        /** A result set that is already in memory. */
        public static Table of(List<Column> columns, List<? extends List<? extends @Nullable String>> rows) {
            Iterator<? extends List<? extends @Nullable String>> remaining = rows.iterator();
            return new Table(columns, () -> remaining.hasNext() ? remaining.next() : null, List.of());
        }
    }

    /** Streams the rows of a result set. */
    interface Cursor extends AutoCloseable {
        /** The next row, each value as Doris prints it, or null at the end. */
        @Nullable
        List<? extends @Nullable String> next();

        @Override
        default void close() {}
    }
}
