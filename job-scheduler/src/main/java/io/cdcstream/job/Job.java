package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.JobStatus.Health;
import io.cdcstream.job.JobStatus.State;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.OnTruncate;
import io.cdcstream.tvf.SourceClaims;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's state, which statements and its runner change. */
final class Job {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);
    private static final int TASKS_KEPT = 100;

    private final JobDefinition definition;
    private final JobRecord.Start start;
    private final Arguments arguments;
    private final Services services;
    private final SourceClaims.Claim claim;
    private final Waiters waiters = new Waiters();
    private final AtomicBoolean watched = new AtomicBoolean();

    /** Held by a statement while it starts or stops the runner, which itself takes only this object's monitor. */
    private final Object lifecycle = new Object();

    private @Nullable JobRunner runner;
    private boolean retired;

    private final Deque<Task> tasks = new ArrayDeque<>();
    private Map<Long, OnTruncate> truncations;
    private @Nullable Failure pause;
    private @Nullable Failure retrying;
    private long failedTasks;
    private long canceledTasks;
    private boolean reading;
    private Progress progress;
    private LogEnd logEnd = LogEnd.UNKNOWN;

    /** The newest point of the source's log that was seen, and how far behind it the job was then. */
    record LogEnd(Map<String, String> fields, long lagBytes) {
        static final LogEnd UNKNOWN = new LogEnd(Map.of(), -1);
    }

    /** All that there is to show of a job, as of one moment. */
    record View(
            JobDefinition definition,
            Arguments arguments,
            JobStatus status,
            JobRecord.Control control,
            @Nullable Failure failure,
            Progress progress,
            LogEnd logEnd,
            List<Task> tasks) {}

    Job(JobRecord stored, SourceClaims.Claim claim, Services services) {
        this.definition = stored.definition();
        this.start = requireNonNull(stored.start());
        this.arguments = definition.arguments();
        this.services = services;
        this.claim = claim;
        this.truncations = stored.control().truncations();
        this.pause = stored.control().pause();
        this.failedTasks = stored.control().failedTasks();
        this.canceledTasks = stored.control().canceledTasks();
        this.progress = initialProgress();
    }

    JobDefinition definition() {
        return definition;
    }

    JobRecord.Start start() {
        return start;
    }

    Arguments arguments() {
        return arguments;
    }

    Waiters waiters() {
        return waiters;
    }

    // What statements do.

    /** Takes up the state in which the job was stored. */
    void launch() {
        synchronized (lifecycle) {
            new Report().attempt(this::recover);
            if (!retired && runner == null && state() == State.PENDING) {
                startRunner();
            }
        }
    }

    void pause() {
        synchronized (lifecycle) {
            checkCanBecome(State.PAUSED);
            stopRunner();
            synchronized (this) {
                // It may have finished or failed while it was being stopped.
                if (state() == State.PAUSED || state() == State.FINISHED) {
                    return;
                }
                canceledTasks++;
                addTask(Task.Status.CANCELED, "");
            }
            halt(Failure.BY_HAND);
            save();
        }
    }

    /** {@code decision} is about the truncation that paused the job, and {@code forTarget} answers the target. */
    void resume(@Nullable OnTruncate decision, Map<String, String> forTarget) {
        synchronized (lifecycle) {
            checkCanBecome(State.RUNNING);
            stopRunner();
            synchronized (this) {
                Long truncation = requireNonNull(pause).truncation();
                if (decision != null && truncation == null) {
                    throw refusal(
                            "%s was not paused by a TRUNCATE, so on_truncate has nothing to decide."
                                    .formatted(definition),
                            "Resume it without PROPERTIES.");
                }
                forTarget.forEach((property, answer) -> services.target().decide(definition.id(), property, answer));
                Map<Long, OnTruncate> decided =
                        decision == null || truncation == null ? truncations : Map.of(truncation, decision);
                services.store()
                        .save(new JobRecord(
                                definition, start, new JobRecord.Control(null, decided, failedTasks, canceledTasks)));
                truncations = decided;
                pause = null;
            }
            startRunner();
        }
    }

    /** After this the job is gone for good, though things of it may be left to remove. Says whether this call did it. */
    boolean drop() {
        synchronized (lifecycle) {
            if (retired) {
                return false;
            }
            stopRunner();
            try {
                services.store().save(JobRecord.leftover(definition));
            } catch (CdcException e) {
                halt(Failure.of(e));
                throw e;
            }
            retire(refusal("%s was dropped.".formatted(definition), ""));
            return true;
        }
    }

    /** Lets many jobs wind down at once, before {@link #shutDown} waits for each. */
    void askToStop() {
        synchronized (lifecycle) {
            if (runner != null) {
                runner.askToStop();
            }
        }
    }

    void shutDown() {
        synchronized (lifecycle) {
            if (!retired) {
                stopRunner();
                retire(new CdcException(ErrorCode.CANCELLED, "The server is stopping.", ""));
                saveIfPossible();
            }
        }
    }

    /** Returns once all that the source has committed so far is in the target. */
    void await(@Nullable Duration timeout) {
        Waiters.Waiter waiter;
        synchronized (this) {
            if (state() == State.FINISHED) {
                return;
            }
            if (pause != null) {
                throw pausedError(pause);
            }
            waiter = waiters.add();
        }
        if (!waiter.await(timeout)) {
            String error = view().status().error();
            throw refusal(
                    "WAIT JOB timed out: %s has not caught up after %d s."
                            .formatted(definition, requireNonNull(timeout).toSeconds()),
                    error.isEmpty() ? "It runs on; jobs() shows how far it is." : "It is retrying: " + error);
        }
    }

    private void checkCanBecome(State wanted) {
        if (retired) {
            throw Scheduler.noSuchJob(definition.name(), List.of());
        }
        State state = state();
        if (state == State.FINISHED) {
            throw refusal(
                    "Can't change job status: %s is FINISHED.".formatted(definition),
                    "To copy the table again, drop the job and create it anew.");
        }
        if ((state == State.PAUSED) == (wanted == State.PAUSED)) {
            throw refusal(
                    "Can't change job status to the same status: %s is already %s.".formatted(definition, state), "");
        }
    }

    private void startRunner() {
        runner = JobRunner.start(this, services);
    }

    private void stopRunner() {
        if (runner != null) {
            runner.stop();
            runner = null;
        }
    }

    private void retire(CdcException reason) {
        retired = true;
        claim.close();
        waiters.close(reason);
    }

    // What the runner does.

    /** Asks the target, which alone knows whether the last commit happened. */
    Progress recover() {
        Progress recovered = services.target()
                .recover(definition.id())
                .map(Progress::fromState)
                .orElseGet(this::initialProgress);
        synchronized (this) {
            progress = recovered;
        }
        return recovered;
    }

    synchronized OnTruncate onTruncate(long number) {
        return truncations.getOrDefault(number, arguments.onTruncate());
    }

    synchronized long scannedRows() {
        return progress.tally().scannedRows();
    }

    synchronized void startedReading() {
        reading = true;
    }

    synchronized void committed(Progress next, Instant started) {
        addTask(new Task(
                services.ids().next(),
                Task.Status.SUCCESS,
                "",
                started,
                Instant.now(),
                next.tally().scannedRows() - progress.tally().scannedRows(),
                next.tally().loadBytes() - progress.tally().loadBytes(),
                progress.checkpoint().position(),
                next.checkpoint().position()));
        progress = next;
        retrying = null;
    }

    synchronized void sawLogEnd(LogEnd seen) {
        logEnd = seen;
    }

    /** Whether someone has looked at the job since the last call, and so cares for a fresh lag. */
    boolean takeWatched() {
        return watched.getAndSet(false);
    }

    synchronized void failed(Failure failure, boolean willRetry) {
        failedTasks++;
        addTask(Task.Status.FAILED, failure.message());
        if (willRetry) {
            retrying = failure;
            logEnd = new LogEnd(logEnd.fields(), -1);
        } else {
            halt(failure);
            saveIfPossible();
        }
    }

    synchronized void finished() {
        claim.close();
        waiters.releaseAll();
    }

    private synchronized void halt(Failure reason) {
        pause = reason;
        retrying = null;
        reading = false;
        waiters.failAll(pausedError(reason));
    }

    private synchronized void save() {
        services.store().save(new JobRecord(definition, start, control()));
    }

    /** If this is lost, the next start meets the same failure and pauses again. */
    private void saveIfPossible() {
        try {
            save();
        } catch (CdcException e) {
            LOG.warn("Could not store the state of {}: {}", definition, e.getMessage());
        }
    }

    private void addTask(Task.Status status, String error) {
        Position at = progress.checkpoint().position();
        Instant now = Instant.now();
        addTask(new Task(services.ids().next(), status, error, now, now, 0, 0, at, at));
    }

    private void addTask(Task task) {
        if (tasks.size() == TASKS_KEPT) {
            tasks.removeFirst();
        }
        tasks.addLast(task);
    }

    // What there is to show.

    synchronized View view() {
        watched.set(true);
        Tally tally = progress.tally();
        List<String> warnings = Stream.of(
                        start.warnings(), tally.warnings(), services.target().warnings(definition.id()))
                .flatMap(List::stream)
                .toList();
        Failure failure = pause != null ? pause : retrying;
        JobStatus status = new JobStatus(
                definition.id(),
                definition.name(),
                state(),
                health(warnings),
                progress.checkpoint().copying(),
                tally.copiedRows(),
                tally.estimatedRows(),
                tally.scannedRows(),
                logEnd.lagBytes(),
                tally.lastEventMillis() == 0 ? null : Instant.ofEpochMilli(tally.lastEventMillis()),
                failure == null || failure.code() == Failure.Code.MANUAL_PAUSE_ERR ? "" : failure.message(),
                warnings);
        return new View(definition, arguments, status, control(), failure, progress, logEnd, List.copyOf(tasks));
    }

    private synchronized State state() {
        if (progress.checkpoint().finished()) {
            return State.FINISHED;
        }
        return pause != null ? State.PAUSED : reading ? State.RUNNING : State.PENDING;
    }

    private Health health(List<String> warnings) {
        if (state() == State.PAUSED) {
            return Health.PAUSED;
        }
        if (retrying != null && state() != State.FINISHED) {
            return Health.RETRYING;
        }
        return warnings.isEmpty() ? Health.OK : Health.MAY_DIFFER;
    }

    private JobRecord.Control control() {
        return new JobRecord.Control(pause, truncations, failedTasks, canceledTasks);
    }

    private Progress initialProgress() {
        return new Progress(Checkpoint.fromJson(start.checkpoint()), Tally.ZERO);
    }

    private CdcException pausedError(Failure reason) {
        return refusal(
                "WAIT JOB failed: %s is PAUSED. %s".formatted(definition, reason.message()),
                reason.code() == Failure.Code.MANUAL_PAUSE_ERR ? "Run RESUME JOB first." : "");
    }

    private static CdcException refusal(String cause, String fix) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT, Character.toUpperCase(cause.charAt(0)) + cause.substring(1), fix);
    }
}
