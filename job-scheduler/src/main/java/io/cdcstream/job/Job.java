package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.JobStatus.State;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.Throttle;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.OnTruncate;
import io.cdcstream.tvf.SourceClaims;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a job from state to state, as statements and its runner ask. */
final class Job {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    private final Services services;
    private final JobFile file;
    private final JobState state;
    private final Waiters waiters = new Waiters();
    private final Pauses pauses;
    private final Passes passes;
    private final ProgressStore progressStore;

    /** Held by a statement while it starts or stops the runner, which itself never takes it. */
    private final Object lifecycle = new Object();

    private volatile SourceClaims.Claim claim;
    private volatile boolean newlyMoved;
    private volatile Runnable cancelAlter = () -> {};
    private @Nullable JobRunner runner;
    private boolean retired;

    Job(JobRecord stored, SourceClaims.Claim claim, Services services) {
        this.services = services;
        this.claim = claim;
        this.file = new JobFile(stored, services.store());
        this.progressStore = services.store().progressOf(stored.definition().id());
        this.state = new JobState(file, services);
        this.pauses = new Pauses(file, state, waiters, this::target);
        this.passes = new Passes(this, stored.definition().id(), services);
    }

    JobDefinition definition() {
        return file.current().definition();
    }

    JobRecord record() {
        return file.current().record();
    }

    SourceClaims.Claim claim() {
        return claim;
    }

    JobRecord.Start start() {
        return file.current().start();
    }

    JobRecord.Control control() {
        return file.current().control();
    }

    JobArguments arguments() {
        return file.current().arguments();
    }

    Form form() {
        return file.current().form();
    }

    Target target() {
        return services.targetOf(definition());
    }

    ProgressStore progressStore() {
        return progressStore;
    }

    JobProperties properties() {
        return file.current().properties();
    }

    /** Shared by all that reads the job's tables. */
    Throttle throttle() {
        return file.current().throttle();
    }

    JobState state() {
        return state;
    }

    Waiters waiters() {
        return waiters;
    }

    Pauses pauses() {
        return pauses;
    }

    Passes passes() {
        return passes;
    }

    // What statements do.

    /** Takes up the state in which the job was stored. */
    void launch() {
        synchronized (lifecycle) {
            new Report().attempt(this::recover);
            startIfDue();
        }
    }

    void pause() {
        synchronized (lifecycle) {
            checkExists();
            if (pauses.nextTry() == null) {
                checkCanBecome(State.PAUSED);
            }
            stopRunner();
            pauses.byHand();
        }
    }

    /** See {@link Pauses#end}. */
    void resume(@Nullable OnTruncate decision, Map<String, String> forTarget) {
        synchronized (lifecycle) {
            checkExists();
            // Whoever has just mended the cause should not be refused for losing a race with the job.
            if (pauses.reason() == null && pauses.takeEndedByItself()) {
                return;
            }
            checkCanBecome(State.RUNNING);
            whileStopped(() -> {
                if (!forTarget.isEmpty()) {
                    passes.keepDecisions();
                }
                pauses.end(decision, forTarget);
                return true;
            });
        }
    }

    void autoResume(long nowMillis) {
        synchronized (lifecycle) {
            if (!retired && pauses.isTryDue(nowMillis) && (runner == null || runner.hasEnded())) {
                LOG.info("{} tries to resume by itself", definition());
                runner = JobRunner.start(this, services);
            }
        }
    }

    /** For ALTER JOB. {@code cancel} is run, and must not wait, if the job is dropped or the server stops meanwhile. */
    <T> T whilePaused(Runnable cancel, Supplier<T> work) {
        synchronized (lifecycle) {
            checkExists();
            checkPaused();
            cancelAlter = cancel;
            return whileStopped(() -> {
                checkPaused();
                state.requireNoActivity();
                return work.get();
            });
        }
    }

    private void checkPaused() {
        State now = state.state();
        if (now != State.PAUSED) {
            throw refusal(
                    "Only PAUSED job can be altered: %s is %s.".formatted(definition(), now),
                    now == State.FINISHED ? "Drop it and create it anew." : "Run PAUSE JOB first.");
        }
    }

    /** The job then waits for RESUME JOB, since more changes may follow. Call it within {@link #whilePaused}. */
    void altered(JobRecord altered, SourceClaims.Claim newClaim) {
        boolean moves = requireNonNull(altered.start()).revision() != start().revision();
        JobDefinition before = definition();
        file.save(record -> altered.withControl(JobRecord.Control::withoutAutoResume));
        claim = newClaim;
        if (moves) {
            state.recovered(state.progress().movedTo(start()));
        }
        if (moves || !before.sql().equals(definition().sql())) {
            state.meter().reset();
        }
        LOG.info("{} was altered", definition());
    }

    /** Runs the work with no runner and no other statement on the job. Then the job runs on, unless it is paused. */
    <T> T whileStopped(Supplier<T> work) {
        synchronized (lifecycle) {
            checkExists();
            stopRunner();
            try {
                return work.get();
            } finally {
                startIfDue();
            }
        }
    }

    /** Call it within {@link #whileStopped}. */
    void endPause() {
        file.save(record -> record.withControl(control -> control.withPause(null)));
    }

    /** Has the job go on from the checkpoint, also after a crash. Call it while the job reads and writes nothing. */
    void moveTo(Checkpoint from) {
        // A decision about a TRUNCATE that is now left behind would be taken for one about the next.
        file.save(record -> record.withStart(start -> start.movedTo(from))
                .withControl(control -> control.withTruncations(Map.of())));
        state.recovered(state.progress().movedTo(start()));
        state.meter().reset();
    }

    /**
     * Ends warnings that a pass over the rows has disproved, and raises those that it found, in one write. Take the
     * former from {@link JobState#warnings} before the pass begins: one that was raised again since then stays, as do
     * the standing ones.
     */
    void replaceWarnings(Collection<Warning> disproved, List<Warning> found) {
        file.save(record -> {
            List<Warning> ended = state.raisedWarnings()
                    .filter(warning -> warning.kind().clearable())
                    .filter(warning -> disproved.contains(warning)
                            || record.control().cleared().contains(warning))
                    .toList();
            List<Warning> kept = start().warnings().stream()
                    .filter(warning -> !ended.contains(warning))
                    .toList();
            return record.withStart(start -> start.withWarnings(Warning.addAll(found, kept)))
                    .withControl(control -> control.withCleared(ended));
        });
    }

    /** Makes these the standing warnings of a job that starts over. An earlier one lasts until a pass ends it. */
    void restate(List<Warning> standing) {
        file.save(record -> record.withStart(start -> {
            List<Warning> earlier = start.warnings().stream()
                    .filter(warning -> !standing.contains(warning))
                    .map(warning -> warning.kind().clearable()
                            ? warning
                            : Warning.raise(Warning.Kind.DOUBT, "", warning.subject(), 0, List.of()))
                    .toList();
            return start.withWarnings(Warning.addAll(standing, earlier));
        }));
    }

    /** Raises those of these ways to differ that do not stand already. */
    void warnOf(List<Problem> risks) {
        List<Warning> raised = risks.stream()
                .map(risk -> Warning.standing(risk.toString()))
                .filter(warning -> state.warnings().stream().noneMatch(warning::isAlike))
                .toList();
        if (!raised.isEmpty()) {
            replaceWarnings(List.of(), raised);
        }
    }

    /** The plan for a source table of this shape, and the target table as it is now. */
    InsertPlan bind(TableSchema source) {
        return bound(source).plan();
    }

    BoundInsert bound(TableSchema source) {
        return form().bind(source, target(), new Report());
    }

    /** After this the job is gone for good, though things of it may be left to remove. Says whether this call did it. */
    boolean drop() {
        cancelActivity();
        synchronized (lifecycle) {
            if (retired) {
                return false;
            }
            stopRunner();
            try {
                file.drop();
            } catch (CdcException e) {
                pauses.halt(Failure.of(e));
                throw e;
            }
            retire(refusal("%s was dropped.".formatted(definition()), ""));
            LOG.info("{} was dropped", definition());
            return true;
        }
    }

    void shutDown() {
        cancelActivity();
        synchronized (lifecycle) {
            if (!retired) {
                stopRunner();
                retire(new CdcException(ErrorCode.CANCELLED, "The server is stopping.", ""));
                file.saveIfPossible();
                file.close();
            }
        }
    }

    /** Returns once all that the source has committed so far is in the target. */
    void await(@Nullable Duration timeout) {
        Waiters.Waiter waiter;
        // A pause or the job's end is recorded before the waiters hear of it.
        synchronized (waiters) {
            if (state.state() == State.FINISHED && !passes.isResyncing()) {
                return;
            }
            Failure pause = control().pause();
            if (pause != null) {
                throw pauses.errorForWaiters(pause);
            }
            waiter = waiters.add();
        }
        if (!waiter.await(timeout)) {
            String error = state.view().status().error();
            throw refusal(
                    "WAIT JOB timed out: %s has not caught up after %d s."
                            .formatted(definition(), requireNonNull(timeout).toSeconds()),
                    error.isEmpty() ? "It runs on; jobs() shows how far it is." : "It is retrying: " + error);
        }
    }

    private void checkExists() {
        if (retired) {
            throw Scheduler.noSuchJob(definition().name(), List.of());
        }
    }

    private void checkCanBecome(State wanted) {
        State now = state.state();
        if (now == State.FINISHED) {
            throw refusal(
                    "Can't change job status: %s is FINISHED.".formatted(definition()),
                    "Run RESYNC JOB to copy the table again.");
        }
        if ((now == State.PAUSED) == (wanted == State.PAUSED)) {
            throw refusal(
                    "Can't change job status to the same status: %s is already %s.".formatted(definition(), now), "");
        }
    }

    private void startIfDue() {
        boolean hasWork = state.state() != State.FINISHED || passes.needsRunner();
        if (!retired && runner == null && state.state() != State.PAUSED && hasWork) {
            runner = JobRunner.start(this, services);
        }
    }

    private void stopRunner() {
        if (runner != null) {
            runner.stop();
            runner = null;
        }
    }

    private void cancelActivity() {
        cancelAlter.run();
        Activity activity = state.activity();
        if (activity != null) {
            activity.cancel();
        }
    }

    private void retire(CdcException reason) {
        retired = true;
        services.territory().release(definition());
        claim.close();
        waiters.close(reason);
    }

    // What the runner does.

    /** Asks the target, which alone knows whether the last commit happened. */
    Progress recover() {
        JobRecord.Start start = start();
        Optional<Progress> stored = target().recover(definition().id()).map(progressStore::fromState);
        newlyMoved = stored.isPresent() && stored.get().revision() < start.revision();
        Progress recovered =
                stored.map(found -> newlyMoved ? found.movedTo(start) : found).orElseGet(() -> Progress.at(start));
        state.recovered(recovered);
        holdTerritory(recovered);
        return recovered;
    }

    /** Whether the last {@link #recover} found that the job has committed nothing since a statement moved it. */
    boolean isNewlyMoved() {
        return newlyMoved;
    }

    /** Commits the progress without any rows, while no sink is open. Gives it as it was committed. */
    Progress commit(Progress progress) {
        Instant started = Instant.now();
        try (BatchWriter writer = new BatchWriter(this, progress)) {
            Progress committed = writer.write(new Batch(List.of(), progress.checkpoint(), null), progress, List.of());
            state.committed(committed, started);
            holdTerritory(committed);
            return committed;
        }
    }

    private void holdTerritory(Progress progress) {
        services.territory()
                .hold(definition(), form(), progress.checkpoint().finished() ? List.of() : progress.followed());
    }

    /** Throws if another table is written to the rows that this one would be. */
    void claimRowsFor(TableId table) {
        services.territory().claim(definition(), form(), table);
    }

    OnTruncate onTruncate(long number) {
        return control().truncations().getOrDefault(number, arguments().onTruncate());
    }

    void finished() {
        pauses.gotOn();
        services.territory().release(definition());
        claim.close();
        waiters.releaseAll();
    }

    static CdcException refusal(String cause, String fix) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT, Character.toUpperCase(cause.charAt(0)) + cause.substring(1), fix);
    }
}
