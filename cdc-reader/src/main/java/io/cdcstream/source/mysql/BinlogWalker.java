package io.cdcstream.source.mysql;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Groups binlog events into transactions and keeps the position. It knows nothing about tables. */
final class BinlogWalker {
    private static final long OFFSET_WRAP = 1L << 32;
    private static final int MARIADB_STANDALONE = 1;
    private static final int PAYLOAD_COMPRESSION_FIELD = 2;
    private static final int PAYLOAD_ZSTD = 0;

    /** Told about the content of each group of events, and then about its end. */
    interface Listener {
        /** A table map or a rows event, of which the first {@code consumedRows} rows are to be left out. */
        void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException;

        /** Any statement other than those that begin and commit a transaction. */
        void statement(LoggedStatement statement) throws InterruptedException;

        /** The XA transaction of this group is prepared, or with {@code onePhase} committed. */
        void xaPrepare(boolean onePhase) throws InterruptedException;

        /** A group has ended, or the log has moved on between groups. */
        void boundary(BinlogPoint point) throws InterruptedException;
    }

    private enum State {
        BETWEEN,
        /** A GTID has announced a group, which is one statement unless BEGIN follows. */
        ANNOUNCED,
        IN_TRANSACTION
    }

    private final BinlogEvent.Buffer payloadBuffer = new BinlogEvent.Buffer();
    private BinlogPoint boundary;
    private String file;
    private long offset;
    private @Nullable GtidSet gtids;
    private BinlogPoint.Skipped skipped;
    private State state = State.BETWEEN;
    private Instant commitTime = Instant.EPOCH;
    private long eventsSinceBegin;

    BinlogWalker(BinlogPoint from) {
        boundary = from;
        file = from.file();
        offset = from.offset();
        gtids = from.gtids();
        skipped = from.skipped();
    }

    /** Where the group under way began. */
    BinlogPoint boundary() {
        return boundary;
    }

    Instant commitTime() {
        return commitTime;
    }

    void accept(BinlogEvent event, Listener listener) throws IOException, InterruptedException {
        if (event.type() == BinlogEvent.HEARTBEAT) {
            ByteReader body = event.body();
            if (state == State.BETWEEN && body.text(body.remaining()).equals(file)) {
                offset = Math.max(offset, event.nextOffset());
            }
        } else {
            if (event.nextOffset() != 0 && event.type() != BinlogEvent.ROTATE) {
                // Offsets in events have 32 bits, and one large transaction can carry a file past that.
                long next = offset / OFFSET_WRAP * OFFSET_WRAP + event.nextOffset();
                offset = next < offset - OFFSET_WRAP / 2 ? next + OFFSET_WRAP : Math.max(next, offset);
            }
            interpret(event, listener);
        }
        if (state == State.BETWEEN) {
            boundary = new BinlogPoint(file, offset, gtids, skipped);
            listener.boundary(boundary);
        }
    }

    private void interpret(BinlogEvent event, Listener listener) throws IOException, InterruptedException {
        eventsSinceBegin++;
        switch (event.type()) {
            case BinlogEvent.ROTATE -> rotate(event.body());
            case BinlogEvent.GTID, BinlogEvent.ANONYMOUS_GTID -> gtid(event);
            case BinlogEvent.TAGGED_GTID -> taggedGtid(event.body());
            case BinlogEvent.MARIADB_GTID -> {
                announce(event.time());
                if ((event.body().from(12).u8() & MARIADB_STANDALONE) == 0) {
                    begin();
                }
            }
            case BinlogEvent.QUERY, BinlogEvent.EXECUTE_LOAD_QUERY -> statement(event, listener);
            case BinlogEvent.TABLE_MAP,
                    BinlogEvent.WRITE_ROWS_V1,
                    BinlogEvent.UPDATE_ROWS_V1,
                    BinlogEvent.DELETE_ROWS_V1,
                    BinlogEvent.WRITE_ROWS,
                    BinlogEvent.UPDATE_ROWS,
                    BinlogEvent.DELETE_ROWS,
                    BinlogEvent.PARTIAL_UPDATE_ROWS -> {
                requireTransaction();
                listener.rowEvent(event, skipped.rowsOf(eventsSinceBegin));
            }
            case BinlogEvent.XID -> end();
            case BinlogEvent.XA_PREPARE -> {
                listener.xaPrepare(event.body().u8() != 0);
                end();
            }
            case BinlogEvent.TRANSACTION_PAYLOAD -> unpack(event, listener);
            case BinlogEvent.INCIDENT ->
                throw Stops.cannotFollow(
                        "The server recorded an incident after %s: changes are missing from its binlog."
                                .formatted(boundary));
            default -> {
                if (!event.inert()) {
                    throw Stops.cannotFollow(
                            "The binlog has an event of type %d after %s, which this release cannot read."
                                    .formatted(event.type(), boundary));
                }
            }
        }
    }

    private void rotate(ByteReader body) {
        if (state != State.BETWEEN) {
            // A crashed server cuts a half-written transaction off, so a reader that starts again does not meet it.
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "The binlog file %s ends inside a transaction.".formatted(file),
                    "If this persists, check the file with mysqlbinlog.");
        }
        offset = body.littleEndian(8);
        file = body.text(body.remaining());
    }

    private void gtid(BinlogEvent event) {
        ByteReader body = event.body();
        body.take(1);
        UUID server = new UUID(body.bigEndian(8), body.bigEndian(8));
        long number = body.littleEndian(8);
        // MySQL 8 adds the commit time, in 55 bits after the 17 bytes of the logical clock.
        announce(body.remaining() < 24 ? event.time() : ofMicros(body.from(17).littleEndian(7) & ~(1L << 55)));
        gtids = gtids == null || event.type() == BinlogEvent.ANONYMOUS_GTID
                ? null
                : gtids.plus(server.toString(), number);
    }

    private void taggedGtid(ByteReader body) throws IOException {
        GtidTaggedEventData data = new GtidTaggedEventDataDeserializer()
                .deserialize(new com.github.shyiko.mysql.binlog.io.ByteArrayInputStream(body.bytes(body.remaining())));
        MySqlGtid gtid = data.getMySqlGtid();
        announce(ofMicros(data.getImmediateCommitTimestamp()));
        gtids = gtids == null ? null : gtids.plus(gtid.getServerId() + ":" + gtid.getTag(), gtid.getTransactionId());
    }

    private void statement(BinlogEvent event, Listener listener) throws InterruptedException {
        LoggedStatement statement = LoggedStatement.of(event);
        if (state == State.BETWEEN) {
            announce(event.time());
        }
        if (statement.sql().equals("BEGIN")) {
            begin();
        } else if (statement.sql().equals("COMMIT")) {
            end();
        } else {
            if (statement.sql().startsWith("XA START")) {
                begin();
            }
            listener.statement(statement);
            if (state == State.ANNOUNCED || statement.sql().equals("ROLLBACK")) {
                leaveGroup();
            }
        }
    }

    private void unpack(BinlogEvent event, Listener listener) throws IOException, InterruptedException {
        event.requireWhole("a compressed transaction");
        ByteReader body = event.body();
        boolean compressed = true;
        for (long field = body.packed(); field != 0; field = body.packed()) {
            ByteReader value = body.slice(body.packed());
            if (field == PAYLOAD_COMPRESSION_FIELD) {
                compressed = value.packed() == PAYLOAD_ZSTD;
            }
        }
        InputStream payload = new ByteArrayInputStream(body.array(), body.position(), body.remaining());
        try (InputStream events = compressed ? new BufferedInputStream(new ZstdInputStream(payload)) : payload) {
            for (BinlogEvent inner = BinlogEvent.readFrom(events, payloadBuffer);
                    inner != null;
                    inner = BinlogEvent.readFrom(events, payloadBuffer)) {
                if (inner.type() == BinlogEvent.TRANSACTION_PAYLOAD) {
                    throw ByteReader.damaged();
                }
                interpret(inner, listener);
            }
        }
    }

    private void announce(Instant time) {
        if (state != State.BETWEEN) {
            throw Stops.cannotFollow("The transaction after %s has no end in the binlog.".formatted(boundary));
        }
        state = State.ANNOUNCED;
        commitTime = time;
    }

    private void begin() {
        state = State.IN_TRANSACTION;
        eventsSinceBegin = 0;
    }

    private void end() {
        requireTransaction();
        leaveGroup();
    }

    private void leaveGroup() {
        state = State.BETWEEN;
        skipped = BinlogPoint.Skipped.NOTHING;
    }

    private void requireTransaction() {
        if (state != State.IN_TRANSACTION) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "Incorrect offset: %s lies inside a transaction.".formatted(boundary),
                    "Give the position at which a transaction begins, as SHOW BINLOG EVENTS lists it.");
        }
    }

    private static Instant ofMicros(long micros) {
        return Instant.ofEpochSecond(0, micros * 1000);
    }
}
