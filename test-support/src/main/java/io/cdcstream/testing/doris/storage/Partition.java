package io.cdcstream.testing.doris.storage;

import org.jspecify.annotations.Nullable;

/** A range of one column's values, with its lower end and without its upper end. A null end is open. */
public record Partition(
        String name, @Nullable String from, @Nullable String until) {
    boolean holds(@Nullable String value, ColumnType type) {
        return type.order().compare(value, from) >= 0
                && (until == null || type.order().compare(value, until) < 0);
    }
}
