package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Adds tables to a publication of ours, and removes them. Neither writes the publication's own catalog row, so the watch
 * on its other tables sees nothing.
 */
final class OwnPublication {
    /** Long enough for the server to cancel an autovacuum. What queues behind the locks that we hold waits no longer. */
    private static final String LOCK_LIMIT = "2s";

    /** For a lock that the application's writes queue behind. */
    private static final String WRITE_LOCK_LIMIT = "100ms";

    /**
     * Releases before May 2025 may never decode a table again if a transaction was writing to it while it was published.
     */
    private static final String MISSES_OPEN_WRITERS = """
            SELECT 1 FROM (VALUES (140018), (150013), (160009), (170005)) mended (release)
            WHERE current_setting('server_version_num')::int BETWEEN release / 10000 * 10000 AND release - 1""";

    private static final String MEMBERS = """
            SELECT c.oid::int8, nspname, relname FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid
            JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace WHERE pubname::text = ?""";

    private record Member(long oid, TableId id) {}

    private final Connections pool;
    private final String name;
    private final OpenTransactions others;

    OwnPublication(Connections pool, String name, OpenTransactions others) {
        this.pool = pool;
        this.name = name;
        this.others = others;
    }

    /** Adds those that it lacks. */
    void add(List<TableSchema> tables, Duration patience) throws InterruptedException {
        Set<Long> present = members().stream().map(Member::oid).collect(toSet());
        boolean keepsWritersOut = !pool.query(MISSES_OPEN_WRITERS, row -> 1).isEmpty();
        List<TableSchema> missing = tables.stream()
                .filter(table -> !present.contains(Catalog.oid(table)))
                .toList();
        if (keepsWritersOut) {
            others.outwaitWritersOf(missing, patience);
        }
        // One table at a time, so that no lock is held while another is waited for.
        for (TableSchema table : missing) {
            String sql = "ALTER PUBLICATION %s ADD TABLE %s".formatted(Sql.name(name), Catalog.rowsOf(table))
                    + (keepsWritersOut
                            ? "; SET LOCAL lock_timeout = '%s'; LOCK TABLE %s IN SHARE MODE"
                                    .formatted(WRITE_LOCK_LIMIT, Catalog.rowsOf(table))
                            : "");
            if (!Polling.until(patience, () -> pool.call(connection -> tryAlter(connection, sql)))) {
                throw new CdcException(
                        ErrorCode.TABLE_BUSY,
                        "Adding %s to publication %s waited %d seconds for another client's lock."
                                .formatted(table.id(), name, patience.toSeconds()),
                        "Let its DDL, VACUUM or transaction finish.");
            }
        }
    }

    /** A table that is locked stays until the next time. It only costs the server the work of sending its changes. */
    void keepOnly(List<TableId> tables) {
        Set<TableId> kept = Set.copyOf(tables);
        for (Member member : members()) {
            if (!kept.contains(member.id())) {
                pool.call(connection -> tryAlter(connection, removal(name, Sql.name(member.id()))));
            }
        }
    }

    static String removal(String publication, String table) {
        return "ALTER PUBLICATION %s DROP TABLE ONLY %s".formatted(Sql.name(publication), table);
    }

    /** Runs the statements as one transaction, unless a lock stays in their way. What is gone by then needs no change. */
    static boolean tryAlter(Connection connection, String sql) throws SQLException {
        try {
            Sql.execute(connection, "BEGIN; SET LOCAL lock_timeout = '%s'; %s; COMMIT".formatted(LOCK_LIMIT, sql));
            return true;
        } catch (SQLException e) {
            boolean locked = Connector.hasState(e, Connector.LOCK_NOT_AVAILABLE, Connector.DEADLOCK);
            if (!locked
                    && !Connector.hasState(
                            e, Connector.UNDEFINED_TABLE, Connector.UNDEFINED_OBJECT, Connector.DUPLICATE_OBJECT)) {
                throw e;
            }
            Sql.execute(connection, "ROLLBACK");
            return !locked;
        }
    }

    private List<Member> members() {
        return pool.query(
                MEMBERS, row -> new Member(row.getLong(1), new TableId(row.getString(2), row.getString(3))), name);
    }
}
