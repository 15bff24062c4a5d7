package io.cdcstream.sql;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A relation of a few rows in memory, given as text. Its columns are of text or BIGINT. */
public final class TextRows implements Relation {
    private final List<Column> columns;
    private final Supplier<? extends List<? extends List<? extends @Nullable String>>> content;
    private boolean read;

    public TextRows(
            List<Column> columns, Supplier<? extends List<? extends List<? extends @Nullable String>>> content) {
        this.columns = columns;
        this.content = content;
    }

    public static List<Column> columns(String... names) {
        return Arrays.stream(names)
                .map(name -> new Column(name, DataType.STRING, true))
                .toList();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Rows next() {
        if (read) {
            return null;
        }
        read = true;
        Rows rows = new Rows(columns);
        for (List<? extends @Nullable String> row : content.get()) {
            for (int i = 0; i < columns.size(); i++) {
                append(rows.vector(i), row.get(i));
            }
        }
        return rows.size() == 0 ? null : rows;
    }

    private static void append(ColumnVector vector, @Nullable String value) {
        if (value == null) {
            vector.appendNull();
        } else if (!vector.type().equals(DataType.BIGINT)) {
            vector.appendText(value);
        } else {
            vector.appendLong(Long.parseLong(value));
        }
    }

    @Override
    public void close() {
        // Holds nothing but memory.
    }
}
