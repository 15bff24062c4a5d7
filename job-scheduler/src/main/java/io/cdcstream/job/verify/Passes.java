package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.ResyncOrder;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus.State;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.job.write.BatchWriter;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands a job's VERIFY and RESYNC statements to its runner, and has that make the passes which they and the job's {@link
 * Recopies} call for.
 *
 * <p>A RESYNC without a range skips changes in the log, so it cannot be taken back: it is stored, and outlasts its
 * statement, a pause and a crash. A {@link Verification} ends with its statement, and its failure is not the job's.
 */
public final class Passes {
    private static final Logger LOG = LoggerFactory.getLogger(Passes.class);

    private final Job job;
    private final Services services;
    private final Path workFolder;
    private final Path resyncFile;
    private volatile @Nullable ResyncOrder resync;
    private volatile @Nullable PassRequest request;
    private volatile @Nullable Verification verification;
    private volatile @Nullable PassRound round;

    /** At first, a crash may have left some. */
    private volatile boolean marksLeft = true;

    public Passes(Job job, Services services) {
        this.job = job;
        this.services = services;
        this.workFolder = services.store().workFolder(job.definition().id());
        this.resyncFile = workFolder.resolveSibling("resync.json");
        this.resync = ResyncOrder.read(resyncFile).orElse(null);
    }

    // What statements do.

    /** {@code whileStopped} runs a step with no runner and no other statement on the job. */
    public Result run(PassOptions options, Function<Supplier<PassRequest>, PassRequest> whileStopped) {
        return options.copiesAgain() ? resync(options, whileStopped) : compare(options, whileStopped);
    }

    private Result compare(PassOptions options, Function<Supplier<PassRequest>, PassRequest> whileStopped) {
        requireFree(options);
        Progress progress = job.state().progress();
        for (TableId table : PassScope.requireNamed(job, options, progress.followed())) {
            TableSchema schema = progress.shapeToBind(table);
            PassRules.of(job, options, job.bind(schema)).check(schema);
        }
        PassRequest asked = whileStopped.apply(() -> {
            requireFree(options);
            return ask(options);
        });
        return asked.await();
    }

    private void requireFree(PassOptions options) {
        if (job.definition().isFeed()) {
            throw JobErrors.refusal(
                    "%s is a feed, which has no table to compare with the source.".formatted(job.definition()),
                    "To send the rows again, run RESYNC JOB without a range.");
        }
        if (job.state().state() == State.PAUSED) {
            throw JobErrors.refusal(
                    "%s is PAUSED, and only a job that follows the log can tell a difference from a change on its way."
                            .formatted(job.definition()),
                    options.kind() == PassOptions.Kind.RESYNC
                            ? "Resume it first, or leave the key range out."
                            : "Resume it first, or run RESYNC JOB to copy the table again.");
        }
        job.state().requireNoActivity();
        if (resync != null) {
            throw JobErrors.refusal("A RESYNC of %s is under way.".formatted(job.definition()), "Run WAIT JOB first.");
        }
    }

    private Result resync(PassOptions options, Function<Supplier<PassRequest>, PassRequest> whileStopped) {
        ResyncStart.Checked checked;
        try (Source source = services.openSource(job.definition(), job.arguments(), new Report())) {
            checked = Cancellable.call(source, () -> new ResyncStart(job, source).check(options));
        }
        PassRequest asked = whileStopped.apply(() -> {
            checked.sample().ifPresent(this::checkScratch);
            if (checked.resync().wholeJob()) {
                job.warnings().restate(checked.standing());
            }
            job.warnings().replace(List.of(), warningsOf(checked.resync()));
            ResyncOrder next = checked.resync().withWarnings(job.state().warnings());
            ResyncOrder earlier = resync;
            store(earlier == null ? next : next.after(earlier, job.state().progress()));
            job.endPause();
            return ask(options);
        });
        return options.waits() ? asked.await() : Result.Done.OK;
    }

    private List<Warning> warningsOf(ResyncOrder statement) {
        Warning underWay = Warning.raise(Warning.Kind.RESYNCING, "", "", 0, List.of());
        if (job.definition().isFeed() && statement.skipsLog()) {
            String gap =
                    "RESYNC JOB left out the changes that the paused feed had not read, so its consumers may keep deleted rows.";
            return List.of(underWay, Warning.raise(Warning.Kind.FOUND_EXTRA, "", gap, 0, List.of()));
        }
        return List.of(underWay);
    }

    private void checkScratch(PassRules rules) {
        if (!rules.keepsHistory()) {
            marksLeft = true;
            try (Comparisons trial = job.target().compare(job.definition().id())) {
                trial.of(rules.plan(), rules.extent(Recopies.newRun())).check();
            }
        }
    }

    /** An answer to the target during a RESYNC may bring back a warning from before it, which must then stay. */
    public void keepDecisions() {
        ResyncOrder stored = resync;
        if (stored != null) {
            store(stored.withWarnings(stored.warnings().stream()
                    .filter(warning -> warning.kind() != Warning.Kind.DECIDED)
                    .toList()));
        }
    }

    private PassRequest ask(PassOptions options) {
        PassRequest asked = new PassRequest(job, options);
        request = asked;
        LOG.info("{} of {} has begun", options.kind(), job.definition());
        return asked;
    }

    // What the job and its runner do.

    /** Whether even a job that has finished needs its runner. */
    public boolean needsRunner() {
        return marksLeft || isResyncing() || open() != null;
    }

    public boolean isResyncing() {
        return resync != null;
    }

    /** Whether {@link #takeUpResync} has something to do. */
    public boolean hasNewResync() {
        ResyncOrder stored = resync;
        if (stored != null && open() == null) {
            ask(PassOptions.resync(stored.extra()));
        }
        return stored != null && !stored.isTakenUpBy(job.state().progress());
    }

    /** Each step may be repeated, and none is relied on before the next is stored. The target must be settled. */
    public void takeUpResync(Source source) {
        ResyncStart start = new ResyncStart(job, source);
        ResyncOrder stored = requireNonNull(resync);
        if (stored.wholeJob() && stored.revision() != job.start().revision()) {
            start.startOver(workFolder);
            stored = stored.startedOver(job.start().revision());
            store(stored);
        }
        job.keptPlans().forget();
        BatchWriter.commit(job, start.takeUp(stored, job.state().progress()));
    }

    /** Lets go of a verification whose statement was cancelled. */
    public PassRound newRound() {
        PassRequest asked = open();
        if (asked != null && asked.isInterrupted()) {
            verification = null;
            asked.fail(stopped(asked));
        }
        PassRound next = new PassRound(job);
        round = next;
        return next;
    }

    /** Finishes the passes that are read, and puts those that go on or are due into the round. No sink is open. */
    public Progress advance(PassRound into) {
        Progress progress = job.state().progress();
        ResyncOrder stored = resync;
        PassRequest asked = open();
        try {
            Progress next = new Recopying(job, progress, into, stored, asked).advance();
            progress = next.equals(progress) ? progress : BatchWriter.commit(job, next);
            if (stored == null && asked != null && asked.take()) {
                verify(asked, progress, into);
            }
        } finally {
            marksLeft |= into.hasCompared();
        }
        boolean done = stored == null ? isVerified() : endResyncIfDone(stored, progress, asked);
        try {
            marksLeft = marksLeft && into.dropOtherMarks();
        } finally {
            if (done && asked != null) {
                LOG.info("{} of {} is done: {}", asked.options().kind(), job.definition(), asked.report());
                verification = null;
                asked.complete();
            }
        }
        return progress;
    }

    private void verify(PassRequest asked, Progress progress, PassRound into) {
        Verification known = verification;
        Verification current = known == null ? new Verification(job, asked) : known;
        verification = current;
        asked.onInterrupt(into::cancel);
        current.advance(progress, into);
    }

    private boolean isVerified() {
        Verification current = verification;
        return current != null && current.isDone();
    }

    private boolean endResyncIfDone(ResyncOrder stored, Progress progress, @Nullable PassRequest asked) {
        long left = progress.recopies().in(progress.checkpoint()).stream()
                .filter(recopy -> recopy.extra() != null && stored.covers(recopy.table()))
                .count();
        if (asked != null) {
            asked.report().expect(Math.toIntExact(left));
        }
        if (left > 0) {
            return false;
        }
        List<Warning> now = job.state().warnings();
        boolean equal = progress.followed().stream().allMatch(stored::covers)
                && now.stream()
                        .map(Warning::kind)
                        .noneMatch(Set.of(Warning.Kind.FOUND_DIFFERENT, Warning.Kind.FOUND_EXTRA)::contains);
        PassFindings.Outcome.end(
                job,
                Stream.concat(
                                now.stream().filter(warning -> warning.kind() == Warning.Kind.RESYNCING),
                                equal
                                        ? PassFindings.ofNoTable(stored.warnings(), progress.checkpoint()).stream()
                                        : Stream.empty())
                        .toList());
        PrivateFiles.delete(resyncFile);
        resync = null;
        return true;
    }

    /** Whether the runner should end its attempt, for passes to be finished or begun. */
    public boolean isDue(PassRound current) {
        Progress progress = job.state().progress();
        Verification waiting = verification;
        return current.isOver(progress) || (waiting != null && waiting.isDue(progress));
    }

    /** Ends a verification that the failure has cut short, and says whether that is all there is to do about it. */
    public boolean absorb(RuntimeException failure, PassRound current) {
        job.keptPlans().forget();
        Verification broken = verification;
        if (broken == null || !broken.hasBegun()) {
            return current.isCancelled();
        }
        PassRequest asked = broken.asked();
        boolean outage = failure instanceof CdcException known && known.code().isTransient();
        if (outage && !current.isCancelled() && broken.outlastsOutage()) {
            LOG.info(
                    "{} of {} begins its unfinished tables again",
                    asked.options().kind(),
                    job.definition());
            return false;
        }
        // If the failure is the job's own, the next attempt meets it again.
        verification = null;
        asked.fail(current.isCancelled() ? stopped(asked) : failed(asked, failure));
        return true;
    }

    /** Ends what the runner is waiting for on behalf of a pass. */
    public void interrupt() {
        PassRound current = round;
        if (current != null) {
            current.cancel();
        }
    }

    /** Tells a statement that is still waiting that the runner is gone. */
    public void runnerEnded() {
        job.keptPlans().forget();
        verification = null;
        PassRequest asked = open();
        if (asked != null) {
            asked.fail(stopped(asked));
        }
    }

    private void store(ResyncOrder next) {
        next.write(resyncFile);
        resync = next;
    }

    private @Nullable PassRequest open() {
        PassRequest asked = request;
        return asked == null || asked.isOver() ? null : asked;
    }

    private CdcException failed(PassRequest asked, RuntimeException cause) {
        String reason = Failure.of(cause).message();
        LOG.warn("{} of {} failed: {}", asked.options().kind(), job.definition(), reason);
        return new CdcException(
                cause instanceof CdcException known ? known.code() : ErrorCode.INVALID_STATEMENT,
                "The %s of %s failed. %s".formatted(asked.options().kind(), job.definition(), reason),
                "Then run the statement again.",
                cause);
    }

    private CdcException stopped(PassRequest asked) {
        Failure pause = job.control().pause();
        String why = pause != null ? "is PAUSED. " + pause.message() : "was paused, dropped, stopped or resynced.";
        return JobErrors.refusal(
                "The %s did not finish: %s %s".formatted(asked.options().kind(), job.definition(), why),
                isResyncing() ? "The RESYNC goes on when the job does." : "");
    }
}
