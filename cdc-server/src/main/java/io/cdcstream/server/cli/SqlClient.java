package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection to a running server that prints what its statements give. */
final class SqlClient implements AutoCloseable {
    private final Connection connection;
    private final Console console;
    private final boolean tables;
    private volatile @Nullable Statement running;

    SqlClient(Connection connection, Console console, boolean tables) {
        this.connection = connection;
        this.console = console;
        this.tables = tables;
    }

    /** Stops at the first statement that fails. */
    void run(SqlFile file) {
        for (SqlFile.Entry entry : file.entries()) {
            try {
                run(file, entry);
            } catch (SQLException e) {
                throw file.failure(entry, explain(e));
            } catch (UncheckedSqlException e) {
                throw file.failure(entry, explain(e.reason));
            }
        }
    }

    /** Cancels the running statement, from any thread. */
    void cancel() {
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            console.note("Cannot cancel the statement: " + e.getMessage());
        }
    }

    boolean isConnected() throws SQLException {
        return !connection.isClosed();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void run(SqlFile file, SqlFile.Entry entry) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE);
            running = statement;
            if (statement.execute(entry.sql())) {
                print(statement.getResultSet(), ResultPrinter.Layout.of(entry, tables));
            } else if (console.isTerminal()) {
                long rows = statement.getLargeUpdateCount();
                console.println(rows == 0 ? "OK" : "OK, " + rows + (rows == 1 ? " row" : " rows"));
            }
            // What SHOW leaves behind was reported with the statement before.
            boolean isShow = entry.sql().matches("(?is)SHOW\\s+(WARNINGS|ERRORS|COUNT)\\b.*");
            for (SQLWarning w = isShow ? null : statement.getWarnings(); w != null; w = w.getNextWarning()) {
                console.note(file.locate(entry, "Warning: " + w.getMessage()));
            }
        } finally {
            running = null;
        }
    }

    private void print(ResultSet rows, ResultPrinter.Layout layout) throws SQLException {
        ResultSetMetaData metadata = rows.getMetaData();
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= metadata.getColumnCount(); i++) {
            columns.add(new Column(metadata.getColumnLabel(i), alignmentType(metadata.getColumnType(i)), true));
        }
        Result.Table table = new Result.Table(columns, () -> next(rows, columns.size()), List.of());
        try {
            console.print(table, layout);
        } catch (IOException e) {
            // Closing the statement would read the rest of the rows.
            connection.abort(Runnable::run);
            throw new CommandFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private static DataType alignmentType(int jdbcType) {
        return switch (jdbcType) {
            case Types.BIT,
                    Types.TINYINT,
                    Types.SMALLINT,
                    Types.INTEGER,
                    Types.BIGINT,
                    Types.REAL,
                    Types.DOUBLE,
                    Types.DECIMAL -> DataType.DOUBLE;
            default -> DataType.STRING;
        };
    }

    /** Reads bytes, as the driver would print numbers and times in a way of its own. */
    private static @Nullable List<@Nullable String> next(ResultSet rows, int width) {
        try {
            if (!rows.next()) {
                return null;
            }
            List<@Nullable String> row = new ArrayList<>(width);
            for (int i = 1; i <= width; i++) {
                byte[] bytes = rows.getBytes(i);
                row.add(bytes == null ? null : new String(bytes, UTF_8));
            }
            return row;
        } catch (SQLException e) {
            throw new UncheckedSqlException(e);
        }
    }

    private static String explain(SQLException failure) {
        boolean lost = failure.getErrorCode() == 0
                && String.valueOf(failure.getSQLState()).startsWith("08");
        return lost
                ? "The connection to the server was lost, so the statement may or may not have run."
                : String.valueOf(failure.getMessage());
    }

    private static final class UncheckedSqlException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final SQLException reason;

        UncheckedSqlException(SQLException reason) {
            super(reason);
            this.reason = reason;
        }
    }
}
