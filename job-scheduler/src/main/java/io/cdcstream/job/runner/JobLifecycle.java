package io.cdcstream.job.runner;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.JobState;
import io.cdcstream.job.live.Pauses;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.live.Waiters;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.status.JobStatus.State;
import io.cdcstream.job.status.PassActivity;
import io.cdcstream.job.verify.Passes;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import io.cdcstream.tvf.OnTruncate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a job from state to state as statements ask, and starts and stops its runner. */
public final class JobLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(JobLifecycle.class);

    private final Job job;
    private final Services services;
    private final JobState state;
    private final Pauses pauses;
    private final Waiters waiters;
    private final Passes passes;

    /** Held by a statement while it starts or stops the runner, which itself never takes it. */
    private final Object lifecycle = new Object();

    private volatile Runnable cancelAlter = () -> {};
    private @Nullable JobRunner runner;
    private boolean retired;

    public JobLifecycle(Job job, Services services) {
        this.job = job;
        this.services = services;
        this.state = job.state();
        this.pauses = job.pauses();
        this.waiters = job.waiters();
        this.passes = new Passes(job, services);
    }

    public Job job() {
        return job;
    }

    /** Runs a VERIFY JOB or a RESYNC JOB. */
    public Result pass(PassOptions options) {
        return passes.run(options, this::whileStopped);
    }

    /** Takes up the state in which the job was stored. */
    public void launch() {
        synchronized (lifecycle) {
            new Report().attempt(job::recover);
            startIfDue();
        }
    }

    public void pause() {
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
    public void resume(@Nullable OnTruncate decision, Map<String, String> forTarget) {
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

    public void autoResume(long nowMillis) {
        synchronized (lifecycle) {
            if (!retired && pauses.isTryDue(nowMillis) && (runner == null || runner.hasEnded())) {
                LOG.info("{} tries to resume by itself", job.definition());
                runner = JobRunner.start(job, passes, services);
            }
        }
    }

    /** For ALTER JOB. {@code cancel} is run, and must not wait, if the job is dropped or the server stops meanwhile. */
    public <T> T whilePaused(Runnable cancel, Supplier<T> work) {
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
            throw JobErrors.refusal(
                    "Only PAUSED job can be altered: %s is %s.".formatted(job.definition(), now),
                    now == State.FINISHED ? "Drop it and create it anew." : "Run PAUSE JOB first.");
        }
    }

    /** Runs the work with no runner and no other statement on the job. Then the job runs on, unless it is paused. */
    private <T> T whileStopped(Supplier<T> work) {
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

    /** After this the job is gone for good, though things of it may be left to remove. Says whether this call did it. */
    public boolean drop() {
        cancelActivity();
        synchronized (lifecycle) {
            if (retired) {
                return false;
            }
            stopRunner();
            try {
                job.drop();
            } catch (CdcException e) {
                pauses.halt(Failure.of(e));
                throw e;
            }
            retire(JobErrors.refusal("%s was dropped.".formatted(job.definition()), ""));
            LOG.info("{} was dropped", job.definition());
            return true;
        }
    }

    public void shutDown() {
        cancelActivity();
        synchronized (lifecycle) {
            if (!retired) {
                stopRunner();
                retire(new CdcException(ErrorCode.CANCELLED, "The server is stopping.", ""));
                job.close();
            }
        }
    }

    /** Returns once all that the source has committed so far is in the target. */
    public void await(@Nullable Duration timeout) {
        Waiters.Waiter waiter;
        // A pause or the job's end is recorded before the waiters hear of it.
        synchronized (waiters) {
            if (state.state() == State.FINISHED && !passes.isResyncing()) {
                return;
            }
            Failure pause = job.control().pause();
            if (pause != null) {
                throw pauses.errorForWaiters(pause);
            }
            waiter = waiters.add();
        }
        if (!waiter.await(timeout)) {
            String error = state.view().status().error();
            throw JobErrors.refusal(
                    "WAIT JOB timed out: %s has not caught up after %d s."
                            .formatted(job.definition(), requireNonNull(timeout).toSeconds()),
                    error.isEmpty() ? "It runs on; jobs() shows how far it is." : "It is retrying: " + error);
        }
    }

    private void checkExists() {
        if (retired) {
            throw JobErrors.noSuchJob(job.definition().name(), List.of());
        }
    }

    private void checkCanBecome(State wanted) {
        State now = state.state();
        if (now == State.FINISHED) {
            throw JobErrors.refusal(
                    "Can't change job status: %s is FINISHED.".formatted(job.definition()),
                    "Run RESYNC JOB to copy the table again.");
        }
        if ((now == State.PAUSED) == (wanted == State.PAUSED)) {
            throw JobErrors.refusal(
                    "Can't change job status to the same status: %s is already %s.".formatted(job.definition(), now),
                    "");
        }
    }

    private void startIfDue() {
        boolean hasWork = state.state() != State.FINISHED || passes.needsRunner();
        if (!retired && runner == null && state.state() != State.PAUSED && hasWork) {
            runner = JobRunner.start(job, passes, services);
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
        PassActivity activity = state.activity();
        if (activity != null) {
            activity.cancel();
        }
    }

    private void retire(CdcException reason) {
        retired = true;
        job.releaseClaims();
        waiters.close(reason);
    }
}
