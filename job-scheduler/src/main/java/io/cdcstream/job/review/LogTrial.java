package io.cdcstream.job.review;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import io.cdcstream.source.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Finds out whether a source would serve its log from a checkpoint, by asking for it as a job does. Confirms nothing. */
final class LogTrial implements LogSink {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final CompletableFuture<Boolean> served = new CompletableFuture<>();

    private LogTrial() {}

    /** Throws the source's reason if it would not. {@code scratch} is a folder that nothing else uses. */
    static void run(Source source, Checkpoint from, Path scratch) {
        Checkpoint noTables =
                new Checkpoint(from.sourceIdentity(), from.position(), List.of(), List.of(), from.landmark());
        LogPoint start = source.locate(requireNonNull(from.position()));
        LogTrial trial = new LogTrial();
        LogReader log = source.logReader(noTables, new LogReader.Options(scratch, false, (table, column) -> true));
        // A quiet log may have nothing to send. If its reader makes checks, though, it does so only once it is served.
        boolean checks = !log.hasChecked(start);
        Thread thread = Threads.start("cdc-log-trial", () -> trial.read(log));
        try (log) {
            trial.await(() -> checks && log.hasChecked(start));
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } finally {
            thread.interrupt();
        }
    }

    private void read(LogReader log) {
        try {
            log.run(this);
            served.completeExceptionally(new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", ""));
        } catch (InterruptedException | RuntimeException e) {
            served.completeExceptionally(e);
        }
    }

    private void await(BooleanSupplier isServed) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!isServed.getAsBoolean()) {
            try {
                served.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
                return;
            } catch (ExecutionException e) {
                throw CdcException.from(requireNonNull(e.getCause()));
            } catch (TimeoutException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw new CdcException(
                            ErrorCode.SOURCE_UNAVAILABLE, "The source did not begin to send its log.", "Try again.", e);
                }
            }
        }
    }

    @Override
    public void advance(LogPoint point) {
        served.complete(true);
    }

    @Override
    public void begin(Instant commitTime) {
        served.complete(true);
    }

    @Override
    public TableChanges changes(TableSchema table) {
        return new TableChanges(table);
    }

    @Override
    public void change(TableChanges changes, Operation operation) {}

    @Override
    public void truncate(TableId table) {}

    @Override
    public void schemaChange(TableSchema to, String statement) {}

    @Override
    public void preparedTransactions(List<String> ids) {}

    @Override
    public void landmark(String landmark) {}

    @Override
    public void commit(LogPoint end) {}
}
