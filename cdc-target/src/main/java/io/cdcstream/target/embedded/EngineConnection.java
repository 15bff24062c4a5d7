package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs DuckDB SQL, and fails only with {@link CdcException}. One thread uses it at a time; any may cancel. */
final class EngineConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EngineConnection.class);

    private final Engine engine;
    private final RelationFunction function;
    private final List<RelationFeed> feeds = new CopyOnWriteArrayList<>();
    private volatile DuckDBConnection connection;
    private volatile boolean lost;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;
    private boolean prompt;

    EngineConnection(Engine engine, DuckDBConnection connection, RelationFunction function) {
        this.engine = engine;
        this.connection = connection;
        this.function = function;
    }

    /** Only between statements. A connection that is never renewed fails for good once the engine has broken. */
    void renew() {
        engine.renew(this);
    }

    long memoryLimitBytes() {
        return engine.memoryLimitBytes();
    }

    EngineConnection another() {
        return engine.connect();
    }

    /** Lets go of an instance that broke. */
    void lose() {
        lost = true;
        cancel();
        disconnect();
    }

    boolean isLost() {
        return lost;
    }

    void takeUp(DuckDBConnection fresh) {
        connection = fresh;
        prompt = false;
        lost = false;
    }

    /** Lets SQL read the relation once, until {@link #reset}. Gives the table function call that reads it. */
    String attach(Relation relation) {
        RelationFeed feed = new RelationFeed(relation);
        feeds.add(feed);
        return function.add(feed);
    }

    /** Forgets the last statement's relations, and its cancellation. */
    void reset() {
        feeds.forEach(function::remove);
        feeds.clear();
        cancelled = false;
    }

    /**
     * DuckDB gathers rows after a filter and before a result. That is faster on tables, but would keep the rows of a
     * relation that waits from the client, and from a LIMIT that they meet.
     */
    void passRowsOnPromptly(boolean wanted) {
        if (wanted != prompt) {
            execute("SET enable_caching_operators = " + !wanted);
            execute(wanted ? "SET streaming_buffer_size = '1B'" : "SET streaming_buffer_size = '1MB'");
            prompt = wanted;
        }
    }

    /** Gives the number of rows changed, where the statement has one. */
    long execute(String sql, Object... parameters) {
        requireUsable();
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            running = statement;
            statement.execute();
            return statement.getLargeUpdateCount();
        } catch (SQLException e) {
            throw explain(e);
        } finally {
            running = null;
        }
    }

    /** All rows of a small result, as text. */
    List<List<@Nullable String>> list(String sql) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        try (QueryCursor cursor = new QueryCursor(sql, () -> {})) {
            for (List<@Nullable String> row = cursor.next(); row != null; row = cursor.next()) {
                rows.add(row);
            }
        }
        return rows;
    }

    /** The one value of a query that always has one. */
    String value(String sql) {
        return requireNonNull(list(sql).get(0).get(0));
    }

    /** Nothing else may run on this connection until the cursor is closed, which also closes the relations. */
    Result.Cursor stream(String sql) {
        return new QueryCursor(sql, this::endFeeds);
    }

    void transaction(Runnable work) {
        execute("BEGIN");
        boolean committed = false;
        try {
            work.run();
            requireUsable();
            commit();
            committed = true;
        } finally {
            if (!committed) {
                cleanUp("ROLLBACK");
            }
        }
    }

    /** DuckDB refuses one while some other transactions are open, and then makes it up by itself. */
    void tryCheckpoint() {
        requireUsable();
        try (Statement statement = connection.createStatement()) {
            statement.execute("CHECKPOINT");
        } catch (SQLException e) {
            if (!lost && EngineErrors.breaksEngine(e)) {
                throw translate(e);
            }
            LOG.debug("The checkpoint was put off", e);
        }
    }

    /** Runs SQL even after a cancellation, and never hides an earlier failure behind its own. */
    void cleanUp(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            LOG.debug("{} failed", sql, e);
        }
    }

    void cancel() {
        cancelled = true;
        endFeeds();
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            LOG.debug("The statement ended before it could be cancelled", e);
        }
    }

    @Override
    public void close() {
        endFeeds();
        feeds.forEach(function::remove);
        engine.forget(this);
        disconnect();
    }

    private void disconnect() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.warn("A connection to DuckDB could not be closed", e);
        }
    }

    /** Not cancellable: a commit that reports failure must not have happened, or must say that it may have. */
    private void commit() {
        try (Statement statement = connection.createStatement()) {
            statement.execute("COMMIT");
        } catch (SQLException e) {
            CdcException failure = translate(e);
            if (EngineErrors.cameAfterCommit(e)) {
                return;
            }
            throw lost || EngineErrors.leavesDoubt(e)
                    ? new CdcException(
                            failure.code(),
                            failure.getMessage(),
                            "The last write may have been stored all the same.",
                            e)
                    : failure;
        }
    }

    /** DuckDB waits for its threads before it lets go of a statement, and one may be waiting for a relation. */
    private void endFeeds() {
        feeds.forEach(RelationFeed::end);
    }

    private void requireUsable() {
        if (lost || engine.isBroken()) {
            throw EngineErrors.reopened();
        }
        if (cancelled) {
            throw EngineErrors.cancelled();
        }
    }

    private CdcException explain(SQLException failure) {
        return knownFailure().orElseGet(() -> translate(failure));
    }

    private CdcException translate(SQLException failure) {
        if (lost) {
            return EngineErrors.reopened();
        }
        if (EngineErrors.breaksEngine(failure)) {
            engine.markBroken();
        }
        return EngineErrors.translate(failure);
    }

    private Optional<CdcException> knownFailure() {
        if (lost) {
            return Optional.of(EngineErrors.reopened());
        }
        return cancelled
                ? Optional.of(EngineErrors.cancelled())
                : feeds.stream().flatMap(feed -> feed.failure().stream()).findFirst();
    }

    /**
     * The driver ends a streamed result in silence when the query fails after its first rows. So each query gets one
     * more row that marks its end, and a result without that row has failed.
     */
    private final class QueryCursor implements Result.Cursor {
        private final String sql;
        private final Runnable beforeClose;
        private final Statement statement;
        private final ResultSet rows;
        private final int width;
        private boolean complete;

        QueryCursor(String sql, Runnable beforeClose) {
            requireUsable();
            this.sql = sql;
            this.beforeClose = beforeClose;
            try {
                // The driver closes a statement that fails.
                statement = connection.createStatement();
                running = statement;
                rows = statement.executeQuery(
                        "SELECT false AS is_end, * FROM (" + sql + ") UNION ALL BY NAME SELECT true AS is_end");
                width = rows.getMetaData().getColumnCount() - 1;
            } catch (SQLException e) {
                running = null;
                throw explain(e);
            }
        }

        @Override
        public @Nullable List<@Nullable String> next() {
            requireUsable();
            try {
                while (rows.next()) {
                    if (!rows.getBoolean(1)) {
                        return currentRow();
                    }
                    complete = true;
                }
            } catch (SQLException e) {
                throw explain(e);
            }
            if (!complete) {
                throw knownFailure().orElseGet(this::findHiddenFailure);
            }
            return null;
        }

        private List<@Nullable String> currentRow() throws SQLException {
            List<@Nullable String> row = new ArrayList<>(width);
            for (int column = 0; column < width; column++) {
                row.add(rows.getString(column + 2));
            }
            return row;
        }

        /** Runs the query again into one row, where the driver does report errors. A relation cannot be read again. */
        private CdcException findHiddenFailure() {
            if (feeds.isEmpty()) {
                execute("SELECT min(COLUMNS(*)) FROM (" + sql + ")");
            }
            return new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The query failed after its first rows, so the result is incomplete.",
                    "Run it with ORDER BY, which reports the cause before any row is sent.");
        }

        @Override
        public void close() {
            running = null;
            beforeClose.run();
            try {
                statement.close();
            } catch (SQLException e) {
                throw explain(e);
            }
        }
    }
}
