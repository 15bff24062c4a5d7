package io.cdcstream.reader;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads a set of tables from a checkpoint on: their snapshots, if unfinished, and the log over one connection.
 *
 * <p>The reader's own threads fill the next batch while the caller applies the last. One thread polls and confirms;
 * any may close. A reader does not recover from a failure: open another from the last committed checkpoint.
 */
public final class ChangeReader implements AutoCloseable {
    private static final int MAX_WORKERS = 64;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

    private final List<TableCopy> copies = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final @Nullable LogReader log;
    private final Merger merger;
    private final TouchedSet touched;

    private ChangeReader(Source source, Checkpoint from, ReaderOptions options) {
        LogCursor cursor = new LogCursor(from, source::locate);
        this.touched = new TouchedSet(options.workFolder(), options.batchBytes() / 2);
        openCopies(source, from, options);

        LogReader log = from.position() == null
                ? null
                : source.logReader(
                        from,
                        new LogReader.Options(options.workFolder(), options.exactImages(), options.usedColumns()));
        int workers = copies.isEmpty() ? 0 : Math.min(options.parallelism(), MAX_WORKERS);
        this.log = log;
        this.merger = new Merger(cursor, copies, options, log);

        if (log != null) {
            addThread("cdc-log", () -> log.run(merger));
        }
        SplitWorker worker = new SplitWorker(
                source, merger, log != null, options.batchBytes() / Math.max(1, 2 * workers), options.throttle());
        for (int i = 0; i < workers; i++) {
            addThread("cdc-snapshot-" + i, worker::run);
        }
    }

    public static ChangeReader open(Source source, Checkpoint from, ReaderOptions options) {
        ChangeReader reader = new ChangeReader(source, from, options);
        reader.threads.forEach(Thread::start);
        return reader;
    }

    /**
     * The next batch, as soon as anything has moved, or null if nothing does in time. After a failure it gives what was
     * complete before it, and then throws.
     */
    public @Nullable Batch poll(Duration timeout) throws InterruptedException {
        Batch batch = merger.take(timeout);
        if (batch != null) {
            // The checkpoint counts on these keys, so they must be on disk before it is.
            touched.sync();
        }
        return batch;
    }

    /** Lets the next batch grow for this long. Says whether it can grow no more, which may end the wait early. */
    public boolean awaitFull(Duration timeout) throws InterruptedException {
        return merger.awaitFull(timeout);
    }

    /** Says that the checkpoint is committed, which lets the source drop the log before it. */
    public void confirm(Checkpoint committed) {
        if (log != null) {
            log.confirm(committed);
        }
        if (!copies.isEmpty() && !committed.copying()) {
            touched.delete();
        }
    }

    /** Whether the next poll takes account of unlogged changes before the point; see {@link LogReader#hasChecked}. */
    public boolean hasChecked(LogPoint point) {
        return merger.hasChecked(point);
    }

    /** After a poll has thrown; see {@link LogReader#endOfFailure}. */
    public Optional<LogPoint> endOfFailure() {
        return log == null ? Optional.empty() : log.endOfFailure();
    }

    /** The tables whose snapshot was unfinished when the reader was opened. */
    public List<CopyStatus> copyStatus() {
        return copies.stream().map(TableCopy::status).toList();
    }

    /** Leaves the source open. A query under way ends when the source is closed. */
    @Override
    public void close() {
        merger.fail(new CdcException(ErrorCode.CANCELLED, "The reader was closed.", ""));
        if (log != null) {
            log.close();
        }
        threads.forEach(Thread::interrupt);
        long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        copies.forEach(TableCopy::close);
        touched.close();
    }

    private void openCopies(Source source, Checkpoint from, ReaderOptions options) {
        int splitRows = options.throttle().portion(options.splitRows(), Math.min(options.parallelism(), MAX_WORKERS));
        Map<TableId, Long> counts = new HashMap<>();
        for (Checkpoint.Table table : from.tables()) {
            if (table.copy() != null) {
                counts.put(table.id(), table.copy().touchedKeys());
            }
        }
        Map<TableId, TouchedSet.Keys> keys = touched.restore(counts);
        for (Checkpoint.Table table : from.tables()) {
            Checkpoint.Copy copy = table.copy();
            if (copy != null) {
                SplitPlanner planner =
                        new SplitPlanner(source, splitRows, copy.finished().isEmpty());
                copies.add(new TableCopy(table.id(), copy, requireNonNull(keys.get(table.id())), planner));
            }
        }
    }

    private interface Task {
        void run() throws InterruptedException;
    }

    private void addThread(String name, Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException e) {
                        merger.fail(CdcException.interrupted(e));
                    } catch (RuntimeException | Error e) {
                        merger.fail(CdcException.from(e));
                    } finally {
                        merger.threadEnded();
                    }
                },
                name);
        thread.setDaemon(true);
        threads.add(thread);
    }
}
