package io.cdcstream.job.runner;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.live.Waiters;
import io.cdcstream.job.state.PauseException;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.status.LagMeter;
import io.cdcstream.job.write.BatchWriter;
import io.cdcstream.job.write.TableLookout;
import io.cdcstream.job.write.TableRoster;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves batches from one reader to the target: poll, apply, confirm. */
final class Pump {
    private static final Duration POLL = Duration.ofMillis(50);
    /** A wait ends after a poll or two that bring nothing. */
    private static final Duration AWAITED_POLL = Duration.ofMillis(5);

    /** Changes end a poll at once, so this delays only statements, and spares a quiet job most of its wake-ups. */
    private static final Duration QUIET_POLL = Duration.ofMillis(250);

    private static final long QUIET_NANOS = Duration.ofSeconds(5).toNanos();

    /** Kept even while someone waits. */
    private static final Duration BRIEF_REST = Duration.ofMillis(100);

    private static final long PROBE_NANOS = Duration.ofSeconds(2).toNanos();

    private final Job job;
    private final Services services;
    private final Source source;
    private final JobReader reader;
    private final BatchWriter writer;
    private final LagMeter meter;
    private final TableLookout lookout;
    private final long intervalNanos;
    private final long beganMillis = System.currentTimeMillis();
    private Progress committed;

    /** The reader's newest checkpoint, which may be ahead of the committed one by position alone. */
    private Checkpoint reached;

    private @Nullable LogPoint reachedPoint;
    private @Nullable Batch unwritten;

    /** Where the job will have caught up, if its plans are provisional until then. */
    private @Nullable LogPoint provisionalUntil;

    private boolean committedOnce;
    private long lastCommit = System.nanoTime();
    private long lastEntries = System.nanoTime();
    private long lastProbe = System.nanoTime() - PROBE_NANOS;

    Pump(Job job, Services services, Source source, JobReader reader, BatchWriter writer, Progress from) {
        this.job = job;
        this.services = services;
        this.source = source;
        this.reader = reader;
        this.writer = writer;
        this.meter = job.state().meter();
        this.intervalNanos = job.properties().maxInterval().toNanos();
        this.lookout =
                new TableLookout(new TableRoster(job, source), job.state().refusals(), from);
        this.committed = from;
        this.reached = from.checkpoint();
        this.reachedPoint = locate(reached);
        this.provisionalUntil = writer.plans().isProvisional() && reachedPoint != null ? source.logEnd() : null;
        job.waiters().forgetGoals();
        // The process may have died between this commit and its confirmation.
        reader.confirm(reached);
    }

    boolean finished() {
        return committed.checkpoint().finished();
    }

    /**
     * Whether the reader should end here, for tables to join or leave or for the caller's reason. All that it has read is
     * then committed.
     */
    boolean yields(boolean wanted) {
        if (!(wanted || lookout.wantsOtherTables())
                || !committed.withCheckpoint(reached).isAtBoundary()) {
            return false;
        }
        commit(new Batch(List.of(), reached, null));
        return true;
    }

    /** All before it is in the target. */
    @Nullable
    Position position() {
        return reached.position();
    }

    /** The batch that the last step failed to write, if that is how it failed. */
    @Nullable
    Batch unwritten() {
        return unwritten;
    }

    void step() throws InterruptedException {
        if (isGathering()) {
            return;
        }
        // Asked before the poll, so that whatever the check found has arrived when they are released.
        List<Waiters.Waiter> checked = job.waiters().withGoal().stream()
                .filter(waiter -> reader.hasChecked(waiter.goal()))
                .toList();
        LogPoint checkedEnd = provisionalUntil != null && reader.hasChecked(provisionalUntil) ? provisionalUntil : null;
        Batch batch = reader.poll(pollTime());
        if (batch != null) {
            take(batch);
        }
        LogPoint point = reachedPoint;
        if (point == null) {
            return;
        }
        if (checkedEnd != null && point.reaches(checkedEnd)) {
            settlePlans();
        }
        List<Waiters.Waiter> newWaiters = job.waiters().withoutGoal();
        boolean idle = System.nanoTime() - lastCommit >= intervalNanos;
        // An idle task counts as a success, so the source must have answered just before it.
        if (idle || !newWaiters.isEmpty() || System.nanoTime() - lastProbe >= PROBE_NANOS) {
            LogPoint end = probe(point);
            if (newWaiters.isEmpty()) {
                lookout.glance(committed, end);
            } else {
                lookout.lookClosely(committed);
            }
            job.waiters().setGoal(newWaiters, end);
        }
        List<Waiters.Waiter> satisfied = checked.stream()
                .filter(waiter -> !committed.withCheckpoint(reached).copying() && point.reaches(waiter.goal()))
                .toList();
        if (!satisfied.isEmpty() && !lookout.insist(committed)) {
            satisfied = List.of();
        }
        // Also when nothing has moved: a commit is where the target notices that its table was dropped or emptied.
        if (idle || !satisfied.isEmpty()) {
            commit(new Batch(List.of(), reached, null));
        }
        // A commit of the position alone says nothing about the rows that an earlier attempt failed on.
        if (committedOnce && !reached.copying() && meter.wasCurrentSince(beganMillis)) {
            job.pauses().gotOn();
        }
        // That commit may be the one that made another copy due.
        if (!satisfied.isEmpty() && !committed.copying()) {
            probe(point);
            job.waiters().release(satisfied);
        }
    }

    private Duration pollTime() {
        if (reached.copying()) {
            return POLL;
        } else if (!job.waiters().isEmpty()) {
            return AWAITED_POLL;
        }
        return System.nanoTime() - lastEntries < QUIET_NANOS ? POLL : QUIET_POLL;
    }

    private void take(Batch read) {
        if (!read.entries().isEmpty()) {
            lastEntries = System.nanoTime();
        }
        Batch batch = reader.throughPasses(follow(read));
        if (!batch.entries().isEmpty()
                || writer.hasNews()
                || !committedOnce
                || batch.checkpoint().copying() != committed.checkpoint().copying()) {
            commit(batch);
        }
        if (!batch.entries().isEmpty()) {
            job.pauses().gotOn();
        }
        reached = batch.checkpoint();
        reachedPoint = locate(reached);
        if (reachedPoint != null) {
            meter.reached(reachedPoint);
        }
    }

    private Batch follow(Batch read) {
        try {
            return writer.follow(read, source);
        } catch (RuntimeException e) {
            if (e instanceof PauseException && writer.hasNews()) {
                commit(new Batch(List.of(), reached, null));
            }
            unwritten = read;
            throw e;
        }
    }

    /** Not inside a transaction, where the checkpoint's schema may be older than its changes. */
    private void settlePlans() {
        if (requireNonNull(reached.position()).consumed() == 0) {
            writer.plans().caughtUp();
            provisionalUntil = null;
            committed = committed.withoutBridge();
            commit(new Batch(List.of(), reached, null));
        }
    }

    private @Nullable LogPoint locate(Checkpoint checkpoint) {
        Position position = checkpoint.position();
        return position == null ? null : source.locate(position);
    }

    /** Lets changes gather for a target that wants few small batches, unless someone is waiting for just these. */
    private boolean isGathering() throws InterruptedException {
        Duration rest = writer.rest();
        return !rest.isZero()
                && (reached.copying() || job.waiters().isEmpty() || rest.compareTo(BRIEF_REST) <= 0)
                && !reader.awaitFull(Collections.min(List.of(rest, POLL)));
    }

    private LogPoint probe(LogPoint point) {
        LogPoint end = LagProbe.take(source, point, meter, services);
        job.state().sawObstacle(source.obstacle().orElse(null));
        lastProbe = System.nanoTime();
        return end;
    }

    private void commit(Batch batch) {
        Instant started = Instant.now();
        unwritten = batch;
        committed = writer.write(batch, committed, reader.copyStatus());
        unwritten = null;
        committedOnce = true;
        lastCommit = System.nanoTime();
        job.state().committed(committed, started);
        reader.confirm(committed.checkpoint());
    }
}
