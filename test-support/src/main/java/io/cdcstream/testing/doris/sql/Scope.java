package io.cdcstream.testing.doris.sql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.storage.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the names in a query or an expression stand for. */
public interface Scope {
    /** Gives DuckDB SQL for a column's name, which has one part or, with its table, two. */
    default String column(List<String> name) {
        return name.stream().map(Functions::quote).collect(joining("."));
    }

    /** Reads a table's name, and gives the table. */
    Table table(Tokens tokens);

    /** Gives null for NULL. A function without arguments is asked for as {@code name()}. */
    @Nullable
    String variable(String name);

    /** Whether queries see hidden columns and deleted rows. */
    boolean showsHidden();
}
