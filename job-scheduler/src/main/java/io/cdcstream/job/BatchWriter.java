package io.cdcstream.job;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Batch;
import io.cdcstream.data.Column;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a job's batches to its target, each with the progress that it makes. */
final class BatchWriter implements AutoCloseable {
    private final Job job;
    private final Target target;
    private final Screen screen;
    private InsertPlan plan;
    private @Nullable Sink sink;

    BatchWriter(Job job, Target target, Progress from) {
        this.job = job;
        this.target = target;
        this.screen = new Screen(job, from);
        this.plan = screen.plan();
    }

    Set<String> usedColumns() {
        return plan.input().sourceColumns().stream().map(Column::name).collect(toSet());
    }

    boolean appends() {
        return !plan.target().model().keyed();
    }

    /** See {@link Sink#rest}. */
    Duration rest() {
        return sink == null ? Duration.ZERO : sink.rest();
    }

    /** See {@link Screen#leaveBridge}. */
    void leaveBridge() {
        screen.leaveBridge();
    }

    /** Commits the batch, and gives the progress that went with it. */
    Progress write(Batch batch, Progress before, List<CopyStatus> copies) {
        Screen.Passed passed = screen.pass(batch, before.tally().truncations());
        if (!screen.plan().equals(plan)) {
            close();
            plan = screen.plan();
        }
        if (sink == null) {
            sink = target.open(job.definition().id(), plan);
        }
        JobProperties properties = job.properties();
        FilterWindow window = before.tally().window().at(System.currentTimeMillis(), properties);
        Rejects rejects = window.rejects(passed.rows(), properties.maxFilterRatio());
        Tally unfiltered = before.tally()
                .plus(
                        passed,
                        copies,
                        job.control().cleared(),
                        job.state().meter().currentMillis());
        FilterWindow next = window.plus(passed.rows(), 0);
        Supplier<Progress> after =
                () -> before.next(batch.checkpoint(), unfiltered.filtering(rejects, plan.source(), next));
        AtomicReference<Progress> committed = new AtomicReference<>(before);
        sink.apply(
                passed.batch(),
                rejects,
                () -> committed.updateAndGet(any -> after.get()).toState());
        return requireNonNull(committed.get());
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
