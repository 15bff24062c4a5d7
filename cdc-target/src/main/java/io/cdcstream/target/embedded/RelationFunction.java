package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import io.cdcstream.data.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/** The one DuckDB table function through which all rows held in Java are read. Its argument picks the feed. */
final class RelationFunction implements DuckDBTableFunction<RelationFeed, RelationFeed, RelationFeed> {
    private static final String NAME = "relation_rows";

    private final Map<Long, RelationFeed> feeds = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong();

    void register(Connection connection) throws SQLException {
        DuckDBFunctions.tableFunction()
                .withName(NAME)
                .withParameter(DuckDBColumnType.BIGINT)
                .withFunction(this)
                .register(connection);
    }

    /** Gives the call that reads the feed. */
    String add(RelationFeed feed) {
        long id = lastId.incrementAndGet();
        feeds.put(id, feed);
        return NAME + "(" + id + ")";
    }

    void remove(RelationFeed feed) {
        feeds.values().remove(feed);
    }

    @Override
    public RelationFeed bind(DuckDBTableFunctionBindInfo info) {
        RelationFeed feed = requireNonNull(feeds.get(info.getParameter(0).getLong()));
        List<Column> columns = feed.columns();
        for (int i = 0; i < columns.size(); i++) {
            info.addResultColumn(
                    Transfer.columnName(i), Transfer.carrier(columns.get(i).type()));
        }
        return feed;
    }

    @Override
    public RelationFeed init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        RelationFeed feed = info.getBindData();
        feed.start();
        return feed;
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        return info.<RelationFeed>getBindData().fill(chunk);
    }
}
