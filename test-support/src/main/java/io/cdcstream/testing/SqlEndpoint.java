package io.cdcstream.testing;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Somewhere to run SQL. Each call uses a connection of its own; failures are unchecked. */
public interface SqlEndpoint {
    /** A new connection in auto-commit mode, which the caller closes. */
    Connection connect() throws SQLException;

    /** Runs the statements in order, on one connection. */
    default void execute(String... statements) {
        String current = "connecting";
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                current = sql;
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + "\nin: " + current, e);
        }
    }

    /** Gives the rows as text, with null for NULL. */
    default List<List<@Nullable String>> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return rows(statement.executeQuery(sql));
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
        }
    }

    /** Gives the first value of the only row, which must not be NULL. */
    default String queryValue(String sql) {
        List<List<@Nullable String>> rows = query(sql);
        if (rows.size() != 1) {
            throw new IllegalStateException(rows.size() + " rows from: " + sql);
        }
        return requireNonNull(rows.get(0).get(0), () -> "NULL from: " + sql);
    }

    static List<List<@Nullable String>> rows(ResultSet result) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
            List<@Nullable String> row = new ArrayList<>(width);
            for (int column = 1; column <= width; column++) {
                row.add(result.getString(column));
            }
            rows.add(row);
        }
        return rows;
    }
}
