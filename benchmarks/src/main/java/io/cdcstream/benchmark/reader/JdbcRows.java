package io.cdcstream.benchmark.reader;

import io.cdcstream.peer.Checksum;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;

/** Hashes the rows of a JDBC result. */
public final class JdbcRows {
    private final ResultSet result;
    private final int[] types;

    public JdbcRows(ResultSet result) throws SQLException {
        this.result = result;
        this.types = new int[result.getMetaData().getColumnCount()];
        for (int column = 0; column < types.length; column++) {
            types[column] = result.getMetaData().getColumnType(column + 1);
        }
    }

    /** Of the row that the result is on. */
    public long hash() throws SQLException {
        long hash = 0;
        for (int column = 1; column <= types.length; column++) {
            long value = switch (types[column - 1]) {
                case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> result.getLong(column);
                case Types.VARCHAR, Types.LONGVARCHAR -> Checksum.of(result.getBytes(column));
                case Types.DATE -> Checksum.of(result.getObject(column, LocalDate.class));
                case Types.TIMESTAMP -> Checksum.of(result.getObject(column, LocalDateTime.class));
                default -> Checksum.of(result.getObject(column));
            };
            hash = Checksum.next(hash, value);
        }
        return hash;
    }
}
