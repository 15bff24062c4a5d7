package io.cdcstream.job.review;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.SchemaBridge;
import io.cdcstream.job.state.SchemaChanges;
import io.cdcstream.job.target.Target;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Binds the INSERT of an altered job, and works out the bridge to the table that it is for. */
record InsertReview(
        AlterRequest amendment, Arguments arguments, JobRecord stored, Progress progress, Source source, Target target)
        implements FormReview {
    private static final String RESELECTED =
            "ALTER JOB changed the INSERT, and earlier rows are as the old one made them.";

    @Override
    public List<TableId> staying() {
        return List.of(arguments.table());
    }

    @Override
    public String subject() {
        return arguments.table().toString();
    }

    @Override
    public Outcome check(Checkpoint from, Report report) {
        TargetTable into = target.describe(JobForm.of(amendment.definition()).targetOf(arguments.table()));
        BoundInsert.Pins pins = requireNonNull(stored.start()).pins();
        TableSchema logged = progress.withCheckpoint(from).schema();
        SchemaBridge earlier = logged.equals(progress.schema()) ? progress.bridge() : null;
        TableSchema known = earlier == null ? logged : earlier.schema();
        if (!amendment.hasBody()) {
            return outcome(bind(known, into, pins, report), earlier, false, List.of());
        }
        TableSchema today = source.describe(arguments.table());
        arguments.checkAgainst(today, report);
        // Where the text is the same, * takes in columns that both tables have gained, but need not.
        Optional<BoundInsert> pinned = amendment.changesSelect() ? Optional.empty() : tryBind(today, into, pins);
        Optional<BoundInsert> fresh = tryBind(today, into, null);
        boolean reselects = pinned.isEmpty()
                || (fresh.isPresent() && !fresh.get().plan().equals(pinned.get().plan()));
        BoundInsert bound = bind(today, into, reselects ? null : pins, report);

        Integer stoppedAt = logged.equals(progress.schema())
                ? requireNonNull(stored.control().pause()).schemaVersion()
                : null;
        SchemaBridge bridge = new SchemaBridge(
                today,
                bound.plan().input().sourceColumns().stream().map(Column::name).toList(),
                stoppedAt != null ? stoppedAt : earlier == null ? 0 : earlier.version());
        boolean passesDdl = stoppedAt != null || (!reselects && !SchemaChanges.keeps(known, today, bridge.used()));
        List<String> effects = new ArrayList<>();
        if (passesDdl) {
            effects.add(SchemaBridge.PAST_DDL);
        }
        if (reselects && progress.tally().scannedRows() > 0) {
            effects.add(RESELECTED);
        }
        boolean changed = reselects || passesDdl;
        return outcome(bound, changed ? bridge : earlier, changed, effects);
    }

    private Outcome outcome(BoundInsert bound, @Nullable SchemaBridge bridge, boolean changed, List<String> effects) {
        target.check(bound.plan());
        return new Outcome(bound.pins(), bridge, bound.warnings(), changed, effects);
    }

    private Optional<BoundInsert> tryBind(TableSchema table, TargetTable into, BoundInsert.@Nullable Pins pins) {
        return new Report().part(quiet -> bind(table, into, pins, quiet));
    }

    private BoundInsert bind(TableSchema table, TargetTable into, BoundInsert.@Nullable Pins pins, Report report) {
        JobDefinition job = amendment.definition();
        return BoundInsert.bind(job.insert(), arguments, job.zoneId(), table, into, pins, report);
    }
}
