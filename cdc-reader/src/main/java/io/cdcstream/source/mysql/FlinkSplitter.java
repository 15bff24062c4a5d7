package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.jdbc.Connections;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.mysql.schema.MySqlSchema;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlChunkSplitter;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfigFactory;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flink CDC's chunk splitter, used as a library. */
final class FlinkSplitter implements Splitter {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkSplitter.class);
    /** For an evenly spread key it plans all splits at once. */
    private static final long MAX_SPLITS = 20_000;
    /** It puts names into SQL and patterns without escaping them. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w-]+");

    private final MySqlServer server;
    private final TableId table;
    private final SourceColumn key;
    private final int rowsPerSplit;
    private final Deque<List<String>> bounds = new ArrayDeque<>();
    private @Nullable MySqlChunkSplitter splitter;
    private volatile @Nullable Connection connection;
    private volatile boolean planning;
    private volatile boolean closed;

    FlinkSplitter(MySqlServer server, TableSchema table, int rowsPerSplit) {
        this.server = server;
        this.table = new TableId(table.id().namespace(), null, table.id().name());
        this.key = table.keyColumns().get(0);
        this.rowsPerSplit = rowsPerSplit;
    }

    /** It splits on the first key column alone, and makes one split of a table keyed by bytes or an ENUM. */
    static boolean suits(TableSchema table, long estimatedRows, int rowsPerSplit) {
        SourceColumn key = table.keyColumns().get(0);
        ColumnType.Kind kind = ColumnType.of(key).kind();
        return table.key().size() == 1
                && ((kind.isInteger() && !key.sourceType().startsWith("tinyint(1)"))
                        || (kind.isText() && Charsets.survivesUtf8(key)))
                && !KeyPrefixes.any(table)
                && Stream.of(table.id().namespace(), table.id().name(), key.name())
                        .allMatch(PLAIN_NAME.asMatchPredicate())
                && estimatedRows > rowsPerSplit
                && estimatedRows / rowsPerSplit <= MAX_SPLITS;
    }

    @Override
    public String name() {
        return "Flink CDC MySqlChunkSplitter";
    }

    @Override
    public List<String> nextBound() {
        planning = true;
        try {
            if (splitter == null) {
                splitter = open();
            }
            if (bounds.isEmpty()) {
                // It sleeps at every tenth split to spare the server, but is only asked when a worker needs one.
                set(splitter, "nextChunkId", 1);
                for (MySqlSnapshotSplit split : splitter.splitChunks(new MySqlPartition("cdc-stream"), table)) {
                    Object[] end = split.getSplitEnd();
                    bounds.add(end == null ? List.of() : KeyBounds.ofText(end[0].toString()));
                }
            }
            return bounds.remove();
        } catch (Exception e) {
            throw CdcException.from(e);
        } finally {
            planning = false;
            if (closed) {
                // It may have been closed while it was still connecting.
                close();
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        Connection open = connection;
        try {
            if (open != null && planning) {
                // Logging out would wait for the query, which a lock on the table can hold up for long.
                Connections.abort(open);
            } else if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            LOG.debug("Could not close the splitter's connection", e);
        }
    }

    private MySqlChunkSplitter open() throws SQLException, ReflectiveOperationException {
        // The configuration demands an account, but never connects.
        MySqlSourceConfig config = new MySqlSourceConfigFactory()
                .hostname(server.endpoint().host())
                .port(server.endpoint().port())
                .username("unused")
                .password("unused")
                .databaseList(table.catalog())
                .tableList(table.catalog() + "." + table.table())
                .serverTimeZone("UTC")
                .splitSize(rowsPerSplit)
                .createConfig(0);
        MySqlChunkSplitter opened = new MySqlChunkSplitter(keyOnly(config), config);

        // Its own open() would use a static pool that is never closed and keeps the first password and TLS settings it
        // saw.
        Connection ours = server.connect();
        connection = ours;
        set(
                opened,
                "jdbcConnection",
                new JdbcConnection(JdbcConfiguration.create().build(), unused -> ours, "`", "`"));
        return opened;
    }

    /** Its own would parse SHOW CREATE TABLE, with a parser that takes half a second to load and fails on some tables. */
    private MySqlSchema keyOnly(MySqlSourceConfig config) {
        ColumnType type = ColumnType.of(key);
        Column column = Column.editor()
                .name(key.name())
                .type(type.kind() + (type.unsigned() ? " UNSIGNED" : ""))
                .length(type.kind().isText() ? Math.max(1, type.length()) : -1)
                .optional(false)
                .create();
        Table described = Table.editor()
                .tableId(table)
                .addColumn(column)
                .setPrimaryKeyNames(key.name())
                .create();
        return new MySqlSchema(config, true) {
            @Override
            public TableChanges.TableChange getTableSchema(MySqlPartition partition, JdbcConnection jdbc, TableId id) {
                return new TableChanges.TableChange(TableChanges.TableChangeType.CREATE, described);
            }
        };
    }

    private static void set(MySqlChunkSplitter splitter, String name, Object value)
            throws ReflectiveOperationException {
        Field field = MySqlChunkSplitter.class.getDeclaredField(name);
        field.setAccessible(true);
        field.set(splitter, value);
    }
}
