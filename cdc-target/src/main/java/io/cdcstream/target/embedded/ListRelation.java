package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.data.ValueText;
import io.cdcstream.sql.Relation;
import io.cdcstream.target.embedded.dialect.TypeNames;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A few rows that are already in memory: strings, whole numbers, and times as {@link LocalDateTime}. */
final class ListRelation implements Relation {
    private final List<Column> columns;
    private final Iterator<List<@Nullable Object>> remaining;

    ListRelation(List<Column> columns, List<List<@Nullable Object>> rows) {
        this.columns = columns;
        this.remaining = rows.iterator();
    }

    static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.<@Nullable Object>asList(values);
    }

    /** Reads a list such as {@code "Name, Rows BIGINT, Created DATETIME"}, where a column without a type is text. */
    static List<Column> columns(String declaration) {
        return Stream.of(declaration.split(","))
                .map(column -> column.strip().split(" "))
                .map(parts -> new Column(
                        parts[0], parts.length == 1 ? DataType.varchar(512) : TypeNames.parse(parts[1]), true))
                .toList();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Rows next() {
        if (!remaining.hasNext()) {
            return null;
        }
        Rows rows = new Rows(columns);
        remaining.forEachRemaining(row -> {
            for (int i = 0; i < columns.size(); i++) {
                append(row.get(i), rows.vector(i));
            }
        });
        return rows;
    }

    private static void append(@Nullable Object value, ColumnVector vector) {
        if (value == null) {
            vector.appendNull();
        } else if (value instanceof Number number) {
            vector.appendLong(number.longValue());
        } else if (value instanceof LocalDateTime time) {
            vector.appendLong(time.toEpochSecond(ZoneOffset.UTC) * ValueText.MICROS_PER_SECOND);
        } else {
            vector.appendText(value.toString());
        }
    }

    @Override
    public void close() {}
}
