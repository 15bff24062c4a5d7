package io.cdcstream.job.live;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.form.ParsedJob;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.FailureCode;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.Tally;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.JobStatus.Phase;
import io.cdcstream.job.status.JobStatus.State;
import io.cdcstream.job.status.JobView;
import io.cdcstream.job.status.LagMeter;
import io.cdcstream.job.status.PassActivity;
import io.cdcstream.job.status.Task;
import io.cdcstream.job.status.TimeForecast;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a job's runner and its statements have found out. Its monitor is never held over I/O, so a view never waits. */
public final class JobState {
    private static final Logger LOG = LoggerFactory.getLogger(JobState.class);
    private static final int TASKS_KEPT = 100;

    private final JobFile file;
    private final Services services;
    private final LagMeter meter = new LagMeter();
    private final RefusedTables refusals = new RefusedTables();
    private final TimeForecast copyPace = new TimeForecast();
    private final Deque<Task> tasks = new ArrayDeque<>();
    private Progress progress;
    private boolean reading;
    private @Nullable Failure retrying;
    private @Nullable Failure lastFailure;
    private @Nullable PassActivity activity;
    private @Nullable String obstacle;

    /** When a copy last got on, or was free to. */
    private long copyMovedNanos = System.nanoTime();

    JobState(JobFile file, Services services) {
        this.file = file;
        this.services = services;
        this.progress = Progress.at(file.current().start());
        Failure pause = file.current().control().pause();
        this.lastFailure = pause == null || pause.code() == FailureCode.MANUAL_PAUSE_ERR ? null : pause;
    }

    public LagMeter meter() {
        return meter;
    }

    public RefusedTables refusals() {
        return refusals;
    }

    /** As last committed or recovered. */
    public synchronized Progress progress() {
        return progress;
    }

    public synchronized State state() {
        if (progress.checkpoint().finished()) {
            return State.FINISHED;
        }
        return file.current().control().pause() != null ? State.PAUSED : reading ? State.RUNNING : State.PENDING;
    }

    // What the runner reports.

    synchronized void recovered(Progress found) {
        progress = found;
    }

    public synchronized void runnerStarted() {
        copyMovedNanos = System.nanoTime();
    }

    public synchronized void startedReading() {
        reading = true;
        obstacle = null;
        copyPace.reset();
        copyPace.record(progress.tally().copying().rows(), System.nanoTime());
    }

    public synchronized void committed(Progress next, Instant started) {
        add(Task.committed(services.ids().next(), started, progress, next));
        if (progress.checkpoint().copying() && !next.checkpoint().copying()) {
            LOG.info("{} has finished its copy", file.current().definition());
        }
        if (!progress.checkpoint().copying() || hasCopiedMore(next)) {
            copyMovedNanos = System.nanoTime();
        }
        progress = next;
        copyPace.record(next.tally().copying().rows(), System.nanoTime());
    }

    /** An empty table ends its copy without a row. */
    private boolean hasCopiedMore(Progress next) {
        return next.tally().copiedRows() != progress.tally().copiedRows()
                || unfinishedCopies(next) != unfinishedCopies(progress);
    }

    private static long unfinishedCopies(Progress progress) {
        return progress.checkpoint().tables().stream()
                .filter(table -> table.copy() != null)
                .count();
    }

    public synchronized void sawObstacle(@Nullable String seen) {
        obstacle = seen;
    }

    /** An attempt has got past the failure of the last. Says whether there was one. */
    synchronized boolean gotPastFailure() {
        boolean was = retrying != null;
        retrying = null;
        return was;
    }

    synchronized void failed(Failure failure, boolean willRetry) {
        add(Task.ended(services.ids().next(), Task.Status.FAILED, failure.message(), progress));
        lastFailure = failure;
        retrying = willRetry ? failure : null;
        reading &= willRetry;
        if (failure.code() == FailureCode.GET_REMOTE_DATA_ERROR) {
            meter.sawNothing(failure.millis());
        } else if (!willRetry) {
            meter.outdate();
        }
        copyPace.reset();
    }

    synchronized void canceled() {
        add(Task.ended(services.ids().next(), Task.Status.CANCELED, "", progress));
        retrying = null;
        reading = false;
        copyPace.reset();
    }

    private void add(Task task) {
        if (tasks.size() == TASKS_KEPT) {
            tasks.removeFirst();
        }
        tasks.addLast(task);
        services.counters().updateAndGet(counters -> counters.plus(task));
    }

    // Activities.

    /** One at a time. {@code cancel} is run, and must not wait, if the job is dropped or the server stops meanwhile. */
    public synchronized PassActivity begin(Phase phase, Runnable cancel) {
        requireNoActivity();
        activity = new PassActivity(phase, cancel, this::end);
        return activity;
    }

    public synchronized void requireNoActivity() {
        if (activity != null) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "A %s of %s is under way."
                            .formatted(activity.phase(), file.current().definition()),
                    "Wait for it to end, or cancel it.");
        }
    }

    public synchronized @Nullable PassActivity activity() {
        return activity;
    }

    private synchronized void end(PassActivity ended) {
        if (ended.equals(activity)) {
            activity = null;
        }
    }

    // What there is to show.

    /** Those that stand, wherever they were raised. */
    public synchronized List<Warning> warnings() {
        List<Warning> cleared = file.current().control().cleared();
        // No pass could end those about a table that the job no longer has.
        Set<String> left = progress.tables().values().stream()
                .filter(TableState::hasLeft)
                .map(state -> state.id().toString())
                .collect(toSet());
        return raisedWarnings()
                .filter(warning -> !cleared.contains(warning))
                .filter(warning -> warning.kind() == Warning.Kind.REFUSED_TABLE || !left.contains(warning.table()))
                .toList();
    }

    /** Including the cleared ones that are still stored. */
    synchronized Stream<Warning> raisedWarnings() {
        ParsedJob current = file.current();
        List<Warning> decided = services
                .targetOf(current.definition())
                .warnings(current.definition().id())
                .stream()
                .map(Warning::decided)
                .toList();
        List<Warning> ofSource = progress.checkpoint().tables().stream()
                .flatMap(table -> table.schema().warnings().stream())
                .map(Warning::standing)
                .toList();
        List<Warning> refused = refusals.reasons().entrySet().stream()
                .map(table -> Warning.refused(table.getKey(), table.getValue()))
                .toList();
        return Stream.of(
                        refused,
                        current.start().warnings(),
                        ofSource,
                        progress.tally().warnings(),
                        decided)
                .flatMap(List::stream)
                .distinct();
    }

    public synchronized JobView view() {
        ParsedJob current = file.current();
        Tally tally = progress.tally();
        State state = state();
        Phase phase = state == State.FINISHED ? Phase.FINISHED : Phase.LOG;
        JobStatus.Work work = null;
        List<Recopies.Recopy> recopies = progress.recopies().in(progress.checkpoint());
        if (activity != null) {
            phase = activity.phase();
            work = activity.work();
        } else if (progress.copying()) {
            phase = recopies.isEmpty() ? Phase.SNAPSHOT : Phase.RESYNC;
            work = new JobStatus.Work(
                    tally.copying().rows(),
                    tally.copying().estimatedRows(),
                    copyPace.timeLeft(tally.copying().estimatedRows(), System.nanoTime()));
        }
        long applied = Math.max(tally.currentMillis(), tally.lastEventMillis());
        Failure pause = current.control().pause();
        return new JobView(
                current,
                state,
                phase,
                work,
                progress,
                meter.read(
                        System.currentTimeMillis(),
                        applied == 0 ? current.definition().createdMillis() : applied),
                state == State.FINISHED ? null : pause != null ? pause : retrying,
                lastFailure,
                reading && retrying == null ? obstacle : null,
                progress.checkpoint().copying() ? Duration.ofNanos(System.nanoTime() - copyMovedNanos) : Duration.ZERO,
                withRecopies(warnings(), recopies),
                refusals.reasons().keySet(),
                List.copyOf(tasks));
    }

    /** These are never stored or cleared, and a RESYNC JOB has one warning for all its tables. */
    private static List<Warning> withRecopies(List<Warning> warnings, List<Recopies.Recopy> recopies) {
        if (warnings.stream().anyMatch(warning -> warning.kind() == Warning.Kind.RESYNCING)) {
            return warnings;
        }
        Stream<Warning> due = recopies.stream()
                .map(recopy ->
                        new Warning(Warning.Kind.RESYNCING, recopy.table().toString(), "", 0, List.of(), 0));
        return Stream.concat(warnings.stream(), due).toList();
    }
}
