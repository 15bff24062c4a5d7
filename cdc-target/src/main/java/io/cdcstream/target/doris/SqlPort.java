package io.cdcstream.target.doris;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to the SQL port for the product's own statements. Opened when first needed; one thread at a time. */
final class SqlPort implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SqlPort.class);
    private static final Duration QUESTION_TIMEOUT = Duration.ofSeconds(30);

    /** What a cluster's global settings must not change. */
    private static final List<String> INSERT_SETTINGS = List.of(
            "SET enable_insert_strict = true",
            "SET enable_unique_key_partial_update = false",
            "SET group_commit = 'off_mode'",
            "SET insert_timeout = " + Cluster.LOAD_TIMEOUT.toSeconds());

    private final Cluster cluster;
    private final Interruption interruption;
    private @Nullable Connection connection;
    private boolean setForInserts;

    /** A row of a result, by column name in any letter case. */
    record Row(Map<String, @Nullable String> values) {
        String text(String column) {
            return Objects.toString(values.get(column), "");
        }

        boolean isNull(String column) {
            return values.get(column) == null;
        }
    }

    private interface Work<T> {
        T run(Statement statement) throws SQLException;
    }

    SqlPort(Cluster cluster, Interruption interruption) {
        this.cluster = cluster;
        this.interruption = interruption;
    }

    /** Runs a statement that does no harm if it runs twice. {@code what} names it in an error. */
    void execute(String what, String sql) {
        repeatable(what, Cluster.REPLY_TIMEOUT, statement -> statement.execute(sql));
    }

    /** Sends a CREATE or an ALTER once at most, after making sure that the connection is alive. */
    void define(String what, String sql) {
        execute(what, "SET enable_unicode_name_support = true");
        try {
            once(Cluster.REPLY_TIMEOUT, statement -> statement.execute(sql));
        } catch (SQLException e) {
            throw DorisErrors.refusedDefinition(what, e);
        }
    }

    /** Asks about tables or settings, of a frontend that has first caught up with the master. */
    List<Row> query(String what, String sql) {
        return repeatable(what, QUESTION_TIMEOUT, statement -> {
            statement.execute("SYNC");
            return rows(statement, sql);
        });
    }

    /** As {@link #query}, for one that reads tables. With {@code deleted}, they also give their deleted rows. */
    List<Row> scan(String what, String sql, boolean deleted) {
        return repeatable(what, Cluster.REPLY_TIMEOUT, statement -> {
            statement.execute("SYNC");
            if (!deleted) {
                return rows(statement, sql);
            }
            statement.execute("SET show_hidden_columns = true");
            List<Row> rows = rows(statement, sql);
            statement.execute("SET show_hidden_columns = false");
            return rows;
        });
    }

    /** The {@link java.sql.Types} of a query's columns. */
    List<Integer> types(String what, String sql) {
        return repeatable(what, QUESTION_TIMEOUT, statement -> {
            try (ResultSet result = statement.executeQuery(sql)) {
                List<Integer> types = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    types.add(result.getMetaData().getColumnType(i));
                }
                return types;
            }
        });
    }

    /** Sends the statement once at most. */
    void insert(String sql) throws SQLException {
        once(Cluster.REPLY_TIMEOUT, statement -> {
            if (!setForInserts) {
                for (String setting : INSERT_SETTINGS) {
                    statement.execute(setting);
                }
                setForInserts = true;
            }
            return statement.execute(sql);
        });
    }

    private static List<Row> rows(Statement statement, String sql) throws SQLException {
        try (ResultSet result = statement.executeQuery(sql)) {
            ResultSetMetaData columns = result.getMetaData();
            List<Row> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, @Nullable String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    values.put(columns.getColumnLabel(i), result.getString(i));
                }
                rows.add(new Row(values));
            }
            return rows;
        }
    }

    /** A connection that has lain idle may be dead, or its frontend gone. */
    private <T> T repeatable(String what, Duration timeout, Work<T> work) {
        while (true) {
            boolean fresh = connection == null;
            try {
                return once(timeout, work);
            } catch (SQLException e) {
                if (fresh || !DorisErrors.isLinkFailure(e)) {
                    throw DorisErrors.refusal(what, e);
                }
            }
        }
    }

    private <T> T once(Duration timeout, Work<T> work) throws SQLException {
        interruption.throwIfFired();
        Connection open = connection != null ? connection : cluster.connect();
        connection = open;
        interruption.arm(() -> abort(open));
        try (Statement statement = open.createStatement()) {
            open.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
            statement.setEscapeProcessing(false);
            return work.run(statement);
        } catch (SQLException e) {
            // Whatever the statement had set in the session goes with it.
            close();
            interruption.throwIfFired();
            throw e;
        }
    }

    static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Could not abort a connection to Doris", e);
        }
    }

    static void close(@Nullable Connection connection) {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("Could not close a connection to Doris", e);
        }
    }

    @Override
    public void close() {
        close(connection);
        connection = null;
        setForInserts = false;
    }
}
