package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Groups binlog events into transactions and keeps the position. It knows nothing about tables. */
final class BinlogWalker {
    private static final long OFFSET_WRAP = 1L << 32;

    /** Told about the content of each group of events, and then about its end. */
    interface Listener {
        Listener DEAF = new Listener() {};

        /** A table map or a rows event, of which the first {@code consumedRows} rows are to be left out. */
        default void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {}

        /** Any statement other than BEGIN, COMMIT and those of XA. */
        default void statement(LoggedStatement statement) throws InterruptedException {}

        /** This group holds the rows of an XA transaction, whose outcome is open. */
        default void xaStart() {}

        default void xaPrepared(String xid) throws InterruptedException {}

        /** In a later group, or straight after {@link #xaPrepared} for a commit in one phase. */
        default void xaEnded(String xid, boolean committed) throws InterruptedException {}

        /** A group has ended, or the log has moved on between groups. */
        default void boundary(BinlogPoint point) throws InterruptedException {}
    }

    private enum State {
        BETWEEN,
        /** A GTID has announced a group, which is one statement unless BEGIN follows. */
        ANNOUNCED,
        IN_TRANSACTION
    }

    private final BinlogEvent.Buffer payloadBuffer = new BinlogEvent.Buffer();
    private final @Nullable GtidSet purged;
    private BinlogPoint boundary;
    private String file;
    private long offset;
    private BinlogPoint.Origin origin;
    private @Nullable GtidSet gtids;
    private BinlogPoint.Skipped skipped;
    private State state = State.BETWEEN;
    private GroupStart group = new GroupStart(Instant.EPOCH, null, GroupStart.Kind.STATEMENT);
    /** Whether this group is kept from the listener, as one that the position already covers. */
    private boolean passing;

    private String xid = "";
    private long eventsSinceBegin;

    BinlogWalker(BinlogPoint from) {
        this(from, null);
    }

    /** @param purged the server's {@code gtid_purged}, with which a point without GTIDs gets them at the next file */
    BinlogWalker(BinlogPoint from, @Nullable GtidSet purged) {
        this.purged = purged;
        boundary = from;
        file = from.file();
        offset = from.offset();
        origin = from.origin();
        gtids = from.gtids();
        skipped = from.skipped();
        // A server that passes over transactions for a reader with GTIDs reports offsets inside them.
        passing = gtids != null;
    }

    /** Where the group under way began. */
    BinlogPoint boundary() {
        return boundary;
    }

    boolean inGroup() {
        return state != State.BETWEEN;
    }

    /** The group under way, or the last one. */
    GroupStart group() {
        return group;
    }

    void accept(BinlogEvent event, Listener listener) throws InterruptedException {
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
            boundary = new BinlogPoint(file, offset, gtids, skipped, origin, null);
            listener.boundary(boundary);
        }
    }

    private void interpret(BinlogEvent event, Listener listener) throws InterruptedException {
        eventsSinceBegin++;
        switch (event.type()) {
            case BinlogEvent.ROTATE -> rotate(event.body());
            case BinlogEvent.FORMAT_DESCRIPTION ->
                origin = new BinlogPoint.Origin(origin.server(), event.time().getEpochSecond());
            case BinlogEvent.PREVIOUS_GTIDS -> {
                if (gtids == null && purged != null) {
                    gtids = GtidSet.decode(event.body()).plus(purged);
                }
            }
            case BinlogEvent.GTID, BinlogEvent.ANONYMOUS_GTID, BinlogEvent.TAGGED_GTID, BinlogEvent.MARIADB_GTID ->
                announce(GroupStart.of(event), listener);
            case BinlogEvent.INCIDENT ->
                throw Stops.cannotFollow(
                        "The server recorded an incident after %s: changes are missing from its binlog."
                                .formatted(boundary));
            default -> {
                if (event.isContent()) {
                    if (!(passing && state == State.BETWEEN)) {
                        content(event, passing ? Listener.DEAF : listener);
                    }
                } else if (!event.inert()) {
                    throw Stops.cannotFollow(
                            "The binlog has an event of type %d after %s, which this release cannot read."
                                    .formatted(event.type(), boundary));
                }
            }
        }
    }

    private void content(BinlogEvent event, Listener listener) throws InterruptedException {
        switch (event.type()) {
            case BinlogEvent.QUERY, BinlogEvent.COMPRESSED_QUERY, BinlogEvent.EXECUTE_LOAD_QUERY ->
                statement(event, listener);
            case BinlogEvent.XID -> end();
            case BinlogEvent.XA_PREPARE -> {
                requireTransaction();
                listener.xaPrepared(xid);
                if (event.body().u8() != 0) {
                    listener.xaEnded(xid, true);
                }
                leaveGroup();
            }
            case BinlogEvent.TRANSACTION_PAYLOAD -> {
                if (!passing) {
                    Payload.unpack(event, payloadBuffer, inner -> interpret(inner, listener));
                } else {
                    leaveGroup();
                }
            }
            default -> {
                requireTransaction();
                listener.rowEvent(event, skipped.rowsOf(eventsSinceBegin));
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
        String next = body.text(body.remaining());
        if (offset < 0 || !BinlogPoint.isFileName(next)) {
            throw ByteReader.damaged();
        }
        if (!next.equals(file)) {
            file = next;
            origin = new BinlogPoint.Origin(origin.server(), 0);
        }
    }

    private void announce(GroupStart start, Listener listener) {
        if (state != State.BETWEEN) {
            throw Stops.cannotFollow("The transaction after %s has no end in the binlog.".formatted(boundary));
        }
        Gtid gtid = start.gtid();
        group = start;
        state = State.ANNOUNCED;
        passing = start.kind() == GroupStart.Kind.WITHOUT_EFFECT
                || (gtids != null && gtid != null && gtids.contains(gtid));
        gtids = gtids == null || gtid == null ? null : gtids.plus(gtid);
        if (start.kind() == GroupStart.Kind.XA_TRANSACTION) {
            listener.xaStart();
            begin();
        } else if (start.kind() == GroupStart.Kind.TRANSACTION) {
            begin();
        }
    }

    private void statement(BinlogEvent event, Listener listener) throws InterruptedException {
        LoggedStatement statement = LoggedStatement.of(event);
        String sql = statement.sql();
        if (state == State.BETWEEN) {
            announce(new GroupStart(event.time(), null, GroupStart.Kind.STATEMENT), listener);
        }
        if (sql.equals("BEGIN")) {
            begin();
        } else if (sql.equals("COMMIT")) {
            end();
        } else {
            if (sql.startsWith("XA ")) {
                xa(sql, listener);
            } else {
                listener.statement(statement);
            }
            if (state == State.ANNOUNCED || sql.equals("ROLLBACK")) {
                leaveGroup();
            }
        }
    }

    /** The server writes these statements itself, with the id in hexadecimal. */
    private void xa(String sql, Listener listener) throws InterruptedException {
        String[] parts = sql.split(" ", 3);
        xid = parts[parts.length - 1];
        switch (parts[1]) {
            case "START" -> {
                listener.xaStart();
                begin();
            }
            case "END" -> requireTransaction();
            case "COMMIT", "ROLLBACK" -> listener.xaEnded(xid, parts[1].equals("COMMIT"));
            default -> throw ByteReader.damaged();
        }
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
        skipped = passing ? skipped : BinlogPoint.Skipped.NOTHING;
        passing = false;
    }

    private void requireTransaction() {
        if (state != State.IN_TRANSACTION) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "Incorrect offset: %s lies inside a transaction.".formatted(boundary),
                    "Give the position at which a transaction begins, as SHOW BINLOG EVENTS lists it.");
        }
    }
}
