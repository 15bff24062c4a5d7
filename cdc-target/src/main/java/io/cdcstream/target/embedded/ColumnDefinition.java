package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column as its table declares it.
 *
 * @param id names it in DuckDB; never changes, and is never used again in its table
 * @param refreshed whether UPDATE sets it to its default (ON UPDATE CURRENT_TIMESTAMP)
 */
record ColumnDefinition(
        int id,
        String name,
        DataType type,
        boolean nullable,
        @Nullable Default defaultValue,
        boolean refreshed,
        String comment) {

    /**
     * A DEFAULT other than NULL.
     *
     * @param text a constant's text without quotes, or a clock function such as {@code CURRENT_TIMESTAMP(3)}
     */
    record Default(String text, boolean clock) {
        String expression() {
            return clock ? text : Quoting.string(text);
        }
    }

    static String physicalNames(List<ColumnDefinition> columns) {
        return columns.stream().map(ColumnDefinition::physicalName).collect(joining(", "));
    }

    String physicalName() {
        return "c" + id;
    }

    Column toColumn() {
        return new Column(name, type, nullable);
    }

    /** The Doris expression that fills the column when a write leaves it out. */
    String defaultExpression() {
        return defaultValue == null ? "NULL" : defaultValue.expression();
    }

    @Nullable
    String defaultText() {
        return defaultValue == null ? null : defaultValue.text();
    }

    /** The type as DESC prints it. */
    String typeName() {
        return type.toString().toLowerCase(Locale.ROOT).replace("string", "text");
    }

    ColumnDefinition withName(String newName) {
        return new ColumnDefinition(id, newName, type, nullable, defaultValue, refreshed, comment);
    }

    ColumnDefinition withComment(String newComment) {
        return new ColumnDefinition(id, name, type, nullable, defaultValue, refreshed, newComment);
    }
}
