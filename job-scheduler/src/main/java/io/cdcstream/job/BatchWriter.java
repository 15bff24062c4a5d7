package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.Offsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes a job's batches to its target, and stops at whatever would make the two differ unnoticed. */
final class BatchWriter implements AutoCloseable {
    private final Job job;
    private final Target target;
    private TableSchema schema;
    private InsertPlan plan;
    private @Nullable Sink sink;

    BatchWriter(Job job, Target target, TableSchema schema) {
        this.job = job;
        this.target = target;
        this.schema = schema;
        this.plan = job.bind(schema);
    }

    boolean appends() {
        return !plan.target().model().keyed();
    }

    /** See {@link Sink#rest}. */
    Duration rest() {
        return sink == null ? Duration.ZERO : sink.rest();
    }

    /** Commits the batch, and gives the progress that went with it. */
    Progress write(Batch batch, Progress before, List<CopyStatus> copies) {
        Screened screened = screen(batch, before.tally().truncations());
        Progress after = before.next(
                batch.checkpoint(),
                before.tally().plus(screened, copies, job.control().cleared(), job.state().meter().currentMillis()));
        if (sink == null) {
            sink = target.open(job.definition().id(), plan);
        }
        sink.apply(screened.batch(), after.toState());
        return after;
    }

    private Screened screen(Batch batch, long earlierTruncations) {
        List<Entry> kept = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        int truncations = 0;
        List<Warning> warnings = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof Entry.SchemaChange change) {
                follow(change).ifPresent(notes::add);
            } else if (entry instanceof TableChanges changes && changes.schema().version() != schema.version()) {
                // A reader that resumes inside a transaction does not repeat the schema changes that it had passed.
                follow(new Entry.SchemaChange(schema, changes.schema(), ""));
            } else if (entry instanceof Entry.Truncate truncate) {
                truncations++;
                boolean applied = applies(truncate, earlierTruncations + truncations);
                notes.add("A TRUNCATE of %s was %s.".formatted(truncate.table(), applied ? "applied" : "ignored"));
                if (!applied) {
                    warnings.add(Warning.raise(Warning.Kind.IGNORED_TRUNCATE, truncate.table().toString(), "", 1, List.of()));
                    continue;
                }
            }
            if (entry instanceof TableChanges changes) {
                warnings.addAll(ValueWarnings.of(changes, plan));
            }
            kept.add(entry);
        }
        return new Screened(new Batch(kept, batch.checkpoint(), batch.lastCommitTime()), notes, warnings, truncations);
    }

    private boolean applies(Entry.Truncate truncate, long number) {
        String after = Offsets.format(truncate.after());
        return switch (job.onTruncate(number)) {
            case APPLY -> true;
            case IGNORE -> false;
            case STOP ->
                throw new TruncationStop(
                        job.definition().name(), truncate.table(), plan.target().name(), number, after);
        };
    }

    private Optional<String> follow(Entry.SchemaChange change) {
        Optional<String> note = SchemaChanges.judge(change, plan);
        InsertPlan rebound = job.bind(change.to());
        if (!rebound.equals(plan)) {
            close();
            plan = rebound;
        }
        schema = change.to();
        return note;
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
