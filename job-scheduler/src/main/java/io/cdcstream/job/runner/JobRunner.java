package io.cdcstream.job.runner;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.PauseException;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.verify.PassRound;
import io.cdcstream.job.verify.Passes;
import io.cdcstream.job.write.BatchWriter;
import io.cdcstream.job.write.TablePlans;
import io.cdcstream.job.write.TableRoster;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread of a running job. It makes one attempt after another, each from the checkpoint that the target holds. */
final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(15);
    private static final Duration GRACE = Duration.ofSeconds(1);

    /** Longer, since a commit that is cut short leaves a doubt, which a long pause may make the user's to resolve. */
    private static final Duration TARGET_GRACE = Duration.ofSeconds(5);

    private final Job job;
    private final Passes passes;
    private final Services services;
    private final Thread thread;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final BatchNarrowing narrowing;
    private volatile @Nullable Source source;

    private JobRunner(Job job, Passes passes, Services services) {
        this.job = job;
        this.passes = passes;
        this.services = services;
        this.narrowing = new BatchNarrowing(job.definition().name(), this::isStopping);
        this.thread = new Thread(this::run, "cdc-job-" + job.definition().id());
        thread.setDaemon(true);
    }

    static JobRunner start(Job job, Passes passes, Services services) {
        JobRunner runner = new JobRunner(job, passes, services);
        services.budget().join();
        job.state().runnerStarted();
        runner.thread.start();
        return runner;
    }

    private void askToStop() {
        stopping.countDown();
        passes.interrupt();
    }

    /** Lets a commit under way end. The thread is never interrupted, which could close a file under the target. */
    void stop() {
        askToStop();
        long asked = System.nanoTime();
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join(GRACE.toMillis());
            } catch (InterruptedException e) {
                interrupted = true;
            }
            Source stuck = source;
            if (stuck != null) {
                stuck.close();
            }
            if (System.nanoTime() - asked > TARGET_GRACE.toNanos()) {
                job.target().interrupt(job.definition().id());
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean hasEnded() {
        return !thread.isAlive();
    }

    private boolean isStopping() {
        return stopping.getCount() == 0;
    }

    private void run() {
        try {
            retryUntilStopped();
        } catch (InterruptedException | RuntimeException | Error e) {
            if (!isStopping()) {
                Failure failure = Failure.of(e);
                job.pauses().pauseFor(failure);
                LOG.warn("{} is paused: {}", job.definition(), failure.message(), isDefect(e) ? e : null);
            }
        } finally {
            services.budget().leave();
            passes.runnerEnded();
        }
    }

    private static boolean isDefect(Throwable failure) {
        return !(failure instanceof PauseException)
                && CdcException.from(failure).code() == ErrorCode.INTERNAL;
    }

    private void retryUntilStopped() throws InterruptedException {
        Duration backoff = FIRST_BACKOFF;
        while (!isStopping()) {
            long began = System.nanoTime();
            long rowsBefore = job.state().progress().tally().scannedRows();
            try {
                if (playRound()) {
                    job.finished();
                    return;
                }
            } catch (CdcException e) {
                if (!e.code().isTransient() || isStopping()) {
                    throw e;
                }
                if (job.state().progress().tally().scannedRows() > rowsBefore
                        || System.nanoTime() - began > LONGEST_BACKOFF.toNanos()) {
                    backoff = FIRST_BACKOFF;
                }
                job.pauses().retryAfter(Failure.of(e));
                LOG.warn(
                        "{} failed, and tries again in {} ms: {}",
                        job.definition(),
                        backoff.toMillis(),
                        e.getMessage());
                if (!stopping.await(backoff.toNanos(), TimeUnit.NANOSECONDS)) {
                    backoff = Collections.min(List.of(backoff.multipliedBy(2), LONGEST_BACKOFF));
                }
            }
        }
    }

    /** Does what can only be done between two readers, and then makes an attempt. Says whether the job has finished. */
    private boolean playRound() throws InterruptedException {
        PassRound round = passes.newRound();
        try (round) {
            job.target().settle(job.definition().id());
            job.recover();
            if (job.isNewlyMoved()) {
                job.target().startOver(job.definition().id());
            }
            if (passes.hasNewResync()) {
                withSource(passes::takeUpResync);
            }
            Progress recovered = job.state().progress();
            if (recovered.isAtBoundary() && !recovered.checkpoint().finished()) {
                withSource(opened -> updateTables(recovered, opened));
            }
            Progress progress = passes.advance(round);
            if (progress.checkpoint().finished() && round.isEmpty()) {
                return true;
            }
            attempt(progress, round);
        } catch (RuntimeException e) {
            if (!passes.absorb(e, round)) {
                throw e;
            }
        }
        return false;
    }

    private void withSource(Consumer<Source> work) {
        try (Source opened = services.openSource(job.definition(), job.arguments(), new Report())) {
            source = opened;
            work.accept(opened);
        } finally {
            source = null;
        }
    }

    private void updateTables(Progress progress, Source opened) {
        TableRoster roster = new TableRoster(job, opened);
        Progress amended = roster.amend(progress);
        if (!amended.equals(job.state().progress())) {
            job.keptPlans().forget();
            BatchWriter.commit(job, amended);
        }
        roster.releaseOthers(amended);
    }

    /** Returns when the job is stopping or finished, or should go on with another reader. */
    private void attempt(Progress from, PassRound round) throws InterruptedException {
        long batchBytes = services.budget().batchBytes();
        Arguments.Snapshot snapshot = job.arguments().snapshot();
        try (Source opened = services.openSource(job.definition(), job.arguments(), new Report());
                BatchWriter writer = new BatchWriter(job, from)) {
            source = opened;
            List<InsertPlan> plans = writer.plans().all();
            ReaderOptions options = new ReaderOptions(
                    snapshot.splitRows(),
                    snapshot.parallelism(),
                    snapshot.backfill()
                            || round.compares()
                            || !from.recopies().tables().isEmpty(),
                    plans.stream().anyMatch(plan -> !plan.target().model().keyed()),
                    batchBytes,
                    services.store().workFolder(job.definition().id()),
                    job.throttle(),
                    round.compares() ? ReaderOptions.ANY_NUMBER : narrowing.batchTransactions(),
                    job.form().usedColumns(plans),
                    job.form().findsTables() || plans.stream().allMatch(TablePlans::canStartOver));
            try (JobReader reader = new JobReader(opened, from.checkpoint(), options, round)) {
                job.state().startedReading();
                Pump pump = new Pump(job, services, opened, reader, writer, from);
                try {
                    while (!isStopping()
                            && goesOn(pump, round, services.budget().outdates(batchBytes))
                            && (round.compares() || !narrowing.ends(opened, pump.position()))) {
                        pump.step();
                    }
                } catch (RuntimeException e) {
                    if (round.compares() || isStopping()) {
                        throw e;
                    }
                    narrowing.judge(e, pump.position(), pump.unwritten(), reader);
                }
            }
        } finally {
            source = null;
        }
    }

    private boolean goesOn(Pump pump, PassRound round, boolean outdated) {
        return (!pump.finished() || round.compares())
                && !outdated
                && !round.isCancelled()
                && !pump.yields(passes.isDue(round));
    }
}
