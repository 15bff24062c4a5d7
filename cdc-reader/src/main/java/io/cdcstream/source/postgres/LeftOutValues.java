package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads by key the large values that an update left out of the log, under the names that they have by now. */
final class LeftOutValues {
    private static final int ATTEMPTS = 3;

    /** Gives no row if a name has come to mean something else, and one of NULLs if the key has no row. */
    private static final String READ = """
            SELECT found.* FROM (SELECT) one LEFT JOIN (SELECT true, %s FROM %s WHERE %s) found ON true
            WHERE %s::regclass::oid = %s AND NOT EXISTS (
                VALUES %s EXCEPT SELECT attnum::int, attname::text FROM pg_attribute WHERE attrelid = %5$s)""";

    private final Connections pool;
    private final CatalogFacts catalog;
    private final TableSchema logged;
    /** The same columns under their latest names. */
    private TableSchema renamed;

    private @Nullable KeySql key;

    LeftOutValues(Connections pool, CatalogFacts catalog, TableSchema logged) {
        this.pool = pool;
        this.catalog = catalog;
        this.logged = logged;
        this.renamed = logged;
    }

    /** The values of these columns as they are now. Empty if the row has left its key since. */
    List<@Nullable String> read(Tuple row, List<Integer> columns) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<@Nullable String> found = pool.call(connection -> query(connection, row, columns));
            if (!found.isEmpty()) {
                return found.get(0) == null ? List.of() : found.subList(1, found.size());
            }
            catalog.read(logged).ifPresent(this::rename);
        }
        throw new Unreadable(
                "An update of %s left out a large value, which can no longer be read: its column or table was dropped."
                        .formatted(logged.id()));
    }

    private List<@Nullable String> query(Connection connection, Tuple row, List<Integer> columns) throws SQLException {
        if (key == null) {
            key = new KeySql(connection, renamed);
        }
        List<SourceColumn> wanted = columns.stream().map(renamed.columns()::get).toList();
        String names = Stream.concat(renamed.keyColumns().stream(), wanted.stream())
                .filter(column -> ColumnNumbers.of(column) != ColumnNumbers.UNKNOWN)
                .map(column -> "(" + ColumnNumbers.of(column) + ", " + Sql.literal(column.name()) + ")")
                .collect(joining(", "));
        try {
            return key.firstRow(
                    connection,
                    READ.formatted(
                            wanted.stream()
                                    .map(column -> Sql.outputText(column.name()))
                                    .collect(joining(", ")),
                            Catalog.rowsOf(renamed),
                            key.equalTo(logged.key().stream().map(row::text).toList()),
                            Sql.literal(Sql.name(renamed.id())),
                            Long.toString(Catalog.oid(logged)),
                            names));
        } catch (SQLException e) {
            if (!Connector.hasState(
                    e,
                    Connector.UNDEFINED_TABLE,
                    Connector.UNDEFINED_COLUMN,
                    Connector.UNDEFINED_SCHEMA,
                    Connector.UNDEFINED_FUNCTION)) {
                throw e;
            }
            return List.of();
        }
    }

    private void rename(TableFacts now) {
        List<SourceColumn> columns = logged.columns().stream()
                .map(column -> {
                    TableFacts.Column is = now.columns().get(ColumnNumbers.of(column));
                    return is == null
                            ? column
                            : new SourceColumn(
                                    is.name(),
                                    column.type(),
                                    column.nullable(),
                                    column.sourceType(),
                                    column.attributes());
                })
                .toList();
        renamed = new TableSchema(
                now.id(), logged.version(), columns, logged.key(), logged.logsWholeOldRow(), logged.attributes());
        key = null;
    }
}
