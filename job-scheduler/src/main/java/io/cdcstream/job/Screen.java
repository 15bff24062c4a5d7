package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at each batch before it is written, and stops at whatever would make source and target differ unnoticed. */
final class Screen {
    private final Job job;
    private TableSchema schema;
    private @Nullable Bridge bridge;
    private InsertPlan plan;
    private int carriedVersion;

    /**
     * A batch that may be applied, with the truncations that are to be ignored taken out.
     *
     * @param truncations counts those too
     */
    record Passed(Batch batch, List<String> notes, List<Warning> warnings, int truncations) {
        long rows() {
            return batch.entries().stream()
                    .mapToLong(entry -> entry instanceof TableChanges changes ? changes.size() : 0)
                    .sum();
        }
    }

    Screen(Job job, Progress from) {
        this.job = job;
        this.schema = from.schema();
        this.bridge = from.bridge();
        this.plan = job.bind(from.schemaToBind());
    }

    /** That for the last batch that passed. */
    InsertPlan plan() {
        return plan;
    }

    Passed pass(Batch batch, long earlierTruncations) {
        List<Entry> kept = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        List<Warning> warnings = new ArrayList<>();
        int truncations = 0;
        for (Entry entry : batch.entries()) {
            if (entry instanceof Entry.SchemaChange change) {
                follow(change, warnings).ifPresent(notes::add);
                kept.add(change);
            } else if (entry instanceof TableChanges changes) {
                kept.add(pass(changes, warnings));
            } else {
                truncations++;
                boolean applied = applies(entry, earlierTruncations + truncations);
                notes.add("A TRUNCATE of %s was %s.".formatted(entry.table(), applied ? "applied" : "ignored"));
                if (applied) {
                    kept.add(entry);
                } else {
                    warnings.add(Warning.raise(
                            Warning.Kind.IGNORED_TRUNCATE, entry.table().toString(), "", 1, List.of()));
                }
            }
        }
        return new Passed(new Batch(kept, batch.checkpoint(), batch.lastCommitTime()), notes, warnings, truncations);
    }

    private TableChanges pass(TableChanges logged, List<Warning> warnings) {
        if (logged.schema().version() != schema.version()) {
            // A reader that resumes inside a transaction does not repeat the schema changes that it had passed.
            follow(new Entry.SchemaChange(schema, logged.schema(), ""), warnings);
        }
        TableChanges changes = logged;
        if (bridge != null && !bridge.fits(schema)) {
            changes = carryOver(logged, bridge, warnings);
        }
        warnings.addAll(ValueWarnings.of(changes, plan));
        return changes;
    }

    /** The INSERT is bound to an older shape only when rows of it come, since it may not work for that. */
    private TableChanges carryOver(TableChanges logged, Bridge across, List<Warning> warnings) {
        TableSchema wider = across.widen(schema);
        if (carriedVersion != schema.version()) {
            plan = job.bind(wider);
            carriedVersion = schema.version();
        }
        List<String> missing = across.missingIn(schema);
        if (missing.isEmpty()) {
            return logged;
        }
        String cause = "Changes from when %s had no column %s read it as NULL."
                .formatted(schema.id(), String.join(" or ", missing));
        warnings.add(Warning.raise(Warning.Kind.ALTERED, schema.id().toString(), cause, 0, List.of()));
        return logged.widened(wider);
    }

    private boolean applies(Entry truncate, long number) {
        return switch (job.onTruncate(number)) {
            case APPLY -> true;
            case IGNORE -> false;
            case STOP ->
                throw new Stop(Failure.ofTruncation(
                        job.definition().name(), truncate.table(), plan.target().name(), number));
        };
    }

    /** Call when the job has caught up. Throws if the table has changed again since ALTER JOB saw it. */
    void leaveBridge() {
        if (bridge != null && !bridge.fits(schema)) {
            judge(new Entry.SchemaChange(bridge.schema(), schema, ""));
        }
        bridge = null;
    }

    private Optional<String> follow(Entry.SchemaChange change, List<Warning> warnings) {
        TableSchema to = change.to();
        Optional<String> note = Optional.empty();
        try {
            note = bridge == null || bridge.fits(schema) ? judge(change) : note;
        } catch (Stop harmful) {
            if (bridge == null || !bridge.spans(schema, to)) {
                throw harmful;
            }
            warnings.add(Warning.raise(Warning.Kind.ALTERED, to.id().toString(), Bridge.PAST_DDL, 0, List.of()));
        }
        plan = job.bind(bridge == null ? to : bridge.toBind(to));
        schema = to;
        return note;
    }

    private Optional<String> judge(Entry.SchemaChange change) {
        try {
            return SchemaChanges.judge(change, plan);
        } catch (CdcException harmful) {
            throw new Stop(
                    Failure.ofSchemaChange(harmful.getMessage(), change.to().version()));
        }
    }
}
