package io.cdcstream.job.live;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.FailureCode;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.target.Target;
import io.cdcstream.tvf.OnTruncate;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records why a job fails or is paused, and when that ends. Its runner calls this, and statements do while it has none.
 *
 * <p>A job that tries to resume by itself counts as paused until it gets past the failure, so its status does not flicker.
 */
public final class Pauses {
    private static final Logger LOG = LoggerFactory.getLogger(Pauses.class);

    private final JobFile file;
    private final JobState state;
    private final Waiters waiters;
    private final Supplier<Target> target;
    private volatile boolean endedByItself;

    Pauses(JobFile file, JobState state, Waiters waiters, Supplier<Target> target) {
        this.file = file;
        this.state = state;
        this.waiters = waiters;
        this.target = target;
    }

    /** Null unless the job is paused. */
    @Nullable
    public Failure reason() {
        return file.current().control().pause();
    }

    /** Null unless the job is paused and will try again by itself. */
    public Failure.@Nullable AutoResume nextTry() {
        Failure pause = reason();
        return pause == null ? null : pause.autoResume();
    }

    public boolean isTryDue(long nowMillis) {
        Failure.AutoResume next = nextTry();
        return next != null && next.dueMillis() <= nowMillis;
    }

    // What statements do.

    /** A job that has failed or finished keeps that state, and no longer tries to resume. */
    public void byHand() {
        endedByItself = false;
        if (reason() == null && state.state() != JobStatus.State.FINISHED) {
            state.canceled();
            file.note(JobRecord.Control::plusCanceled);
            halt(Failure.byHand());
        }
        file.save(record -> record.withControl(JobRecord.Control::withoutAutoResume));
        LOG.info("{} was paused by PAUSE JOB", job());
    }

    /** {@code decision} is about the truncation that paused the job, and {@code forTarget} answers the target. */
    public void end(@Nullable OnTruncate decision, Map<String, String> forTarget) {
        Failure pause = reason();
        Long truncation = pause == null ? null : pause.truncation();
        if (decision != null && truncation == null) {
            throw JobErrors.refusal(
                    "%s was not paused by a TRUNCATE, so on_truncate has nothing to decide.".formatted(job()),
                    "Resume it without PROPERTIES.");
        }
        if (!forTarget.isEmpty()) {
            // The target's warning may read like one that was cleared.
            file.save(record -> record.withControl(control -> control.withCleared(control.cleared().stream()
                    .filter(warning -> warning.kind() != Warning.Kind.DECIDED)
                    .toList())));
            forTarget.forEach((property, answer) -> target.get().decide(job().id(), property, answer));
        }
        file.save(record -> record.withControl(control -> decision == null || truncation == null
                ? control.withPause(null)
                : control.withPause(null).withTruncations(Map.of(truncation, decision))));
        endedByItself = false;
        LOG.info("{} was resumed", job());
    }

    /** True once after the job has resumed by itself, unless a statement has paused or resumed it since. */
    public boolean takeEndedByItself() {
        boolean ended = endedByItself;
        endedByItself = false;
        return ended;
    }

    public void halt(Failure reason) {
        file.note(control -> control.withPause(reason));
        waiters.failAll(errorForWaiters(reason));
    }

    public CdcException errorForWaiters(Failure reason) {
        return JobErrors.refusal(
                "WAIT JOB failed: %s is PAUSED. %s".formatted(job(), reason.message()),
                reason.code() == FailureCode.MANUAL_PAUSE_ERR ? "Run RESUME JOB first." : "");
    }

    // What the runner does.

    /** The attempt under way has got further than the one that failed, if any did. */
    public void gotOn() {
        boolean wasRetrying = state.gotPastFailure();
        if (endByItself() || wasRetrying) {
            LOG.info("{} has recovered", job());
        }
    }

    /** The source or the target is away. If the job was paused, that was for something else. */
    public void retryAfter(Failure failure) {
        file.note(JobRecord.Control::plusFailed);
        state.failed(failure, true);
        endByItself();
    }

    public void pauseFor(Failure failure) {
        Failure reason = failure.following(reason());
        file.note(control -> control.plusFailed().withPause(reason));
        state.failed(reason, false);
        file.saveIfPossible();
        waiters.failAll(errorForWaiters(reason));
    }

    private boolean endByItself() {
        if (nextTry() == null) {
            return false;
        }
        endedByItself = true;
        file.note(control -> control.withPause(null));
        file.saveIfPossible();
        return true;
    }

    private JobDefinition job() {
        return file.current().definition();
    }
}
