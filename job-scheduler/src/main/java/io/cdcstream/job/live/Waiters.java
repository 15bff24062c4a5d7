package io.cdcstream.job.live;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.LogPoint;
import io.cdcstream.error.CdcException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The WAIT JOB statements under way on one job. */
public final class Waiters {
    private final Set<Waiter> waiting = new HashSet<>();
    private @Nullable CdcException closed;

    /** One statement. */
    public final class Waiter {
        private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

        /** Where the log ended at some moment after the statement began. */
        private @Nullable LogPoint goal;

        /** For the thread that set it. */
        public LogPoint goal() {
            return requireNonNull(goal);
        }

        /** False if the time ran out. */
        public boolean await(@Nullable Duration timeout) {
            try {
                return timeout == null ? outcome.get() : outcome.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException e) {
                return false;
            } catch (InterruptedException e) {
                throw CdcException.interrupted(e);
            } catch (ExecutionException e) {
                throw CdcException.from(requireNonNull(e.getCause()));
            } finally {
                remove(this);
            }
        }
    }

    public synchronized Waiter add() {
        if (closed != null) {
            throw closed;
        }
        Waiter waiter = new Waiter();
        waiting.add(waiter);
        return waiter;
    }

    public synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    private synchronized void remove(Waiter waiter) {
        waiting.remove(waiter);
    }

    /** Take these before asking the source for the end of its log, so that the answer is newer than they are. */
    public synchronized List<Waiter> withoutGoal() {
        return waiting.stream().filter(waiter -> waiter.goal == null).toList();
    }

    public synchronized void setGoal(List<Waiter> waiters, LogPoint goal) {
        waiters.forEach(waiter -> waiter.goal = goal);
    }

    /** For a new connection, which may lead to another server. */
    public synchronized void forgetGoals() {
        waiting.forEach(waiter -> waiter.goal = null);
    }

    public synchronized List<Waiter> withGoal() {
        return waiting.stream().filter(waiter -> waiter.goal != null).toList();
    }

    public synchronized void release(List<Waiter> waiters) {
        for (Waiter waiter : waiters) {
            waiter.outcome.complete(true);
            waiting.remove(waiter);
        }
    }

    synchronized void releaseAll() {
        release(List.copyOf(waiting));
    }

    synchronized void failAll(CdcException reason) {
        waiting.forEach(waiter -> waiter.outcome.completeExceptionally(reason));
        waiting.clear();
    }

    /** Fails those that come later too. */
    public synchronized void close(CdcException reason) {
        closed = reason;
        failAll(reason);
    }
}
