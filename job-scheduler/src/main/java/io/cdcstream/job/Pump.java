package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Moves batches from one reader to the target: poll, apply, confirm. */
final class Pump {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final long WATCHED_PROBE_NANOS = Duration.ofSeconds(1).toNanos();

    private final Job job;
    private final Source source;
    private final ChangeReader reader;
    private final BatchWriter writer;
    private final long intervalNanos;
    private Progress committed;

    /** The reader's newest checkpoint, which may be ahead of the committed one by position alone. */
    private Checkpoint reached;

    private boolean committedOnce;
    private long lastCommit = System.nanoTime();
    private long lastProbe = System.nanoTime();
    private boolean probedSinceCopy;

    Pump(Job job, Source source, ChangeReader reader, BatchWriter writer, Progress from) {
        this.job = job;
        this.source = source;
        this.reader = reader;
        this.writer = writer;
        this.intervalNanos =
                JobProperties.maxInterval(job.definition().properties()).toNanos();
        this.committed = from;
        this.reached = from.checkpoint();
        // The process may have died between this commit and its confirmation.
        reader.confirm(reached);
    }

    boolean finished() {
        return committed.checkpoint().finished();
    }

    void step() throws InterruptedException {
        if (isGathering()) {
            return;
        }
        // Asked before the poll, so that whatever the check found has arrived when they are released.
        List<Waiters.Waiter> checked = job.waiters().withGoal().stream()
                .filter(waiter -> reader.hasChecked(waiter.goal()))
                .toList();
        Batch batch = reader.poll(POLL);
        if (batch != null) {
            reached = batch.checkpoint();
            if (!batch.entries().isEmpty()
                    || !committedOnce
                    || reached.copying() != committed.checkpoint().copying()) {
                commit(batch);
            }
        }
        Position position = reached.position();
        if (position == null) {
            return;
        }
        Supplier<LogPoint> point = () -> source.locate(position);
        List<Waiters.Waiter> newWaiters = job.waiters().withoutGoal();
        boolean idle = System.nanoTime() - lastCommit >= intervalNanos;
        // An idle task counts as a success, so the source must have answered just before it.
        if (idle || !newWaiters.isEmpty() || isProbeDue()) {
            job.waiters().setGoal(newWaiters, probe(point.get()));
        }
        List<Waiters.Waiter> satisfied = checked.stream()
                .filter(waiter -> !reached.copying() && point.get().reaches(waiter.goal()))
                .toList();
        // Also when nothing has moved: a commit is where the target notices that its table was dropped or emptied.
        if (idle || !satisfied.isEmpty()) {
            commit(new Batch(List.of(), reached, null));
        }
        if (!satisfied.isEmpty()) {
            probe(point.get());
            job.waiters().release(satisfied);
        }
    }

    /** Lets changes gather for a target that wants few small batches, unless someone is waiting for just these. */
    private boolean isGathering() throws InterruptedException {
        Duration rest = writer.rest();
        return !rest.isZero()
                && (reached.copying() || job.waiters().isEmpty())
                && !reader.awaitFull(Collections.min(List.of(rest, POLL)));
    }

    private boolean isProbeDue() {
        long since = System.nanoTime() - lastProbe;
        return (committedOnce && !reached.copying() && !probedSinceCopy)
                || since >= intervalNanos
                || (since >= WATCHED_PROBE_NANOS && job.takeWatched());
    }

    /** Finds the end of the log, and with it the lag. */
    private LogPoint probe(LogPoint point) {
        LogPoint end = source.logEnd();
        long lag = reached.copying() ? -1 : point.reaches(end) ? 0 : source.bytesAfter(point);
        job.sawLogEnd(new Job.LogEnd(end.fields(), lag));
        lastProbe = System.nanoTime();
        probedSinceCopy = !reached.copying();
        return end;
    }

    private void commit(Batch batch) {
        Instant started = Instant.now();
        committed = writer.write(batch, committed, reader.copyStatus());
        committedOnce = true;
        lastCommit = System.nanoTime();
        job.committed(committed, started);
        reader.confirm(committed.checkpoint());
    }
}
