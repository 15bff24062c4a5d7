package io.cdcstream.testing.doris.sql;

import io.cdcstream.testing.doris.storage.ColumnType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows as Doris prints them. */
public record Result(List<Field> fields, List<List<@Nullable String>> rows) {
    public record Field(String name, ColumnType type) {}

    /** Columns of text, named in one string with commas between. */
    public static Result ofText(String names, List<List<@Nullable String>> rows) {
        return new Result(
                Stream.of(names.split(","))
                        .map(name -> new Field(name, ColumnType.STRING))
                        .toList(),
                rows);
    }
}
