package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Quoting, and statements without results. */
final class Sql {
    private Sql() {}

    static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    static String name(TableId table) {
        return name(table.namespace()) + "." + name(table.name());
    }

    static String names(List<TableId> tables) {
        return tables.stream().map(Sql::name).collect(joining(", "));
    }

    /** Relies on {@code standard_conforming_strings}, which every connection of ours turns on. */
    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** The text of an array, for a parameter. */
    static String array(Collection<? extends Number> numbers) {
        return numbers.stream().map(String::valueOf).collect(joining(",", "{", "}"));
    }

    static String textArray(Stream<String> texts) {
        return texts.map(text -> '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(joining(",", "{", "}"));
    }

    /** The column as its type's output function prints it, as the log does. A cast to text differs for some types. */
    static String outputText(String column) {
        return "CASE WHEN num_nulls(%1$s) = 0 THEN concat(%1$s) END".formatted(name(column));
    }

    /** Gives the connection, so that it can end a {@link io.cdcstream.source.jdbc.Connections.Work}. */
    static Connection execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
        return connection;
    }

    /** The first row as text, or an empty list. Unlike in a prepared statement, a question mark means itself. */
    static List<@Nullable String> firstRow(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet rows = statement.executeQuery(sql)) {
                List<@Nullable String> row = new ArrayList<>();
                int width = rows.next() ? rows.getMetaData().getColumnCount() : 0;
                for (int column = 1; column <= width; column++) {
                    row.add(rows.getString(column));
                }
                return row;
            }
        }
    }
}
