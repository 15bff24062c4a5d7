package io.cdcstream.source.postgres;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.jdbc.Connections;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.flink.cdc.connectors.base.config.JdbcSourceConfig;
import org.apache.flink.cdc.connectors.base.source.assigner.splitter.ChunkSplitter;
import org.apache.flink.cdc.connectors.base.source.meta.split.SnapshotSplit;
import org.apache.flink.cdc.connectors.postgres.source.PostgresDialect;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfig;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.jspecify.annotations.Nullable;

/** Flink CDC's splitter, on connections of ours. */
final class FlinkSplitter implements Splitter {
    /** It plans all splits of an evenly spread key at once, in memory. */
    private static final long MAX_SPLITS = 20_000;

    private static final Map<Long, String> KEY_TYPES =
            Map.of(21L, "int2", 23L, "int4", 20L, "int8", 25L, "text", 1043L, "varchar");

    private final Connections pool;
    private final TableId table;
    private final PostgresSourceConfig config;
    private final Table keyOnly;
    private final Deque<SnapshotSplit> planned = new ArrayDeque<>();
    private @Nullable ChunkSplitter splitter;
    private @Nullable Connection splitterConnection;

    FlinkSplitter(Connections pool, TableSchema schema, int rowsPerSplit) {
        this.pool = pool;
        this.table = new TableId(null, schema.id().namespace(), schema.id().name());
        this.config = config(rowsPerSplit);
        SourceColumn key = schema.keyColumns().get(0);
        this.keyOnly = Table.editor()
                .tableId(table)
                .addColumn(Column.editor()
                        .name(key.name())
                        .type(KEY_TYPES.get(ColumnTypes.typeId(key)))
                        .length(Integer.MAX_VALUE)
                        .optional(false)
                        .create())
                .setPrimaryKeyNames(key.name())
                .create();
    }

    /** It splits on one column only, and does not escape quotes in a table's name. */
    static boolean suits(TableSchema table, long estimatedRows, int rowsPerSplit) {
        return table.key().size() == 1
                && KEY_TYPES.containsKey(ColumnTypes.typeId(table.keyColumns().get(0)))
                && !table.id().toString().contains("\"")
                && estimatedRows > rowsPerSplit
                && estimatedRows / rowsPerSplit <= MAX_SPLITS;
    }

    @Override
    public String name() {
        return "Flink CDC PostgresChunkSplitter";
    }

    @Override
    public List<String> nextBound() {
        if (planned.isEmpty()) {
            planned.addAll(pool.call(this::plan));
        }
        Object[] end = planned.remove().getSplitEnd();
        return end == null ? List.of() : List.of(end[0].toString());
    }

    @Override
    public void close() {
        // Flink CDC's splitter holds nothing but a connection, which is the pool's.
    }

    /** Given another connection than last time, it goes on from its own saved state. */
    private Collection<SnapshotSplit> plan(Connection current) throws SQLException {
        if (splitter == null || !current.equals(splitterConnection)) {
            PostgresDialect dialect = dialect(current);
            splitter = splitter == null
                    ? dialect.createChunkSplitter(config)
                    : dialect.createChunkSplitter(config, splitter.snapshotState(0));
            splitterConnection = current;
            splitter.open();
        }
        try {
            return splitter.generateSplits(table);
        } catch (SQLException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw CdcException.from(e);
        }
    }

    /** The stock dialect would open a pool that outlives it, without our TLS, and fail on columns of unknown types. */
    private PostgresDialect dialect(Connection current) {
        return new PostgresDialect(config) {
            private static final long serialVersionUID = 1L;

            @Override
            public JdbcConnection openJdbcConnection(JdbcSourceConfig unused) {
                return new JdbcConnection(JdbcConfiguration.empty(), settings -> current, "\"", "\"");
            }

            @Override
            public TableChanges.TableChange queryTableSchema(JdbcConnection jdbc, TableId id) {
                return new TableChanges.TableChange(TableChanges.TableChangeType.CREATE, keyOnly);
            }
        };
    }

    /** The factory insists on an address and an account, which nothing then uses. */
    private static PostgresSourceConfig config(int rowsPerSplit) {
        PostgresSourceConfigFactory factory = new PostgresSourceConfigFactory();
        factory.hostname("").username("").password("").splitSize(rowsPerSplit);
        factory.database("");
        return factory.create(0);
    }
}
