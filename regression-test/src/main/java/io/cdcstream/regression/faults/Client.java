package io.cdcstream.regression.faults;

import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection to the source, which is made anew when a fault has ended it. */
final class Client implements AutoCloseable {
    /** A lost connection, a server that is stopping or starting, a duplicate key, or a deadlock. */
    private static final Pattern EXPECTED = Pattern.compile("(08|23|40|57|70)...|HY000");

    private final TestDatabase source;
    private @Nullable Connection connection;

    interface Work {
        boolean commits(Statement statement) throws SQLException;
    }

    Client(TestDatabase source) {
        this.source = source;
    }

    /** Says whether it is known to have committed. */
    boolean transaction(Work work) {
        try {
            if (connection == null || connection.isClosed()) {
                connection = source.connect();
                connection.setAutoCommit(false);
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
            try (Statement statement = connection.createStatement()) {
                if (work.commits(statement)) {
                    connection.commit();
                    return true;
                }
            } finally {
                if (!connection.isClosed()) {
                    connection.rollback();
                }
            }
        } catch (SQLException e) {
            if (e.getSQLState() != null && !EXPECTED.matcher(e.getSQLState()).matches()) {
                throw new IllegalStateException("A write to the source failed with " + e.getSQLState(), e);
            }
        }
        return false;
    }

    @Override
    public void close() throws SQLException {
        if (connection != null) {
            // The source may have restarted since the last write.
            connection.abort(Runnable::run);
        }
    }
}
