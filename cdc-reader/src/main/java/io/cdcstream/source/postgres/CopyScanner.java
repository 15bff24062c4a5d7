package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.source.TableScanner;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads key ranges with binary COPY. */
final class CopyScanner implements TableScanner {
    private final Connections pool;
    private final TableSchema table;
    private final CopyRows copied;
    private @Nullable KeySql key;

    CopyScanner(Connections bundledPool, TableSchema table, ZoneId zone) {
        this.pool = bundledPool;
        this.table = table;
        this.copied = new CopyRows(table, zone);
    }

    @Override
    public List<String> keyAfter(KeyRange range, int rows) {
        List<String> names =
                table.splitColumns().stream().map(SourceColumn::name).toList();
        boolean repeats = table.key().isEmpty();
        String columns = names.stream().map(Sql::name).collect(joining(", "));
        return pool.call(connection -> {
            KeySql key = key(connection);
            List<String> bound = new ArrayList<>();
            try {
                key.firstRow(
                                connection,
                                "SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s OFFSET %s LIMIT 1) bound"
                                        .formatted(
                                                names.stream()
                                                        .map(Sql::outputText)
                                                        .collect(joining(", ")),
                                                columns,
                                                Catalog.rowsOf(table),
                                                (repeats ? key.pastStartOf(range) : key.within(range))
                                                        + key.andFitsABound(),
                                                Integer.toString(repeats ? rows - 1 : rows)))
                        .forEach(value -> bound.add(requireNonNull(value)));
            } catch (SQLException e) {
                // The read that follows reports the changed table.
                if (!Connector.hasState(e, Connector.UNDEFINED_TABLE, Connector.UNDEFINED_COLUMN)) {
                    throw e;
                }
            }
            return bound;
        });
    }

    @Override
    public Outcome read(KeyRange range, Rows into, long byteLimit) {
        return pool.call(connection -> {
            KeySql key = key(connection);
            Outcome outcome = Outcome.SCHEMA_CHANGED;
            if (lockUnchanged(connection, key)) {
                Wire wire = Wire.of(connection);
                wire.query("COPY (SELECT %s FROM %s WHERE %s) TO STDOUT (FORMAT binary)"
                        .formatted(copied.selectList(), Catalog.rowsOf(table), key.within(range)));
                outcome = copied.receive(wire, into, byteLimit);
            }
            if (outcome == Outcome.TOO_LARGE) {
                Connections.abort(connection);
            } else {
                Sql.execute(connection, "ROLLBACK");
            }
            return outcome;
        });
    }

    @Override
    public void close() {
        // Each call borrows its connection and gives it back.
    }

    private KeySql key(Connection connection) throws SQLException {
        if (key == null) {
            key = new KeySql(connection, table);
        }
        return key;
    }

    /**
     * Takes the lock that COPY would take, but ahead of COPY's snapshot: a snapshot older than a table's rewrite sees no
     * rows in it. Added columns do no harm.
     */
    private boolean lockUnchanged(Connection connection, KeySql key) throws SQLException {
        try {
            Sql.execute(connection, key.begin() + "; LOCK TABLE " + Catalog.rowsOf(table) + " IN ACCESS SHARE MODE");
        } catch (SQLException e) {
            if (Connector.hasState(e, Connector.UNDEFINED_TABLE)) {
                return false;
            }
            throw e;
        }
        long oid = Catalog.oid(table);
        if (!Catalog.oid(connection, table.id()).equals(Optional.of(oid))) {
            return false;
        }
        long unchanged = Description.attributes(connection, List.of(oid)).stream()
                .filter(now -> table.indexOf(now.name()) >= 0)
                .filter(now -> {
                    SourceColumn column = table.columns().get(table.indexOf(now.name()));
                    int number = ColumnNumbers.of(column);
                    return ColumnFollower.matches(column, now.name(), now.type())
                            && (number == now.number() || number == ColumnNumbers.UNKNOWN);
                })
                .count();
        return unchanged == table.columns().size();
    }
}
