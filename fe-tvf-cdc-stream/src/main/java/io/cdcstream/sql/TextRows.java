package io.cdcstream.sql;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A relation of text that is already in memory. */
public final class TextRows implements Relation {
    private final List<Column> columns;
    private final Supplier<List<List<String>>> content;
    private boolean read;

    public TextRows(List<Column> columns, Supplier<List<List<String>>> content) {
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
        for (List<String> row : content.get()) {
            for (int i = 0; i < columns.size(); i++) {
                rows.vector(i).appendText(row.get(i));
            }
        }
        return rows.size() == 0 ? null : rows;
    }

    @Override
    public void close() {
        // Holds nothing but memory.
    }
}
