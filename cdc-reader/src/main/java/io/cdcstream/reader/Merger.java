package io.cdcstream.reader;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the log and the splits into batches. The log always wins: a split supplies only the rows that the log has not
 * touched. With backfill it first waits until the log has passed the moment of its read.
 *
 * <p>While a transaction is under way, the log's thread owns the open batch, the cursor and the touched sets, and adds
 * changes without locking. At all other times they are guarded by this object's monitor.
 */
final class Merger implements LogSink {
    private static final long KEEP_ALIVE_NANOS = Duration.ofSeconds(1).toNanos();
    /** Without a pause, a consumer that keeps up with a backlog would be given a batch for each transaction. */
    private static final long NANOS_BETWEEN_SMALL_BATCHES = Duration.ofMillis(5).toNanos();

    private final LogCursor cursor;
    private final Map<TableId, TableCopy> copying = new LinkedHashMap<>();
    private final List<Split.Read> waiting = new ArrayList<>();
    private final @Nullable LogReader log;

    private final boolean backfill;
    private final boolean outlivesTables;
    private final long batchBytes;
    private final int batchTransactions;

    private OpenBatch open = new OpenBatch();
    private @Nullable Batch sealed;
    private boolean wanted;
    private long waitingBytes;
    private long nextKeepAlive = System.nanoTime();
    private long nextSmallBatch = System.nanoTime();
    private @Nullable Thread logThread;
    /** How many changes of the transaction under way went out in earlier batches. */
    private long delivered;

    private @Nullable CdcException failure;

    Merger(LogCursor cursor, List<TableCopy> copies, ReaderOptions options, @Nullable LogReader log) {
        this.cursor = cursor;
        this.log = log;
        this.outlivesTables = options.outlivesTables();
        // Only the log tells whether a split was read from a table that had taken the name.
        this.backfill = options.backfill() || outlivesTables;
        this.batchBytes = options.batchBytes();
        this.batchTransactions = options.batchTransactions();
        for (TableCopy copy : copies) {
            copying.put(copy.table(), copy);
            copy.startLogAt(cursor.boundary());
        }
    }

    // The log's side.

    @Override
    public synchronized void begin(Instant commitTime) throws InterruptedException {
        holdLogUntil(this::hasRoom);
        cursor.begin(commitTime);
        logThread = Thread.currentThread();
        delivered = 0;
    }

    /** Unlike {@link #advance}, it hands no empty batch over ahead of the transaction. */
    @Override
    public synchronized void begin(Instant commitTime, LogPoint start) throws InterruptedException {
        cursor.advance(start);
        begin(commitTime);
    }

    @Override
    public TableChanges changes(TableSchema table) {
        return open.changes(table);
    }

    @Override
    public void change(TableChanges changes, Operation operation) throws InterruptedException {
        if (cursor.replaying()) {
            cursor.count();
            changes.truncate(changes.size());
            return;
        }
        open.add(changes, operation, cursor.transaction(), cursor.count());
        TableCopy copy = copying.isEmpty() ? null : copying.get(changes.table());
        if (copy != null) {
            copy.touch(changes, changes.size() - 1);
        }
        if (open.transactionBytes() >= batchBytes / 2) {
            cutTransaction();
        }
    }

    @Override
    public synchronized void truncate(TableId table) throws InterruptedException {
        changeTable(new Entry.Truncate(table, cursor.transaction().positionAfter(cursor.seen() + 1)));
        cursor.count();
    }

    @Override
    public synchronized void schemaChange(TableSchema to, String statement) throws InterruptedException {
        changeTable(new Entry.SchemaChange(cursor.schema(to.id()), to, statement));
        cursor.changeSchema(to);
    }

    @Override
    public synchronized void lose(Entry.TableLost lost) throws InterruptedException {
        if (!outlivesTables) {
            throw lost.failure();
        }
        startBatch(lost);
        cursor.lose(lost.table());
    }

    @Override
    public boolean isJoining(TableId table) {
        return cursor.isJoining(table);
    }

    @Override
    public void passOver() {
        cursor.count();
    }

    @Override
    public void preparedTransactions(List<String> ids) {
        cursor.prepare(ids);
    }

    @Override
    public synchronized void landmark(String landmark) {
        cursor.mark(landmark);
    }

    @Override
    public synchronized void commit(LogPoint end) {
        Instant commitTime = cursor.transaction().commitTime();
        boolean changed = cursor.seen() > 0;
        List<TableId> lost = List.copyOf(cursor.lost());
        cursor.commit(end);
        open.commit(commitTime, end, changed);
        lost.forEach(this::endCopy);
        join();
        settle();
    }

    @Override
    public synchronized void advance(LogPoint point) {
        boolean moved = cursor.advance(point);
        if (join() || moved) {
            open.markMoved();
            settle();
        }
    }

    private boolean join() {
        List<TableId> joined = cursor.join();
        for (TableId table : joined) {
            TableCopy copy = copying.get(table);
            if (copy != null) {
                copy.startLogAt(cursor.boundary());
                notifyAll();
            }
        }
        return !joined.isEmpty();
    }

    private void endCopy(TableId table) {
        TableCopy copy = copying.remove(table);
        if (copy != null) {
            copy.nextEpoch();
            copy.close();
            notifyAll();
        }
    }

    private void changeTable(Entry entry) throws InterruptedException {
        if (!cursor.replaying()) {
            startBatch(entry);
        }
        TableCopy copy = copying.get(entry.table());
        if (copy != null) {
            copy.nextEpoch();
        }
    }

    private void startBatch(Entry entry) throws InterruptedException {
        if (open.hasEntries()) {
            cutTransaction();
        }
        open.startWith(entry);
    }

    private synchronized void cutTransaction() throws InterruptedException {
        holdLogUntil(() -> wanted && sealed == null);
        delivered = cursor.seen();
        seal();
    }

    private void holdLogUntil(BooleanSupplier free) throws InterruptedException {
        while (failure == null && !free.getAsBoolean()) {
            TimeUnit.NANOSECONDS.timedWait(this, KEEP_ALIVE_NANOS);
            if (log != null && System.nanoTime() - nextKeepAlive >= 0) {
                nextKeepAlive = System.nanoTime() + KEEP_ALIVE_NANOS;
                log.keepAlive();
            }
        }
        throwIfFailed();
    }

    // The snapshot's side.

    /** The first range that nobody is reading, or null once every table is copied. */
    synchronized @Nullable Split claim() throws InterruptedException {
        while (!copying.isEmpty()) {
            throwIfFailed();
            if (waitingBytes < batchBytes / 2) {
                for (TableCopy copy : copying.values()) {
                    KeyRange range = cursor.isJoining(copy.table())
                            ? null
                            : copy.ranges().claim();
                    if (range != null) {
                        return new Split(copy, range, cursor.schema(copy.table()), copy.epoch());
                    }
                }
            }
            wait();
        }
        return null;
    }

    /** Ends the split at the bound, and frees the rest of its range for others. */
    synchronized Split shorten(Split split, List<String> bound) {
        notifyAll();
        return new Split(
                split.copy(), split.copy().ranges().shorten(split.range(), bound), split.schema(), split.epoch());
    }

    synchronized void giveBack(Split split) {
        split.copy().ranges().giveBack(split.range());
        notifyAll();
    }

    synchronized void deliver(Split split, Rows rows, @Nullable LogPoint logEnd) {
        waiting.add(new Split.Read(split, rows, backfill ? logEnd : null));
        waitingBytes += rows.byteSize();
        settle();
    }

    /** Waits for the log to reach the point, and says whether it brought DDL on the split's table, or its end. */
    synchronized boolean outdatedAt(Split split, @Nullable LogPoint point) throws InterruptedException {
        while (split.epoch() == split.copy().epoch()
                && !(cursor.reaches(point) && (log == null || point == null || log.hasChecked(point)))) {
            throwIfFailed();
            TimeUnit.MILLISECONDS.timedWait(this, 100);
        }
        return split.epoch() != split.copy().epoch();
    }

    private void emit(Split.Read read) {
        Split split = read.split();
        TableCopy copy = split.copy();
        waitingBytes -= read.rows().byteSize();
        if (split.epoch() != copy.epoch()) {
            giveBack(split);
            return;
        }
        copy.finish(
                split.range(),
                open.addCopied(split.schema(), read.rows(), copy.untouched(split.schema(), read.rows())));
        if (copy.ranges().complete()) {
            copying.remove(copy.table());
        }
        notifyAll();
    }

    // The consumer's side.

    synchronized @Nullable Batch take(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        awaitFull(Duration.ofNanos(Math.min(timeout.toNanos(), nextSmallBatch - System.nanoTime())));
        wanted = true;
        try {
            settle();
            notifyAll();
            for (long left = deadline - System.nanoTime(); sealed == null; left = deadline - System.nanoTime()) {
                if (!cursor.inTransaction()) {
                    throwIfFailed();
                }
                if (left <= 0) {
                    return null;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            Batch batch = sealed;
            sealed = null;
            nextSmallBatch = System.nanoTime() + NANOS_BETWEEN_SMALL_BATCHES;
            return batch;
        } finally {
            wanted = false;
        }
    }

    /** Whether {@link #take} has, or gives at once, all that the log's checks found before the point. */
    boolean hasChecked(LogPoint point) {
        return log == null || (log.hasChecked(point) && !holdsFinding());
    }

    /** The open batch cannot be taken for as long as a later transaction lasts. */
    private synchronized boolean holdsFinding() {
        return open.changesOrLosesTable();
    }

    synchronized boolean awaitFull(Duration timeout) throws InterruptedException {
        if (!isFull()) {
            TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
        }
        return isFull();
    }

    /** Half counts, since that is where a large transaction is cut. So does the end of a copy. */
    private boolean isFull() {
        return failure != null
                || sealed != null
                || (copying.isEmpty() && open.hasSplits())
                || open.bytes() >= batchBytes / 2
                || open.transactions() >= batchTransactions;
    }

    /** Stops every thread. The first failure is the one reported. */
    synchronized void fail(CdcException cause) {
        if (failure == null) {
            failure = cause;
        }
        notifyAll();
    }

    /** If the log's thread ends inside a transaction, the last batch ends before that transaction. */
    synchronized void threadEnded() {
        if (Thread.currentThread().equals(logThread) && cursor.inTransaction()) {
            open.rollBack();
            cursor.abandon(delivered);
            settle();
            notifyAll();
        }
    }

    /** Does what can only happen between transactions: emits the splits that are due, and hands the batch over. */
    private void settle() {
        if (cursor.inTransaction()) {
            return;
        }
        handOver();
        for (Iterator<Split.Read> reads = waiting.iterator(); reads.hasNext() && failure == null && hasRoom(); ) {
            Split.Read read = reads.next();
            if (cursor.reaches(read.logEnd())) {
                reads.remove();
                emit(read);
            }
        }
        handOver();
    }

    private boolean hasRoom() {
        return open.bytes() < batchBytes && open.transactions() < batchTransactions;
    }

    private void handOver() {
        if (wanted && sealed == null && open.moved()) {
            seal();
        }
    }

    private void seal() {
        sealed = open.seal(cursor.checkpoint(table -> {
            TableCopy copy = copying.get(table);
            return copy == null ? null : copy.progress();
        }));
        open = open.next();
        notifyAll();
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }
}
