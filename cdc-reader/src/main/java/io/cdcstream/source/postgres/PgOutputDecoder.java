package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogSink;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the messages of pgoutput's first protocol version, which has only committed transactions, into sink calls. */
final class PgOutputDecoder {
    private final LogSink sink;
    private final Map<Long, CapturedTable> tables = new LinkedHashMap<>();
    private final Inspector inspector;
    private final CommitVisibility visibility;
    private final boolean exactImages;
    private final Tuple oldRow = new Tuple();
    private final Tuple newRow = new Tuple();

    private Lsn position;
    private boolean pastResumption;
    private boolean inTransaction;
    private int transactionId;
    private long commitTime;

    /** The sink hears only of transactions that concern it. */
    private boolean sinkBegun;

    /** A partition is announced after its table, just before the change in it. */
    private @Nullable Relation justAnnounced;

    PgOutputDecoder(
            LogSink sink,
            Position start,
            List<CapturedTable> captured,
            Inspector inspector,
            CommitVisibility visibility,
            boolean exactImages) {
        this.sink = sink;
        this.position = Lsn.of(start);
        this.pastResumption = start.consumed() == 0;
        this.inspector = inspector;
        this.visibility = visibility;
        this.exactImages = exactImages;
        captured.forEach(table -> tables.put(Catalog.oid(table.schema()), table));
    }

    static CdcException notUnderstood(String what) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "The log holds " + what + ", which this release does not understand.",
                "Please report it with the PostgreSQL version.");
    }

    Lsn position() {
        return position;
    }

    boolean inTransaction() {
        return inTransaction;
    }

    /** False while the sink has yet to skip the part of a transaction that an earlier reader delivered. */
    boolean isPastResumption() {
        return pastResumption;
    }

    /** Between transactions: gives the sink a schema change that no row change has announced, as a transaction of its own. */
    void reportUnloggedChange(TableSchema to) throws InterruptedException {
        sink.begin(Instant.now());
        sink.schemaChange(to, "");
        sink.commit(position);
    }

    /** The server has sent all that was committed before the point. That says nothing inside a transaction. */
    void keepalive(Lsn point) throws InterruptedException {
        if (!inTransaction && !position.reaches(point)) {
            position = point;
            sink.advance(point);
        }
    }

    void decode(ByteBuffer message) throws InterruptedException {
        byte type = message.get();
        switch (type) {
            case 'B' -> {
                commitTime = message.getLong(message.position() + Long.BYTES);
                transactionId = message.getInt(message.position() + 2 * Long.BYTES);
                inTransaction = true;
            }
            // Flags and the commit's own LSN come before its end.
            case 'C' -> commit(new Lsn(message.getLong(message.position() + 1 + Long.BYTES)));
            case 'R' -> announce(Relation.read(message));
            case 'I' -> change(Operation.INSERT, message);
            case 'U' -> change(Operation.UPDATE, message);
            case 'D' -> change(Operation.DELETE, message);
            case 'T' -> truncate(message);
            case 'Y', 'O' -> {
                // A type's name and a transaction's origin change no row.
            }
            default -> throw notUnderstood("a message of type '" + (char) type + "'");
        }
    }

    private void commit(Lsn end) throws InterruptedException {
        inTransaction = false;
        if (sinkBegun) {
            sinkBegun = false;
            pastResumption = true;
            position = end;
            sink.commit(end);
        } else {
            keepalive(end);
        }
    }

    private void announce(Relation relation) {
        CapturedTable table = tables.get(relation.oid());
        justAnnounced = table == null ? relation : null;
        if (table != null) {
            table.announce(relation);
        } else if (tables.values().stream()
                .anyMatch(other -> other.schema().id().equals(relation.id()))) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The log holds changes to another table named %s: it was dropped or renamed, and created again."
                            .formatted(relation.id()),
                    Advice.COPY_AGAIN);
        }
    }

    private void change(Operation operation, ByteBuffer message) throws InterruptedException {
        CapturedTable table = tables.get(Integer.toUnsignedLong(message.getInt()));
        Relation partition = justAnnounced;
        justAnnounced = null;
        if (table == null) {
            return;
        }
        beginSink();
        if (table.catchUp(partition)) {
            sink.schemaChange(table.schema(), "");
        }
        int columns = table.schema().columns().size();
        boolean oldLogged = message.get() != 'N';
        if (oldLogged) {
            oldRow.read(message, columns);
        }
        if (operation.hasNewImage()) {
            newRow.read(oldLogged ? message.position(message.position() + 1) : message, columns);
            if (oldLogged && !newRow.isWhole()) {
                newRow.fillFrom(oldRow);
            }
        }
        TableChanges changes = sink.changes(table.schema());
        if (operation.hasOldImage()) {
            table.appendOld(oldLogged ? oldRow : newRow, oldLogged, changes.oldRows());
        }
        if (operation.hasNewImage()) {
            appendNew(table, changes);
        }
        sink.change(changes, operation);
    }

    private void appendNew(CapturedTable table, TableChanges changes) throws InterruptedException {
        if (newRow.isWhole()) {
            table.appendNew(newRow, changes.newRows());
            return;
        }
        TableSchema schema = table.schema();
        if (exactImages) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "An update of %s at key (%s) left the large value of %s out of the log, and reading it now might give a later one."
                            .formatted(
                                    schema.id(),
                                    schema.key().stream().map(newRow::text).collect(joining(", ")),
                                    table.leftOutColumns(newRow).collect(joining(", "))),
                    "Run ALTER TABLE %s REPLICA IDENTITY FULL, which helps from then on, and start again."
                            .formatted(Sql.name(schema.id())));
        }
        visibility.await(transactionId);
        table.appendCompleted(newRow, changes.newRows());
    }

    private void truncate(ByteBuffer message) throws InterruptedException {
        justAnnounced = null;
        int count = message.getInt();
        // CASCADE and RESTART IDENTITY do not matter: every table that was emptied is listed.
        message.get();
        for (int i = 0; i < count; i++) {
            long oid = Integer.toUnsignedLong(message.getInt());
            CapturedTable table = tables.get(oid);
            if (table == null) {
                continue;
            }
            visibility.await(transactionId);
            inspector.truncated(table);
            beginSink();
            sink.truncate(table.schema().id());
        }
    }

    private void beginSink() throws InterruptedException {
        if (!sinkBegun) {
            sink.begin(Timestamps.instant(commitTime));
            sinkBegun = true;
        }
    }
}
