package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Describes tables as of a place in the log, without holding a lock. The log itself tells whether DDL came between the
 * two; describing twice would miss a change that is undone at once.
 */
final class SteadySchemas {
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final Binlogs binlogs;

    SteadySchemas(MySqlServer server, MySqlCatalog catalog, Binlogs binlogs) {
        this.server = server;
        this.catalog = catalog;
        this.binlogs = binlogs;
    }

    /** Calls the finder until the schemas that it was given have held for the whole call. */
    <T> T with(List<TableId> tables, Function<List<TableSchema>, T> finder) {
        Map<TableId, TableSchema> schemas = new LinkedHashMap<>();
        List<TableId> doubtful = tables;
        BinlogPoint from = server.logEnd();
        while (true) {
            awaitDdl(doubtful);
            catalog.describe(doubtful).forEach(schema -> schemas.put(schema.id(), schema));
            List<TableSchema> described = List.copyOf(schemas.values());
            T found = finder.apply(described);
            BinlogPoint to = server.logEnd();
            doubtful = alteredBetween(from, to, new TableIndex(described));
            if (doubtful.isEmpty()) {
                return found;
            }
            from = to;
        }
    }

    /**
     * DDL gets into the binlog before the catalog and {@code gtid_executed}, under a lock that this waits for. It does not
     * wait for LOCK TABLES, or for DDL that is still copying rows.
     */
    private void awaitDdl(List<TableId> tables) {
        server.connections().call(connection -> {
            for (TableId table : tables) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("SHOW CREATE TABLE " + MySqlServer.quote(table));
                } catch (SQLException e) {
                    // Describing it tells better that a table is gone.
                    if (!MySqlErrors.isMissing(e)) {
                        throw e;
                    }
                }
            }
            return true;
        });
    }

    private List<TableId> alteredBetween(BinlogPoint from, BinlogPoint to, TableIndex tables) {
        Set<TableId> altered = new LinkedHashSet<>();
        BinlogWalker walker = new BinlogWalker(from);
        BinlogWalker.Listener listener = new BinlogWalker.Listener() {
            @Override
            public void statement(LoggedStatement statement) {
                for (TableSchema table : tables.mentionedIn(statement)) {
                    switch (StatementEffect.of(statement, table)) {
                        case NONE, TRUNCATE, STATEMENT_FORMAT -> {}
                        case ADD_CASCADE, ALTER_COLUMNS, RENAME, DROP, UNLOGGED_CHANGE -> altered.add(table.id());
                    }
                }
            }
        };
        if (!from.reaches(to)) {
            binlogs.scan(walker, listener, () -> walker.boundary().reaches(to));
        }
        return List.copyOf(altered);
    }
}
