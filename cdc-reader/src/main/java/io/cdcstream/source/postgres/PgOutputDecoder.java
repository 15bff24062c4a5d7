package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Entry.TableLost.How;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogSink;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the messages of pgoutput's first protocol version, which has only committed transactions, into sink calls. */
final class PgOutputDecoder {
    private final LogSink sink;
    private final CapturedTables tables;
    private final Set<Long> announced = new HashSet<>();
    /** Those that the transaction under way has lost. They leave with its commit. */
    private final Set<CapturedTable> lost = new HashSet<>();
    /** Those that it shows under another name. They are lost only after it, since a replay may find them renamed back. */
    private final Map<CapturedTable, Entry.TableLost> renamed = new LinkedHashMap<>();

    private final Rejoin rejoin;
    private final Inspector inspector;
    private final CommitVisibility visibility;
    private final boolean exactImages;
    private final Tuple oldRow = new Tuple();
    private final Tuple newRow = new Tuple();

    private Lsn position;
    private boolean startReported;
    private boolean pastResumption;
    private Phase phase = Phase.BETWEEN;
    private int transactionId;
    private Rejoin.Landmark transaction;
    private Rejoin.Landmark landmark;

    /** A partition is announced after its table, just before the change in it. */
    private @Nullable Relation justAnnounced;

    /** The sink hears only of transactions that concern it, and not of one from before its position. */
    private enum Phase {
        BETWEEN,
        BEGUN,
        DELIVERING,
        PASSING
    }

    PgOutputDecoder(
            LogSink sink,
            Position start,
            Rejoin rejoin,
            CapturedTables tables,
            Inspector inspector,
            CommitVisibility visibility,
            boolean exactImages) {
        this.sink = sink;
        this.position = Lsn.of(start);
        this.pastResumption = start.consumed() == 0;
        this.rejoin = rejoin;
        this.landmark = rejoin.landmark();
        this.transaction = landmark;
        this.inspector = inspector;
        this.visibility = visibility;
        this.exactImages = exactImages;
        this.tables = tables;
    }

    Rejoin.Landmark landmark() {
        return landmark;
    }

    Lsn position() {
        return position;
    }

    boolean inTransaction() {
        return phase != Phase.BETWEEN;
    }

    /** The first point from which a reader would not get the transaction under way. */
    Optional<LogPoint> afterOpenTransaction() {
        return inTransaction() && rejoin.isProven()
                ? Optional.of(new Lsn(transaction.commit().value() + 1))
                : Optional.empty();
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

    /** Like {@link #reportUnloggedChange}, for the end of a table. */
    void reportLoss(CapturedTable table, Entry.TableLost loss) throws InterruptedException {
        sink.begin(Instant.now());
        sink.lose(loss);
        sink.commit(position);
        forget(table);
    }

    /** The server has sent all that was committed before the point. That says nothing inside a transaction. */
    void keepalive(Lsn point) throws InterruptedException {
        if (inTransaction()) {
            return;
        }
        rejoin.passed(point);
        if (!position.reaches(point)) {
            position = point;
            sink.advance(point);
        } else if (!startReported && rejoin.isProven()) {
            // A table may join just where we start, and on a quiet server nothing else would begin its copy.
            startReported = true;
            sink.advance(position);
        }
    }

    void decode(ByteBuffer message) throws InterruptedException {
        byte type = message.get();
        Damage.unless(inTransaction() != (type == 'B'), "it is out of order");
        switch (type) {
            case 'B' -> begin(message);
            case 'C' -> commit(message);
            case 'R' -> announce(Relation.read(message));
            case 'I' -> change(Operation.INSERT, message);
            case 'U' -> change(Operation.UPDATE, message);
            case 'D' -> change(Operation.DELETE, message);
            case 'T' -> truncate(message);
            // A type's name and a transaction's origin change no row.
            case 'Y' -> Relation.names(message.position(message.position() + Integer.BYTES), 2);
            case 'O' -> Relation.names(message.position(message.position() + Long.BYTES), 1);
            default -> throw new IllegalArgumentException("its type '" + (char) type + "' is unknown");
        }
        Damage.unless(!message.hasRemaining(), "it is longer than its content");
    }

    private void begin(ByteBuffer message) {
        transaction = new Rejoin.Landmark(new Lsn(message.getLong()), message.getLong());
        transactionId = message.getInt();
        rejoin.met(transaction);
        phase = Phase.BEGUN;
    }

    private void commit(ByteBuffer message) throws InterruptedException {
        byte flags = message.get();
        Lsn commit = new Lsn(message.getLong());
        Lsn end = new Lsn(message.getLong());
        Damage.unless(
                flags == 0
                        && transaction.equals(new Rejoin.Landmark(commit, message.getLong()))
                        && !commit.reaches(end),
                "it commits another transaction than was begun");
        boolean delivered = phase == Phase.DELIVERING;
        phase = Phase.BETWEEN;
        justAnnounced = null;
        if (delivered) {
            pastResumption = true;
            position = end;
            landmark = transaction;
            sink.commit(end);
            lost.forEach(this::forget);
            renamed.keySet().removeAll(lost);
            lost.clear();
            for (Map.Entry<CapturedTable, Entry.TableLost> loss : renamed.entrySet()) {
                reportLoss(loss.getKey(), loss.getValue());
            }
            renamed.clear();
        }
        keepalive(end);
    }

    private void announce(Relation relation) {
        announced.add(relation.oid());
        justAnnounced = relation;
        tables.withOid(relation.oid()).forEach(table -> table.announce(relation));
    }

    private long relationOid(ByteBuffer message) {
        long oid = Integer.toUnsignedLong(message.getInt());
        Damage.unless(announced.contains(oid), "it is about a table that was not announced");
        return oid;
    }

    /** Whether the sink is to hear of a change to the table. Not if that has yet to join, or is lost. */
    private boolean isDelivered(CapturedTable table) throws InterruptedException {
        if (!table.hasJoined(transaction.commit())) {
            return false;
        }
        Relation relation = table.announced();
        if (relation != null && !relation.id().equals(table.id()) && isNews(table)) {
            visibility.await(transactionId);
            Entry.TableLost loss = inspector.lossOfName(table).orElse(null);
            if (loss != null && mayLoseAhead()) {
                reportLoss(table, loss);
                return false;
            } else if (loss != null) {
                renamed.put(table, loss);
            }
        }
        if (!lost.isEmpty() && lost.contains(table)) {
            sink.passOver();
            return false;
        }
        return delivers();
    }

    private boolean isNews(CapturedTable table) {
        return transaction.commit().reaches(position) && table.hasJoined(transaction.commit()) && !lost.contains(table);
    }

    /** Before the transaction if the sink has yet to hear of that, so that the job is past the loss when it restarts. */
    private void lose(CapturedTable table, Entry.TableLost loss) throws InterruptedException {
        if (mayLoseAhead()) {
            reportLoss(table, loss);
        } else if (delivers()) {
            sink.lose(loss);
            lost.add(table);
        }
    }

    private boolean mayLoseAhead() {
        return phase == Phase.BEGUN && pastResumption;
    }

    private void forget(CapturedTable table) {
        tables.remove(table);
        inspector.forget(table);
    }

    /** A change under a name that is not captured may still be in a captured table, or in one that has taken its name. */
    private void requireForeign(Relation changed) throws InterruptedException {
        CapturedTable holder = tables.withOid(changed.oid()).stream()
                .filter(this::isNews)
                .findFirst()
                .or(() -> inspector.filledFrom(changed.oid()))
                .orElse(null);
        CapturedTable namesake = tables.named(changed.id()).orElse(null);
        if (holder != null && isNews(holder)) {
            lose(
                    holder,
                    Losses.of(
                            holder.id(),
                            Catalog.oid(holder.schema()) == changed.oid() ? How.RENAMED : How.CHANGED,
                            ("The log holds changes to %s under another name than the job reads: it was attached to a partitioned"
                                            + " table or detached from one, or publish_via_partition_root was changed.")
                                    .formatted(changed.id()),
                            Advice.COPY_AGAIN));
        } else if (namesake != null && isNews(namesake)) {
            visibility.await(transactionId);
            lose(
                    namesake,
                    inspector
                            .lossOfName(namesake)
                            .orElseGet(() -> Losses.changed(
                                    namesake.id(),
                                    "The log holds changes to another table named %s: it was dropped or renamed, and created again."
                                            .formatted(changed.id()))));
        }
    }

    private void change(Operation operation, ByteBuffer message) throws InterruptedException {
        long oid = relationOid(message);
        Relation changed = justAnnounced;
        justAnnounced = null;
        List<CapturedTable> captured = tables.withOid(oid);
        if (changed != null && captured.isEmpty()) {
            requireForeign(changed);
        }
        int images = message.position();
        for (CapturedTable table : captured) {
            if (!isDelivered(table)) {
                message.position(message.limit());
                continue;
            }
            try {
                catchUp(table, changed == null || changed.oid() == oid ? null : changed);
                deliver(table, operation, message.position(images));
            } catch (Unreadable e) {
                visibility.await(transactionId);
                lose(table, inspector.lossOfName(table).orElseGet(() -> e.losing(table.id())));
                sink.passOver();
                message.position(message.limit());
            }
        }
        if (captured.isEmpty()) {
            message.position(message.limit());
        }
    }

    private void catchUp(CapturedTable table, @Nullable Relation partition) throws InterruptedException {
        if (partition != null) {
            inspector.filling(table, partition.oid(), visibility, transactionId);
        }
        Relation relation = table.announced();
        if (relation == null) {
            return;
        }
        TableSchema shape = table.schema();
        if (!ColumnFollower.hasColumns(shape, relation.fields())) {
            visibility.await(transactionId);
            shape = inspector.withColumns(table, relation, transaction.commit());
        }
        if (table.catchUp(shape, partition)) {
            sink.schemaChange(table.schema(), "");
        }
    }

    private void deliver(CapturedTable table, Operation operation, ByteBuffer message) throws InterruptedException {
        int columns = table.schema().columns().size();
        byte image = message.get();
        boolean oldLogged = operation.hasOldImage() && (image == 'K' || image == 'O');
        if (oldLogged) {
            oldRow.read(message, columns);
        }
        Damage.unless(
                operation.hasNewImage() ? (oldLogged ? message.get() : image) == 'N' : oldLogged,
                "it lacks an image of its row");
        if (operation.hasNewImage()) {
            newRow.read(message, columns);
            if (oldLogged && !newRow.isWhole()) {
                newRow.fillFrom(oldRow);
            }
            if (table.admitNulls(newRow)) {
                sink.schemaChange(table.schema(), "");
            }
        }

        TableChanges changes = sink.changes(table.schema());
        try {
            if (operation.hasOldImage()) {
                table.appendOld(oldLogged ? oldRow : newRow, oldLogged, changes.oldRows());
            }
            if (operation.hasNewImage()) {
                appendNew(table, changes);
            }
        } catch (Unreadable e) {
            changes.truncate(changes.size());
            throw e;
        }
        sink.change(changes, operation);
    }

    private void appendNew(CapturedTable table, TableChanges changes) throws InterruptedException {
        if (newRow.isWhole() || table.leftOutColumns(newRow).findAny().isEmpty()) {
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
            for (CapturedTable table : tables.withOid(relationOid(message))) {
                if (isDelivered(table)) {
                    visibility.await(transactionId);
                    inspector.truncated(table, transactionId);
                    sink.truncate(table.id());
                }
            }
        }
    }

    /** The transaction concerns a captured table. Says whether the sink is to hear of it. */
    private boolean delivers() throws InterruptedException {
        if (phase == Phase.BEGUN) {
            phase = rejoin.isNew(transaction) ? Phase.DELIVERING : Phase.PASSING;
            if (phase == Phase.DELIVERING) {
                sink.begin(Timestamps.instant(transaction.commitTime()));
                sink.landmark(transaction.text());
            }
        }
        return phase == Phase.DELIVERING;
    }
}
