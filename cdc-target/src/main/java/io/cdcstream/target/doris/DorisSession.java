package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Result;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's own connection to Doris, which passes statements on as they are and streams the answers back. One thread
 * at a time, but for {@link #cancel}.
 */
public final class DorisSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DorisSession.class);

    private final Cluster cluster;
    private @Nullable Connection connection;
    private volatile @Nullable Statement running;
    private volatile @Nullable String database;
    private boolean hasSettings;

    /** Doris's own error for a statement. */
    public static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final int number;
        private final String state;

        private Refusal(SQLException error) {
            super(error.getMessage());
            this.number = error.getErrorCode();
            this.state = Objects.toString(error.getSQLState(), "HY000");
        }

        public int number() {
            return number;
        }

        public String state() {
            return state;
        }
    }

    /** What a statement does to the session, which decides what losing the connection costs. */
    public enum Effect {
        /** It changes nothing, so it can be sent again. */
        READS,
        /** It changes the current database. */
        MOVES,
        /** It leaves something in the session, such as a variable or a transaction. */
        SETS,
        WRITES
    }

    DorisSession(Cluster cluster) {
        this.cluster = cluster;
    }

    /** A result set must be closed before the next statement. Throws {@link Refusal} for Doris's errors. */
    public Result execute(String sql, Effect effect) {
        boolean mayRepeat = connection != null && !hasSettings && effect != Effect.WRITES;
        try {
            Result result = send(sql);
            hasSettings |= effect == Effect.SETS;
            if (effect == Effect.MOVES) {
                database = currentDatabase();
            }
            return result;
        } catch (SQLException e) {
            RuntimeException failure = failure(e);
            if (mayRepeat && connection == null) {
                return execute(sql, effect);
            }
            throw failure;
        }
    }

    /** While Doris is away, takes the name on trust, so that a client can still log in and look at its jobs. */
    public void use(String name) {
        try {
            execute("USE " + Quoting.name(name), Effect.MOVES);
        } catch (CdcException e) {
            if (!e.code().isTransient()) {
                throw e;
            }
            database = name;
        }
    }

    public @Nullable String database() {
        return database;
    }

    /** Makes the next statement see what jobs have loaded, which a frontend that is not the master may not do yet. */
    public void catchUp() {
        try {
            if (connection != null) {
                send("SYNC");
            }
        } catch (SQLException e) {
            LOG.debug("Could not have a frontend catch up", e);
        }
    }

    /** Asks Doris to stop the running statement. Does not wait. */
    public void cancel() {
        Statement statement = running;
        running = null;
        if (statement != null) {
            Threads.start("cdc-doris-cancel", () -> cancel(statement));
        }
    }

    /** Drops the connection and what it held. The next statement gets a new one, in the same database. */
    @Override
    public void close() {
        if (connection != null) {
            SqlPort.close(connection);
        }
        connection = null;
        running = null;
        hasSettings = false;
    }

    private static void cancel(Statement statement) {
        try {
            statement.cancel();
        } catch (SQLException e) {
            LOG.debug("Could not cancel a statement in Doris", e);
        }
    }

    private Connection connection() throws SQLException {
        Connection open = connection;
        if (open == null) {
            open = cluster.connect();
            connection = open;
            open.setNetworkTimeout(Runnable::run, 0);
            String current = database;
            if (current != null) {
                database = null;
                open.setCatalog(current);
                database = current;
            }
        }
        return open;
    }

    private @Nullable String currentDatabase() throws SQLException {
        try (Statement statement = connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT DATABASE()")) {
            String name = result.next() ? result.getString(1) : null;
            return name == null || name.isEmpty() ? null : name;
        }
    }

    private Result send(String sql) throws SQLException {
        Statement statement = connection().createStatement();
        Result result = null;
        try {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE);
            running = statement;
            result = statement.execute(sql)
                    ? table(statement)
                    : new Result.Done(Math.max(0, statement.getLargeUpdateCount()), List.of());
            return result;
        } finally {
            if (!(result instanceof Result.Table)) {
                running = null;
                statement.close();
            }
        }
    }

    private Result.Table table(Statement statement) throws SQLException {
        ResultSet rows = statement.getResultSet();
        ResultSetMetaData fields = rows.getMetaData();
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= fields.getColumnCount(); i++) {
            columns.add(new Column(fields.getColumnLabel(i), typeOf(fields, i), true));
        }
        return new Result.Table(columns, new Rows(statement, rows, columns.size()), List.of());
    }

    private static DataType typeOf(ResultSetMetaData fields, int i) throws SQLException {
        return switch (fields.getColumnTypeName(i)) {
            case "TINYINT" -> DataType.TINYINT;
            case "SMALLINT" -> DataType.SMALLINT;
            case "INT", "MEDIUMINT" -> DataType.INT;
            case "BIGINT", "INT UNSIGNED" -> DataType.BIGINT;
            case "FLOAT" -> DataType.FLOAT;
            case "DOUBLE" -> DataType.DOUBLE;
            case "DECIMAL" -> DataType.decimal(fields.getPrecision(i), fields.getScale(i));
            case "DATE" -> DataType.DATE;
            // Doris gives every DATETIME one length, from which JDBC would work out a scale of 0.
            case "DATETIME" ->
                DataType.datetime(Math.min(
                        6,
                        fields.unwrap(com.mysql.cj.jdbc.result.ResultSetMetaData.class)
                                .getFields()[i - 1]
                                .getDecimals()));
            case "CHAR", "VARCHAR" -> DataType.varchar(Math.max(1, fields.getPrecision(i)));
            default -> DataType.STRING;
        };
    }

    private RuntimeException failure(SQLException error) {
        if (!DorisErrors.isLinkFailure(error)) {
            return new Refusal(error);
        }
        String fix = hasSettings
                ? "The next statement gets a new one, without this session's variables or transaction."
                : "";
        close();
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "The connection to Doris was lost, so the statement may or may not have run: "
                        + DorisErrors.sentence(DorisErrors.rootMessage(error)),
                fix);
    }

    private final class Rows implements Result.Cursor {
        private final Statement statement;
        private final ResultSet rows;
        private final int width;
        private boolean ended;

        Rows(Statement statement, ResultSet rows, int width) {
            this.statement = statement;
            this.rows = rows;
            this.width = width;
        }

        @Override
        public @Nullable List<? extends @Nullable String> next() {
            try {
                ended = true;
                if (!rows.next()) {
                    return null;
                }
                ended = false;
                List<@Nullable String> row = new ArrayList<>(width);
                for (int i = 1; i <= width; i++) {
                    // The bytes are Doris's own text, which the driver would reformat.
                    byte[] text = rows.getBytes(i);
                    row.add(text == null ? null : new String(text, UTF_8));
                }
                return row;
            } catch (SQLException e) {
                throw failure(e);
            }
        }

        /** Closing reads all the rows that are left, so Doris is first told to send no more. */
        @Override
        public void close() {
            running = null;
            if (!ended) {
                cancel(statement);
            }
            try {
                statement.close();
            } catch (SQLException e) {
                LOG.debug("Could not close a result of Doris's", e);
            }
        }
    }
}
