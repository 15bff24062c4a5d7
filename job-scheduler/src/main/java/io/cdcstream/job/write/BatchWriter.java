package io.cdcstream.job.write;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.FilterWindow;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.ProgressStore;
import io.cdcstream.job.state.Tally;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.source.Source;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a job's batches to its target, each with the progress that it makes. */
public final class BatchWriter implements AutoCloseable {
    private final Job job;
    private final ProgressNews news = new ProgressNews();
    private final RowEstimates estimates = new RowEstimates();
    private final TablePlans plans;
    private final BatchScreen screen;
    private List<InsertPlan> openedWith = List.of();
    private @Nullable Sink sink;

    public BatchWriter(Job job, Progress from) {
        this.job = job;
        this.plans = new TablePlans(job, from, news);
        this.screen = new BatchScreen(job, plans, news);
    }

    /** Commits the progress without any rows, while no sink is open. Gives it as it was committed. */
    public static Progress commit(Job job, Progress progress) {
        Instant started = Instant.now();
        try (BatchWriter writer = new BatchWriter(job, progress)) {
            Progress committed = writer.write(new Batch(List.of(), progress.checkpoint(), null), progress, List.of());
            job.state().committed(committed, started);
            job.holdTerritory(committed);
            return committed;
        }
    }

    public TablePlans plans() {
        return plans;
    }

    /** See {@link Sink#rest}. */
    public Duration rest() {
        return sink == null ? Duration.ZERO : sink.rest();
    }

    /** Comes before {@link #write} for each batch of a reader; see {@link TablePlans#follow}. */
    public Batch follow(Batch batch, Source source) {
        estimates.gather(batch.checkpoint(), source);
        return plans.follow(batch, source);
    }

    /** Whether even a batch with no entries has something to commit. */
    public boolean hasNews() {
        return !news.isEmpty();
    }

    /** Commits the batch, and gives the progress that went with it. */
    public Progress write(Batch batch, Progress last, List<CopyStatus> copies) {
        BatchScreen.Passed passed = screen.pass(batch, last.tally().truncations());
        // Whatever a user did to those tables' rows, the copy makes up for it.
        news.toCopy().forEach(table -> job.target().startOver(job.definition().id(), plans.of(table)));
        Progress before = news.addTo(last, job.control().cleared());
        JobProperties properties = job.properties();
        FilterWindow window = before.tally().window().at(System.currentTimeMillis(), properties);
        Rejects rejects = window.rejects(passed.rows(), properties.maxFilterRatio());
        Tally unfiltered = before.tally()
                .plus(
                        passed.batch(),
                        passed.truncations(),
                        estimates.fill(copies),
                        job.state().meter().currentMillis());
        FilterWindow next = window.plus(passed.rows(), 0);
        Supplier<Progress> after = () -> before.next(batch.checkpoint(), unfiltered.filtering(rejects, next));
        AtomicReference<Progress> committed = new AtomicReference<>(before);
        ProgressStore store = job.progressStore();
        sink().apply(passed.batch(), rejects, () -> store.toState(committed.updateAndGet(any -> after.get())));
        store.committed();
        return requireNonNull(committed.get());
    }

    private Sink sink() {
        if (!plans.all().equals(openedWith)) {
            close();
        }
        openedWith = plans.all();
        if (sink == null) {
            sink = job.target().open(job.definition().id(), openedWith);
        }
        return sink;
    }

    @Override
    public void close() {
        Sink open = sink;
        sink = null;
        if (open != null) {
            open.close();
        }
    }
}
