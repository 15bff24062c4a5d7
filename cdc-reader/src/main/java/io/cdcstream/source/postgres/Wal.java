package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;

/** Where the write-ahead log ends. */
final class Wal {
    private static final int PAGE_HEADER_BYTES = 24;
    private static final int SEGMENT_HEADER_BYTES = 40;

    /** Gives no row on a standby. */
    private static final String END = """
            SELECT (pg_current_wal_insert_lsn() - '0/0')::int8, (pg_current_wal_flush_lsn() - '0/0')::int8,
                current_setting('wal_block_size')::int8, pg_size_bytes(current_setting('wal_segment_size')),
                has_function_privilege(
                    (SELECT min(oid) FROM pg_proc WHERE proname = 'pg_logical_emit_message'
                        AND proargtypes[2] = 'text'::regtype), 'EXECUTE')
            WHERE NOT pg_is_in_recovery()""";

    /**
     * A commit waits for the flush only if its transaction logged something. The message is rolled back, so no reader
     * of the log sees it.
     */
    private static final String FLUSH_NOW = """
            BEGIN; SET LOCAL synchronous_commit = local; SAVEPOINT unseen;
            SELECT pg_logical_emit_message(true, 'cdc-stream', ''::text); ROLLBACK TO unseen; COMMIT""";

    /** Any commit makes the WAL writer flush within a few of its rounds. */
    private static final String FLUSH_SOON = "SELECT pg_current_xact_id()";

    private record End(long inserted, Lsn lastRecord, long flushed, boolean mayEmit) {}

    private Wal() {}

    /**
     * The end of the last record, which a log reader will reach. The server sends only what is flushed, and left alone
     * it may take many seconds to flush records that no commit follows.
     */
    static Lsn reachableEnd(Connection connection) throws SQLException {
        End end = read(connection);
        if (end.flushed() < end.lastRecord().value()) {
            Sql.execute(connection, end.mayEmit() ? FLUSH_NOW : FLUSH_SOON);
        }
        return end.lastRecord();
    }

    /** No position that this server has ever shown lies after this one. */
    static Lsn insertPosition(Connection connection) throws SQLException {
        return new Lsn(read(connection).inserted());
    }

    /** How far a log reader can get just now. */
    static Lsn flushed(Connection connection) throws SQLException {
        return new Lsn(read(connection).flushed());
    }

    /** After a record that fills its page, the insert position already lies behind the next page's header. */
    static Lsn lastRecordEnd(long insertPosition, long pageBytes, long segmentBytes) {
        if (insertPosition % segmentBytes == SEGMENT_HEADER_BYTES) {
            return new Lsn(insertPosition - SEGMENT_HEADER_BYTES);
        }
        return new Lsn(
                insertPosition % pageBytes == PAGE_HEADER_BYTES ? insertPosition - PAGE_HEADER_BYTES : insertPosition);
    }

    private static End read(Connection connection) throws SQLException {
        return Connections.query(
                        connection,
                        END,
                        row -> new End(
                                row.getLong(1),
                                lastRecordEnd(row.getLong(1), row.getLong(3), row.getLong(4)),
                                row.getLong(2),
                                row.getBoolean(5)))
                .stream()
                .findFirst()
                .orElseThrow(() -> new CdcException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "The server is a standby.",
                        "The job goes on once it is promoted, or the address leads to the primary again."));
    }
}
