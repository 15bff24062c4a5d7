package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.Offsets;
import io.cdcstream.tvf.TargetTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes a job's batches to its target, and stops at whatever would make the two differ unnoticed. */
final class BatchWriter implements AutoCloseable {
    private final Job job;
    private final Target target;
    private final InsertStatement insert;
    private TableSchema schema;
    private InsertPlan plan;
    private @Nullable Sink sink;

    BatchWriter(Job job, Target target, TableSchema schema) {
        this.job = job;
        this.target = target;
        this.insert = job.definition().insert();
        this.schema = schema;
        this.plan = bind(schema);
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
        Progress after = new Progress(
                batch.checkpoint(), before.tally().plus(screened, plan.input().sourceColumns(), copies));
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
        int ignored = 0;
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
                    ignored++;
                    continue;
                }
            }
            kept.add(entry);
        }
        return new Screened(new Batch(kept, batch.checkpoint(), batch.lastCommitTime()), notes, truncations, ignored);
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
        InsertPlan rebound = bind(change.to());
        if (!rebound.equals(plan)) {
            close();
            plan = rebound;
        }
        schema = change.to();
        return note;
    }

    private InsertPlan bind(TableSchema source) {
        JobDefinition definition = job.definition();
        TargetTable table = target.describe(new TableName(definition.targetDatabase(), insert.table()));
        return BoundInsert.bind(
                        insert,
                        job.arguments(),
                        definition.zoneId(),
                        source,
                        table,
                        job.start().pins(),
                        new Report())
                .plan();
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
