package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.testing.SqlEndpoint;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.zip.CRC32;

/** The number of rows of a query and a checksum of all their values, whatever their order or their database. */
public record TableDigest(long rows, long checksum) {
    public static TableDigest of(SqlEndpoint database, String query) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            ResultSet result = stream(statement, query);
            ResultSetMetaData columns = result.getMetaData();
            long rows = 0;
            long checksum = 0;
            while (result.next()) {
                CRC32 row = new CRC32();
                for (int column = 1; column <= columns.getColumnCount(); column++) {
                    row.update(canonical(result, column, columns.getColumnType(column))
                            .getBytes(UTF_8));
                }
                rows++;
                checksum += row.getValue();
            }
            return new TableDigest(rows, checksum);
        }
    }

    /** Runs a query whose result need not fit in memory. */
    public static ResultSet stream(Statement statement, String query) throws SQLException {
        Connection connection = statement.getConnection();
        // Each driver has its own way to be told not to hold the whole result.
        if (connection.getMetaData().getURL().startsWith("jdbc:postgresql")) {
            connection.setAutoCommit(false);
            statement.setFetchSize(10_000);
        } else {
            statement.setFetchSize(Integer.MIN_VALUE);
        }
        return statement.executeQuery(query);
    }

    private static String canonical(ResultSet result, int column, int type) throws SQLException {
        String text = result.getString(column);
        if (text == null) {
            return "null;";
        }
        String value = switch (type) {
            case Types.BIT, Types.BOOLEAN -> result.getBoolean(column) ? "1" : "0";
            case Types.DOUBLE -> Double.toString(result.getDouble(column));
            case Types.TIMESTAMP ->
                result.getObject(column, LocalDateTime.class).toString();
            default -> text;
        };
        return value.length() + ":" + value;
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%,d rows, checksum %x", rows, checksum);
    }
}
