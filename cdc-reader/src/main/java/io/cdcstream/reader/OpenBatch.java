package io.cdcstream.reader;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.change.Transaction;
import io.cdcstream.data.Capacity;
import io.cdcstream.data.Rows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batch that is being filled. */
final class OpenBatch {
    private static final int BYTES_PER_TRANSACTION = 64;

    private final Map<TableId, Copied> copied = new LinkedHashMap<>();
    private final Map<TableId, Logged> logged = new LinkedHashMap<>();
    /** Those that the transaction under way has added to. */
    private final List<Logged> uncommitted = new ArrayList<>();

    /** What each table took in the batch before. */
    private final Map<TableId, Room> rooms = new HashMap<>();

    /** Spares most changes a look-up. */
    private @Nullable Logged latest;

    private @Nullable Entry first;
    private boolean firstCommitted;
    private @Nullable Instant lastCommitTime;
    private long bytes;
    private long transactionBytes;
    private int sequence;
    private int transactions;
    private boolean moved;

    private record Copied(TableSchema schema, Rows rows) {}

    private record Room(Capacity copied, Capacity oldRows, Capacity newRows) {
        static final Room NONE = new Room(Capacity.NONE, Capacity.NONE, Capacity.NONE);
    }

    private static final class Logged {
        final TableChanges changes;
        int committedSize;
        long bytes;

        Logged(TableSchema schema, Room room) {
            changes = new TableChanges(schema);
            room.oldRows().reserveIn(changes.oldRows());
            room.newRows().reserveIn(changes.newRows());
        }
    }

    /** The empty batch that follows this one. */
    OpenBatch next() {
        OpenBatch next = new OpenBatch();
        copied.forEach(
                (id, table) -> next.rooms.put(id, new Room(Capacity.like(table.rows()), Capacity.NONE, Capacity.NONE)));
        logged.forEach((id, table) -> next.rooms.put(
                id,
                new Room(
                        next.room(id).copied(),
                        Capacity.like(table.changes.oldRows()),
                        Capacity.like(table.changes.newRows()))));
        return next;
    }

    private Room room(TableId table) {
        return rooms.getOrDefault(table, Room.NONE);
    }

    /** Starts the batch with a truncation, a schema change or the loss of a table. */
    void startWith(Entry entry) {
        first = entry;
        firstCommitted = false;
    }

    @SuppressWarnings("ReferenceEquality")
    TableChanges changes(TableSchema schema) {
        if (latest != null && latest.changes.schema() == schema) {
            return latest.changes;
        }
        Logged table = logged.get(schema.id());
        if (table == null
                || (table.changes.size() == 0 && table.changes.schema().version() != schema.version())) {
            table = new Logged(schema, room(schema.id()));
            logged.put(schema.id(), table);
        }
        latest = table;
        return table.changes;
    }

    void add(TableChanges changes, Operation operation, Transaction transaction, long number) {
        Logged table =
                latest != null && latest.changes == changes ? latest : requireNonNull(logged.get(changes.table()));
        if (changes.size() == table.committedSize) {
            uncommitted.add(table);
        }
        changes.add(operation, transaction, number, sequence++);
        long growth = changes.byteSize() - table.bytes;
        table.bytes += growth;
        bytes += growth;
        transactionBytes += growth;
    }

    /** Adds the rows of a split that {@code wanted} accepts, and says how many those were. */
    int addCopied(TableSchema schema, Rows split, IntPredicate wanted) {
        // Splits that gave no rows do not end the batch at a schema change, so their columns may be outdated.
        Rows rows = copied.compute(
                        schema.id(),
                        (id, table) -> table == null || table.rows().size() == 0
                                ? new Copied(schema, room(id).copied().reserveIn(schema.newRows()))
                                : table)
                .rows();
        int sizeBefore = rows.size();
        bytes -= rows.byteSize();
        int from = 0;
        for (int row = 0, size = split.size(); row <= size; row++) {
            if (row == size || !wanted.test(row)) {
                rows.appendFrom(split, from, row);
                from = row + 1;
            }
        }
        bytes += rows.byteSize();
        moved = true;
        return rows.size() - sizeBefore;
    }

    /** {@code changed} if the transaction changed a captured table, be it in an earlier batch. */
    void commit(Instant commitTime, LogPoint end, boolean changed) {
        // Each change keeps its transaction alive, which can outweigh a narrow row many times.
        bytes += uncommitted.isEmpty() ? 0 : BYTES_PER_TRANSACTION + end.byteSize();
        transactions += changed || (first != null && !firstCommitted) ? 1 : 0;
        uncommitted.forEach(table -> table.committedSize = table.changes.size());
        uncommitted.clear();
        firstCommitted = true;
        transactionBytes = 0;
        lastCommitTime = commitTime;
        moved = true;
    }

    /** Takes out all that the transaction under way has added. */
    void rollBack() {
        logged.values().forEach(table -> table.changes.truncate(table.committedSize));
        if (!firstCommitted) {
            first = null;
        }
    }

    void markMoved() {
        moved = true;
    }

    /** Whether the checkpoint after this batch differs from the one before. */
    boolean moved() {
        return moved;
    }

    boolean changesOrLosesTable() {
        return first instanceof Entry.SchemaChange || first instanceof Entry.TableLost;
    }

    boolean hasEntries() {
        return first != null || bytes > 0;
    }

    boolean hasSplits() {
        return !copied.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** The committed ones that concern a captured table. Rows of the snapshot count as one more. */
    int transactions() {
        return transactions + (hasSplits() ? 1 : 0);
    }

    long transactionBytes() {
        return transactionBytes;
    }

    /**
     * Snapshot rows go before the logged changes, however they arrived. That is safe because a split leaves out the
     * keys that the log touched before it, and it spares the target an entry for each split.
     */
    Batch seal(Checkpoint checkpoint) {
        List<Entry> entries = new ArrayList<>();
        if (first != null) {
            entries.add(first);
        }
        Stream.concat(
                        copied.values().stream().map(table -> TableChanges.copied(table.schema(), table.rows())),
                        logged.values().stream().map(table -> table.changes))
                .filter(changes -> changes.size() > 0)
                .forEach(entries::add);
        return new Batch(entries, checkpoint, lastCommitTime);
    }
}
