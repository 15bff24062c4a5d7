package io.cdcstream.source.mysql;

import io.cdcstream.change.Operation;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Another server may have run transactions that are still to be read before some that are read already: errant ones,
 * or through parallel replication. The target then gets them in another order than that server, which is only right if
 * they changed different rows.
 */
final class FailoverOrder implements BinlogWalker.Listener {
    private static final long MAX_KEY_BYTES = 16 << 20;
    private static final int BYTES_PER_KEY = 100;

    private record Row(TableId table, RowKey key) {}

    private final BinlogWalker walker;
    private final BinlogPoint position;
    private final GtidSet read;
    private final CapturedTables tables;
    private final Set<Row> unreadRows = new HashSet<>();
    private long keyBytes;
    /** Whether unread transactions changed rows that are not listed. */
    private boolean anyRow;

    private @Nullable Gtid firstUnread;

    private FailoverOrder(BinlogWalker walker, BinlogPoint position, GtidSet read, CapturedTables tables) {
        this.walker = walker;
        this.position = position;
        this.read = read;
        this.tables = tables;
    }

    /** Reads the server's log up to the last transaction that the position covers. */
    static void check(Binlogs binlogs, BinlogPoint position, GtidSet gtids, GtidSet purged, CapturedTables tables) {
        Gtid begun = position.begun();
        GtidSet read = begun == null ? gtids : gtids.plus(begun);
        if (!position.skipped().equals(BinlogPoint.Skipped.NOTHING)) {
            throw lost("The position %s counts events, which differ from server to server.".formatted(position));
        }
        String file = binlogs.enter(new BinlogPoint("", 0, gtids)).file();
        BinlogWalker walker = new BinlogWalker(new BinlogPoint(file, BinlogPoint.FIRST_OFFSET, null), purged);
        binlogs.scan(walker, new FailoverOrder(walker, position, read, tables), () -> {
            GtidSet passed = walker.boundary().gtids();
            return passed != null && passed.containsAll(read);
        });
    }

    @Override
    public void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {
        boolean unread = isUnread();
        // What was read before the first unread change does not matter, and may be from before an ALTER.
        RowDecoder decoder = unread || firstUnread != null ? tables.decoderFor(event) : null;
        if (decoder == null || event.type() == BinlogEvent.TABLE_MAP) {
            return;
        }
        touchTable();
        decoder.decodeEach(decoder.open(event), 0, (change, operation) -> touchRows(change, operation, unread));
    }

    @Override
    public void statement(LoggedStatement statement) {
        for (TableSchema table : tables.index().mentionedIn(statement)) {
            if (!tables.isJoining(table.id()) && StatementEffect.of(statement, table) != StatementEffect.NONE) {
                anyRow |= isUnread() || firstUnread != null;
                touchTable();
            }
        }
    }

    /** Its rows were logged when it was prepared, but the reader delivers them here. */
    @Override
    public void xaEnded(String xid, boolean committed) {
        if (committed && position.begun() != null) {
            touchTable();
        }
    }

    @Override
    public void boundary(BinlogPoint point) {
        tables.forgetNumbers();
    }

    private boolean isUnread() {
        Gtid gtid = walker.group().gtid();
        return gtid != null && !read.contains(gtid);
    }

    private void touchTable() {
        Gtid gtid = walker.group().gtid();
        if (firstUnread == null && isUnread()) {
            firstUnread = gtid;
        } else if (firstUnread != null && !isUnread() && (anyRow || (gtid != null && gtid.equals(position.begun())))) {
            throw reordered();
        }
    }

    private void touchRows(TableChanges change, Operation operation, boolean unread) {
        if (operation.hasOldImage()) {
            touch(change, change.oldRows(), unread);
        }
        if (operation.hasNewImage()) {
            touch(change, change.newRows(), unread);
        }
    }

    private void touch(TableChanges change, Rows image, boolean unread) {
        Row row = new Row(change.table(), RowKey.of(image, 0, change.schema().key()));
        if (!unread && unreadRows.contains(row)) {
            throw reordered();
        } else if (unread && !anyRow && unreadRows.add(row)) {
            keyBytes += BYTES_PER_KEY
                    + change.schema().key().stream()
                            .mapToLong(column -> image.vector(column).byteSize())
                            .sum();
            anyRow = keyBytes > MAX_KEY_BYTES;
        }
    }

    private CdcException reordered() {
        return lost(("The new server ran the transaction %s, which the job has not read, before %s, which it has. Both"
                        + " change the table, so the order may matter.")
                .formatted(firstUnread, walker.group().gtid()));
    }

    private static CdcException lost(String cause) {
        return new CdcException(ErrorCode.POSITION_LOST, cause, Stops.COPY_AGAIN);
    }
}
