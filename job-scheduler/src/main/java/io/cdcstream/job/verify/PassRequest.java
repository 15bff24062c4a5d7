package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.PassActivity;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pass that was asked for, between the statement that waits for it and the runner that makes it. */
public final class PassRequest {
    private static final Logger LOG = LoggerFactory.getLogger(PassRequest.class);
    private static final int CLEAN_UP_SECONDS = 10;

    private final PassOptions options;
    private final PassActivity activity;
    private final PassReport report;
    private final CompletableFuture<Result> outcome = new CompletableFuture<>();
    private Runnable interruption = () -> {};
    private boolean interrupted;
    private boolean taken;

    PassRequest(Job job, PassOptions options) {
        this.options = options;
        // The runner passes its own end on, once it can tell the failures that follow from others.
        this.activity = job.state().begin(JobStatus.Phase.valueOf(options.kind().name()), () -> {});
        this.report = new PassReport(options, activity);
    }

    PassOptions options() {
        return options;
    }

    /** For the runner's thread. */
    PassReport report() {
        return report;
    }

    Result await() {
        try {
            return outcome.get();
        } catch (ExecutionException e) {
            throw CdcException.from(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            if (options.copiesAgain()) {
                Thread.currentThread().interrupt();
                throw new CdcException(
                        ErrorCode.CANCELLED,
                        "The wait was cancelled, and the RESYNC goes on.",
                        "PAUSE JOB holds it, and WAIT JOB waits for it.",
                        e);
            }
            cancel();
            throw CdcException.interrupted(e);
        }
    }

    /** Waits a little for the runner to let go, so that the next statement finds the job free. */
    private void cancel() {
        interrupt();
        synchronized (this) {
            if (!taken) {
                fail(new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", ""));
            }
        }
        try {
            outcome.get(CLEAN_UP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            LOG.debug("A cancelled pass has ended, or is left to the runner", e);
        }
    }

    /** False if it was cancelled first. */
    synchronized boolean take() {
        taken = !isOver();
        return taken;
    }

    /** Says how to end what the runner does next, which may have to be ended at once. */
    synchronized void onInterrupt(Runnable action) {
        interruption = action;
        if (interrupted) {
            action.run();
        }
    }

    synchronized void interrupt() {
        interrupted = true;
        interruption.run();
    }

    synchronized boolean isInterrupted() {
        return interrupted;
    }

    boolean isOver() {
        return outcome.isDone();
    }

    void complete() {
        activity.close();
        outcome.complete(report.result());
    }

    void fail(CdcException reason) {
        activity.close();
        outcome.completeExceptionally(reason);
    }
}
