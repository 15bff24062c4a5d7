package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.jdbc.Connections;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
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
    private final io.debezium.relational.TableId table;
    private final int rowsPerSplit;
    private final Deque<List<String>> bounds = new ArrayDeque<>();
    private @Nullable MySqlChunkSplitter splitter;
    private volatile @Nullable Connection connection;
    private volatile boolean planning;
    private volatile boolean closed;

    FlinkSplitter(MySqlServer server, TableId table, int rowsPerSplit) {
        this.server = server;
        this.table = new io.debezium.relational.TableId(table.namespace(), null, table.name());
        this.rowsPerSplit = rowsPerSplit;
    }

    /** It splits on the first key column alone, and makes one split of a table keyed by bytes or an ENUM. */
    static boolean suits(TableSchema table, long estimatedRows, int rowsPerSplit) {
        SourceColumn key = table.keyColumns().get(0);
        ColumnType.Kind kind = ColumnType.of(key).kind();
        return table.key().size() == 1
                && ((kind.isInteger() && !key.sourceType().startsWith("tinyint(1)"))
                        || (kind.isText() && KeyBounds.survivesTheDriver(key)))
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
        MySqlChunkSplitter opened = new MySqlChunkSplitter(new MySqlSchema(config, true), config);

        // Its own open() would use a static pool that is never closed and keeps the first password and TLS settings it
        // saw.
        Connection ours = server.connect();
        connection = ours;
        Field field = MySqlChunkSplitter.class.getDeclaredField("jdbcConnection");
        field.setAccessible(true);
        field.set(opened, new JdbcConnection(JdbcConfiguration.create().build(), unused -> ours, "`", "`"));
        return opened;
    }
}
