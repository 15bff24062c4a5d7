package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** Drops a slot or a publication of ours, if it is there. */
final class Drops {
    private static final String OBJECT_IN_USE = "55006";
    private static final Duration SLOT_RELEASE_LIMIT = Duration.ofSeconds(15);

    private Drops() {}

    /** Looks first, because a job that only copied may be on a standby, which refuses any DROP. */
    static void publication(Connections connections, String name) {
        if (!connections
                .query("SELECT FROM pg_publication WHERE pubname::text = ?", row -> name, name)
                .isEmpty()) {
            connections.call(connection -> Sql.execute(connection, "DROP PUBLICATION IF EXISTS " + Sql.name(name)));
        }
    }

    static void slot(Connections connections, String name) {
        try {
            if (!Polling.until(SLOT_RELEASE_LIMIT, () -> connections.call(connection -> tryDrop(connection, name)))) {
                throw new CdcException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "Replication slot %s is still in use.".formatted(name),
                        "Stop what reads it, then run SELECT pg_drop_replication_slot('%s').".formatted(name));
            }
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    /** What still holds a slot of ours is a connection of ours whose end the server has not noticed. */
    private static boolean tryDrop(Connection connection, String name) throws SQLException {
        String ours =
                "FROM pg_replication_slots s WHERE database = current_database() AND slot_name = " + Sql.literal(name);
        try {
            Sql.execute(connection, "SELECT pg_drop_replication_slot(slot_name) " + ours);
            return true;
        } catch (SQLException e) {
            if (!Connector.hasState(e, OBJECT_IN_USE, Connector.UNDEFINED_OBJECT)) {
                throw e;
            }
            Sql.execute(
                    connection,
                    "SELECT pg_terminate_backend(active_pid) " + ours
                            + " AND active_pid IN (SELECT pid FROM pg_stat_activity WHERE usename = session_user)");
            return false;
        }
    }
}
