package io.cdcstream.source.jdbc;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The JDBC connections to one source, opened on demand and reused.
 *
 * <p>A general pool would retry a refused login until its timeout and hide the reason; this one fails at once with the
 * server's own words, and has no thread of its own.
 */
public final class Connections implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final long CHECK_AFTER_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long DROP_AFTER_NANOS = Duration.ofSeconds(30).toNanos();
    private static final int CHECK_TIMEOUT_SECONDS = 10;

    /** Opens a connection and sets its session up. */
    public interface Opener {
        Connection open() throws SQLException;
    }

    /** Work that leaves the session as it found it, or else {@linkplain #abort aborts} the connection. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    /** Reads the current row. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private record Idle(Connection connection, long sinceNanos) {}

    private final Opener opener;
    private final Function<SQLException, CdcException> explain;
    private final Deque<Idle> idle = new ArrayDeque<>();
    private final Set<Connection> busy = new HashSet<>();
    private boolean closed;

    public Connections(Opener opener, Function<SQLException, CdcException> explain) {
        this.opener = opener;
        this.explain = explain;
    }

    /** Runs the work on a connection of its own, which is not reused if the work throws. */
    public <T> T call(Work<T> work) {
        try {
            Connection connection = borrow();
            boolean reusable = false;
            try {
                T result = work.run(connection);
                reusable = !connection.isClosed();
                return result;
            } finally {
                giveBack(connection, reusable);
            }
        } catch (SQLException e) {
            throw isClosed() ? cancelled(e) : explain.apply(e);
        }
    }

    public <T> List<T> query(String sql, RowReader<T> reader, Object... parameters) {
        return call(connection -> query(connection, sql, reader, parameters));
    }

    public static <T> List<T> query(Connection connection, String sql, RowReader<T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                List<T> result = new ArrayList<>();
                while (rows.next()) {
                    result.add(reader.read(rows));
                }
                return result;
            }
        }
    }

    /** Cuts the connection without reading what the server still has to send. */
    public static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.debug("Could not abort a connection", e);
        }
    }

    @Override
    public void close() {
        List<Idle> unused;
        List<Connection> working;
        synchronized (this) {
            closed = true;
            unused = List.copyOf(idle);
            working = List.copyOf(busy);
            idle.clear();
        }
        working.forEach(Connections::abort);
        unused.forEach(entry -> logOut(entry.connection()));
    }

    private Connection borrow() throws SQLException {
        for (Idle entry = takeIdle(); entry != null; entry = takeIdle()) {
            if (System.nanoTime() - entry.sinceNanos() < CHECK_AFTER_NANOS
                    || entry.connection().isValid(CHECK_TIMEOUT_SECONDS)) {
                return markBusy(entry.connection());
            }
            abort(entry.connection());
        }
        return markBusy(opener.open());
    }

    private synchronized @Nullable Idle takeIdle() {
        if (closed) {
            throw cancelled(null);
        }
        return idle.pollFirst();
    }

    private synchronized Connection markBusy(Connection connection) {
        if (closed) {
            abort(connection);
            throw cancelled(null);
        }
        busy.add(connection);
        return connection;
    }

    private synchronized void giveBack(Connection connection, boolean reusable) {
        busy.remove(connection);
        if (closed || !reusable) {
            abort(connection);
            return;
        }
        long now = System.nanoTime();
        idle.addFirst(new Idle(connection, now));
        while (now - idle.getLast().sinceNanos() > DROP_AFTER_NANOS) {
            logOut(idle.removeLast().connection());
        }
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private static void logOut(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Could not close a connection", e);
        }
    }

    private static CdcException cancelled(@Nullable SQLException origin) {
        return new CdcException(ErrorCode.CANCELLED, "The connection to the source was closed.", "", origin);
    }
}
