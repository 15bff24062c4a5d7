package io.cdcstream.server.session;

import io.cdcstream.job.BoundQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The statement that a session is running, as other threads see and cancel it. */
final class RunningStatement {
    /** A cancel that comes just before the database starts the query is lost, so it is repeated. */
    private static final long REPEAT_MILLIS = 100;

    private final ScheduledExecutorService timer;
    private final Runnable cancelInDatabase;
    private final List<Future<?>> timers = new ArrayList<>();
    private @Nullable Thread thread;
    private @Nullable String sql;
    private @Nullable BoundQuery query;
    private volatile @Nullable SqlFailure cancellation;
    private long serial;
    private long sinceNanos = System.nanoTime();
    private boolean abandoned;

    /** {@code sql} is null between statements, and is not masked. */
    record Snapshot(@Nullable String sql, Duration duration) {}

    RunningStatement(ScheduledExecutorService timer, Runnable cancelInDatabase) {
        this.timer = timer;
        this.cancelInDatabase = cancelInDatabase;
    }

    synchronized void begin(String statement) {
        if (abandoned) {
            throw new SqlFailure(SqlError.INTERRUPTED, "The connection is closing.");
        }
        thread = Thread.currentThread();
        sql = statement;
        sinceNanos = System.nanoTime();
    }

    /** Takes over closing the query's relations, which is also what ends a wait for the source. */
    synchronized void attach(BoundQuery bound) {
        query = bound;
        throwIfCancelled();
    }

    /** Those of the statement's table functions, which reading adds to. */
    synchronized List<String> sourceWarnings() {
        return query == null ? List.of() : query.warnings();
    }

    synchronized void limitTo(Duration timeout) {
        limitTo(
                timeout,
                new SqlFailure(
                        SqlError.TIMEOUT,
                        "The query ran longer than %d ms. Raise query_timeout or max_execution_time, or set it to 0."
                                .formatted(timeout.toMillis())));
    }

    synchronized void limitTo(Duration timeout, SqlFailure reason) {
        timers.add(timer.schedule(whileCurrent(() -> cancel(reason)), timeout.toMillis(), TimeUnit.MILLISECONDS));
    }

    void end() {
        BoundQuery finished;
        synchronized (this) {
            timers.forEach(pending -> pending.cancel(false));
            timers.clear();
            finished = query;
            query = null;
            thread = null;
            sql = null;
            sinceNanos = System.nanoTime();
            serial++;
            if (cancellation != null) {
                cancellation = null;
                Thread.interrupted();
            }
        }
        if (finished != null) {
            finished.close();
        }
    }

    void cancel() {
        cancel(new SqlFailure(SqlError.INTERRUPTED, "Query execution was interrupted."));
    }

    /** Cancels this statement and refuses all later ones. */
    void abandon() {
        synchronized (this) {
            abandoned = true;
        }
        cancel();
    }

    /** The reason for cancelling stands in for whatever failure the cancelling caused. */
    void throwIfCancelled() {
        SqlFailure reason = cancellation;
        if (reason != null) {
            throw reason;
        }
    }

    synchronized Snapshot snapshot() {
        return new Snapshot(sql, Duration.ofNanos(System.nanoTime() - sinceNanos));
    }

    private synchronized void cancel(SqlFailure reason) {
        if (thread == null || cancellation != null) {
            return;
        }
        cancellation = reason;
        thread.interrupt();
        cancelInDatabase.run();
        timers.add(timer.scheduleWithFixedDelay(
                whileCurrent(cancelInDatabase), REPEAT_MILLIS, REPEAT_MILLIS, TimeUnit.MILLISECONDS));
        if (query != null) {
            query.close();
        }
    }

    private Runnable whileCurrent(Runnable action) {
        long statement = serial;
        return () -> {
            synchronized (this) {
                if (serial == statement) {
                    action.run();
                }
            }
        };
    }
}
