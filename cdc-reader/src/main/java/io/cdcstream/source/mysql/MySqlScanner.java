package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.TableScanner;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads key ranges with prepared statements, streamed so that a split can be cut off at its byte limit. */
final class MySqlScanner implements TableScanner {
    private static final int OUT_OF_RANGE = 1690;
    private static final Set<Integer> SCHEMA_ERRORS =
            Set.of(MySqlErrors.NO_SUCH_TABLE, MySqlErrors.NO_SUCH_COLUMN, MySqlErrors.TABLE_DEFINITION_CHANGED);

    private final Connections connections;
    private final String table;
    private final List<SourceColumn> large;
    private final long rowLimit;
    private final KeyBounds key;
    private final SnapshotColumn[] columns;
    private final RowPackets packets;

    /** @param rowLimit in bytes, for the large values of one row together */
    MySqlScanner(MySqlServer server, TableSchema schema, long rowLimit) {
        large = schema.columns().stream().filter(MySqlScanner::canBeLarge).toList();
        this.rowLimit = rowLimit;
        connections = server.connections();
        table = MySqlServer.quote(schema.id());
        key = new KeyBounds(schema);
        ZoneId zone = server.endpoint().zone();
        columns = schema.columns().stream()
                .map(column -> schema.keyColumns().contains(column)
                        ? SnapshotColumn.ofKey(column, zone, server.charsets())
                        : SnapshotColumn.of(column, zone))
                .toArray(SnapshotColumn[]::new);
        packets = new RowPackets(IntStream.range(0, columns.length)
                .mapToObj(i -> SentColumn.of(schema.columns().get(i), columns[i], zone))
                .toList());
    }

    @Override
    public List<String> keyAfter(KeyRange range, int rows) {
        KeyBounds.Condition query = key.keyAfter(range, rows);
        return connections.query(query.sql(), key::read, query.parameters().toArray()).stream()
                .findFirst()
                .orElse(List.of());
    }

    @Override
    public Outcome read(KeyRange range, Rows into, long byteLimit) {
        KeyBounds.Condition where = key.where(range);
        return connections.call(connection -> {
            try {
                Outcome outcome = read(connection, where, into, byteLimit);
                if (outcome != Outcome.COMPLETE) {
                    Connections.abort(connection);
                }
                return outcome;
            } catch (SQLException e) {
                if (e.getErrorCode() == OUT_OF_RANGE && !large.isEmpty()) {
                    throw new CdcException(
                            ErrorCode.UNSUPPORTED_CHANGE,
                            "A row of %s is larger than %d MB, an eighth of the Java heap."
                                    .formatted(table, rowLimit >> 20),
                            "Restart the server with a larger -Xmx, then resume the job.",
                            e);
                }
                if (!SCHEMA_ERRORS.contains(e.getErrorCode())) {
                    throw e;
                }
                Connections.abort(connection);
                return Outcome.SCHEMA_CHANGED;
            }
        });
    }

    @Override
    public void close() {
        // Each call borrows its own connection.
    }

    /** Closing a streamed statement reads its remaining rows, so it is closed only when there are none. */
    private Outcome read(Connection connection, KeyBounds.Condition where, Rows into, long byteLimit)
            throws SQLException {
        String rest = sizeGuard(connection) + " FROM " + table + where.sql();
        if (RowPackets.suit(connection)) {
            PreparedStatement statement = connection.prepareStatement("SELECT " + packets.selectList() + rest);
            if (RowPackets.suit(statement)) {
                return closeIfComplete(statement, packets.read(connection, stream(statement, where), into, byteLimit));
            }
            statement.close();
        }
        PreparedStatement statement = connection.prepareStatement(
                Arrays.stream(columns).map(SnapshotColumn::expression).collect(joining(", ", "SELECT ", rest)));
        return closeIfComplete(statement, readByGetters(stream(statement, where), into, byteLimit));
    }

    private static ResultSet stream(PreparedStatement statement, KeyBounds.Condition where) throws SQLException {
        statement.setFetchSize(Integer.MIN_VALUE);
        for (int i = 0; i < where.parameters().size(); i++) {
            statement.setObject(i + 1, where.parameters().get(i));
        }
        return statement.executeQuery();
    }

    private static Outcome closeIfComplete(PreparedStatement statement, Outcome outcome) throws SQLException {
        if (outcome == Outcome.COMPLETE) {
            statement.close();
        }
        return outcome;
    }

    /** A row of any size would be held whole. This last item of the select list overflows before one is sent. */
    private String sizeGuard(Connection connection) throws SQLException {
        // LENGTH has to print the document, but early releases of MySQL 5.7 have nothing else.
        String jsonSize = connection.getMetaData().getDatabaseMajorVersion() >= 8 ? "JSON_STORAGE_SIZE" : "LENGTH";
        String sizes = large.stream()
                .map(column -> " + COALESCE(%s(%s), 0)"
                        .formatted(
                                column.sourceType().equals("json") ? jsonSize : "LENGTH",
                                MySqlServer.quote(column.name())))
                .collect(joining());
        return sizes.isEmpty() ? "" : ", " + Long.toUnsignedString(-1 - rowLimit) + sizes;
    }

    private static boolean canBeLarge(SourceColumn column) {
        return column.sourceType().matches("(medium|long)(text|blob)|json")
                || ColumnType.of(column).kind() == ColumnType.Kind.SPATIAL;
    }

    private Outcome readByGetters(ResultSet rows, Rows into, long byteLimit) throws SQLException {
        while (rows.next()) {
            if (into.byteSize() > byteLimit) {
                return Outcome.TOO_LARGE;
            }
            for (int i = 0; i < columns.length; i++) {
                columns[i].reader().read(rows, i + 1, into.vector(i));
            }
        }
        return Outcome.COMPLETE;
    }
}
