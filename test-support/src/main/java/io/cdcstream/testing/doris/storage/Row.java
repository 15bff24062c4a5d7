package io.cdcstream.testing.doris.storage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converted values by column, so that a row outlives a change of its table's columns. */
public final class Row {
    private final Map<String, @Nullable String> values = new HashMap<>();

    public Row set(Column column, @Nullable String value) {
        values.put(column.id(), value);
        return this;
    }

    public @Nullable String get(Column column) {
        return values.containsKey(column.id()) ? values.get(column.id()) : column.valueWhenLeftOut();
    }

    public List<@Nullable String> get(List<Column> columns) {
        return columns.stream().map(this::get).toList();
    }

    public boolean isDeleted() {
        return !"0".equals(get(Column.DELETE_SIGN));
    }

    void forget(Column column) {
        values.remove(column.id());
    }
}
