package io.cdcstream.job;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.JobStatus.State;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands a job's VERIFY and RESYNC statements to its runner, which makes each {@link Pass}.
 *
 * <p>A RESYNC of the whole job leaves the job's place in the log, so it cannot be taken back: it is stored, and outlasts
 * its statement, a pause and a crash. Any other pass ends with its statement, and its failure is not the job's.
 */
final class Passes {
    private static final Logger LOG = LoggerFactory.getLogger(Passes.class);
    private static final SecureRandom RUNS = new SecureRandom();

    private final Job job;
    private final Services services;
    private final long jobId;
    private final Path resyncFile;
    private volatile Supplier<List<Job>> allJobs = List::of;
    private volatile @Nullable Resync resync;
    private volatile @Nullable PassRequest request;

    /** At first, a crash may have left some. */
    private volatile boolean marksLeft = true;

    /** The runner's way to read and write from this progress on, until the pass or the job ends that. */
    interface Attempt {
        void run(Progress from, Pass pass) throws InterruptedException;
    }

    /** A RESYNC that has passed the checks of CREATE JOB, with their warnings. */
    private record Checked(PassRules rules, List<Warning> standing) {}

    Passes(Job job, long jobId, Services services) {
        this.job = job;
        this.services = services;
        this.jobId = jobId;
        this.resyncFile = services.store().workFolder(jobId).resolveSibling("resync.json");
        this.resync = Resync.read(resyncFile).orElse(null);
    }

    /** Says where to look for other jobs that write the same table. */
    void among(Supplier<List<Job>> jobs) {
        allJobs = jobs;
    }

    // What statements do.

    Result run(PassOptions options) {
        return options.startsOver() ? resync(options) : compare(options);
    }

    private Result compare(PassOptions options) {
        requireFree(options);
        TableSchema schema = job.state().progress().schemaToBind();
        PassRules.of(job, options, schema, allJobs.get()).check(schema);
        PassRequest asked = job.whileStopped(() -> {
            requireFree(options);
            return ask(options);
        });
        return asked.await();
    }

    private void requireFree(PassOptions options) {
        if (job.state().state() == State.PAUSED) {
            throw Job.refusal(
                    "%s is PAUSED, and only a job that follows the log can tell a difference from a change on its way."
                            .formatted(job.definition()),
                    options.kind() == PassOptions.Kind.RESYNC
                            ? "Resume it first, or leave the key range out."
                            : "Resume it first, or run RESYNC JOB to copy the table again.");
        }
        job.state().requireNoActivity();
        if (resync != null) {
            throw Job.refusal("A RESYNC of %s is under way.".formatted(job.definition()), "Run WAIT JOB first.");
        }
    }

    private Result resync(PassOptions options) {
        Checked checked = checkSource(options);
        PassRequest asked = job.whileStopped(() -> {
            checkScratch(checked.rules());
            String table = job.state().progress().schema().id().toString();
            Warning underWay = Warning.raise(Warning.Kind.RESYNCING, table, "", 0, List.of());
            job.restate(checked.standing());
            job.replaceWarnings(List.of(), List.of(underWay));
            store(new Resync(options.extra(), 0, 0, 0, job.state().warnings()));
            job.endPause();
            return ask(options);
        });
        return options.waits() ? asked.await() : Result.Done.OK;
    }

    /** All that CREATE JOB would check, before the job gives anything up. */
    private Checked checkSource(PassOptions options) {
        try (Source source = services.openSource(job.definition(), job.arguments(), new Report())) {
            Findings findings = Cancellable.call(source, () -> source.check(startingOver()));
            if (!findings.problems().isEmpty()) {
                throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, findings.problems());
            }
            TableSchema schema = Cancellable.call(
                    source,
                    () -> source.describe(job.state().progress().schema().id()));
            PassRules rules = PassRules.of(job, options, schema, allJobs.get());
            rules.check(schema);
            job.target().check(rules.plan());
            List<Warning> standing = Stream.concat(findings.warnings().stream(), job.bound(schema).warnings().stream())
                    .map(risk -> Warning.standing(risk.toString()))
                    .toList();
            return new Checked(rules, standing);
        }
    }

    private void checkScratch(PassRules rules) {
        if (!rules.keepsHistory()) {
            marksLeft = true;
            try (Comparison trial = job.target().compare(jobId, rules.plan(), rules.extent(RUNS.nextLong()))) {
                trial.check();
            }
        }
    }

    /** An answer to the target during a RESYNC may bring back a warning from before it, which must then stay. */
    void keepDecisions() {
        Resync stored = resync;
        if (stored != null) {
            store(stored.withoutWarnings(Warning.Kind.DECIDED));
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
    boolean needsRunner() {
        return marksLeft || isResyncing() || open() != null;
    }

    boolean isResyncing() {
        return resync != null;
    }

    /** Whether the runner should end its attempt to make a pass, which needs a finished copy, a whole transaction and no bridge. */
    boolean isDue() {
        Checkpoint checkpoint = job.state().progress().checkpoint();
        Position position = checkpoint.position();
        return open() != null
                && job.state().progress().bridge() == null
                && !checkpoint.copying()
                && (position == null || position.consumed() == 0);
    }

    /** Makes the next attempt if a pass is due, and says whether one was. The target must be settled. */
    boolean runIfDue(Attempt attempt) throws InterruptedException {
        Resync stored = resync;
        if (stored != null) {
            PassRequest asked = open();
            runResync(stored, asked != null ? asked : ask(stored.options()), attempt);
            return true;
        }
        dropMarks();
        PassRequest asked = open();
        if (asked == null) {
            return false;
        }
        Progress from = job.recover();
        if (!isDue() || !asked.take()) {
            return false;
        }
        runComparison(asked, from, attempt);
        return true;
    }

    /** Ends what the runner is waiting for on behalf of a pass. */
    void interrupt() {
        PassRequest asked = open();
        if (asked != null) {
            asked.interrupt();
        }
    }

    /** Tells a statement that is still waiting that the runner is gone. */
    void runnerEnded() {
        PassRequest asked = open();
        if (asked != null) {
            asked.fail(stopped(asked));
        }
    }

    private void runComparison(PassRequest asked, Progress from, Attempt attempt) throws InterruptedException {
        List<Warning> before = job.state().warnings();
        Result result = null;
        CdcException failure = null;
        marksLeft = true;
        try (Pass pass = newPass(asked, from.schema(), RUNS.nextLong())) {
            pass.begin();
            attempt.run(from, pass);
            result = pass.isRead() ? pass.finish(before, 0) : null;
        } catch (RuntimeException e) {
            // If it is the job's own, the next attempt meets it again.
            failure = asked.isInterrupted() ? null : failed(asked, e);
        }
        new Report().attempt(this::dropMarks);
        if (result != null) {
            asked.complete(result);
        } else {
            asked.fail(failure != null ? failure : stopped(asked));
        }
    }

    private void runResync(Resync stored, PassRequest asked, Attempt attempt) throws InterruptedException {
        if (stored.revision() != job.start().revision()) {
            startOver(stored, asked);
            return;
        }
        Progress from = job.recover();
        Result result;
        try (Pass pass = newPass(asked, from.schema(), stored.run())) {
            if (!pass.resume(from.checkpoint())) {
                LOG.warn("The RESYNC of {} begins again, since its scratch table is gone", job.definition());
                store(stored.at(0, 0, 0));
                return;
            }
            if (!pass.isRead()) {
                attempt.run(from, pass);
            }
            if (!pass.isRead()) {
                return;
            }
            result = pass.finish(stored.warnings(), from.tally().copiedRows() - stored.copiedBefore());
        }
        DataFolder.delete(resyncFile);
        resync = null;
        marksLeft = true;
        new Report().attempt(this::dropMarks);
        asked.complete(result);
    }

    /** Each step may be repeated, and none is relied on before the last is stored. */
    private void startOver(Resync stored, PassRequest asked) {
        Progress last = job.recover();
        long run = RUNS.nextLong();
        Checkpoint first;
        try (Source source = services.openSource(job.definition(), job.arguments(), new Report())) {
            asked.onInterrupt(source::close);
            source.release();
            DataFolder.delete(services.store().workFolder(jobId));
            first = source.start(startingOver());
        }
        job.target().dropMarks(jobId);
        job.target().startOver(jobId);
        try (Pass pass = newPass(asked, first.tables().get(0).schema(), run)) {
            pass.begin();
        }
        job.moveTo(first);
        store(stored.at(run, job.start().revision(), last.tally().copiedRows()));
    }

    private Pass newPass(PassRequest asked, TableSchema schema, long run) {
        Pass pass = new Pass(job, job.target(), allJobs, asked.options(), schema, asked.activity(), run);
        asked.onInterrupt(pass::cancel);
        return pass;
    }

    private ReadRequest startingOver() {
        boolean readsLog = job.arguments().offset().readsLog();
        return new ReadRequest(
                List.of(job.state().progress().schema().id()),
                readsLog ? StartOffset.Keyword.INITIAL : StartOffset.Keyword.SNAPSHOT,
                false,
                true);
    }

    private boolean dropMarks() {
        if (marksLeft) {
            job.target().dropMarks(jobId);
            marksLeft = false;
        }
        return true;
    }

    private void store(Resync next) {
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
        return Job.refusal(
                "The %s did not finish: %s %s".formatted(asked.options().kind(), job.definition(), why),
                isResyncing() ? "The RESYNC goes on when the job does." : "");
    }
}
