package io.cdcstream.job.write;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.database.Evolution;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.PauseException;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.SchemaBridge;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.TableState.Standing;
import io.cdcstream.job.state.Warning;
import io.cdcstream.source.Source;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The plan for each of a job's tables. It follows the log's schema changes, in the target too, and stops at those that
 * cannot be followed. What it learns is {@link ProgressNews}, to be committed with the batch that showed it.
 */
public final class TablePlans {
    private final Job job;
    private final JobForm form;
    private final ProgressNews news;
    private final Map<TableId, TableState> states = new HashMap<>();
    private final Map<TableId, InsertPlan> plans = new LinkedHashMap<>();
    /** Tables whose target may be ready for a change that is still to come. They get a plan when they need one. */
    private final Set<TableId> unbound = new LinkedHashSet<>();
    /** Tables whose shape is ahead of the checkpoint's, with the version there: their changes may come again. */
    private final Map<TableId, Integer> ahead = new HashMap<>();

    private @Nullable List<InsertPlan> listed;
    private @Nullable SchemaBridge bridge;
    private int carriedVersion;

    TablePlans(Job job, Progress from, ProgressNews news) {
        this.job = job;
        this.form = job.form();
        this.news = news;
        this.bridge = from.bridge();
        for (Checkpoint.Table table : from.checkpoint().tables()) {
            TableState state = from.state(table.id());
            if (state.hasLeft()) {
                continue;
            }
            if (form.selects(table.id())) {
                states.put(table.id(), state);
                takeUp(state, table.schema());
            } else {
                news.left(state, Standing.REMOVED, TableRoster.removal(table.id(), form));
            }
        }
    }

    private void takeUp(TableState state, TableSchema captured) {
        if (!form.shapesTarget()) {
            bind(captured);
        } else if (state.standing() == Standing.MOVED) {
            realign(captured);
        } else {
            if (state.shape().version() > captured.version()) {
                ahead.put(state.id(), captured.version());
            }
            if (state.standing() == Standing.STOPPED || !succeeds(() -> bindOrReuse(state.shape()))) {
                unbound.add(state.id());
            }
        }
    }

    /** The same list until a plan changes. */
    public List<InsertPlan> all() {
        if (listed == null) {
            listed = List.copyOf(plans.values());
        }
        return listed;
    }

    /** For a table that the last batch has an entry of. */
    InsertPlan of(TableId table) {
        return requireNonNull(plans.get(table));
    }

    /** Whether a new copy can make the target equal again, whatever the source's table holds now. */
    public static boolean canStartOver(InsertPlan plan) {
        return plan.target().model().keyed() && plan.appliesDeletes();
    }

    /** Whether something must be settled by the time that the job has caught up. */
    public boolean isProvisional() {
        return bridge != null || !unbound.isEmpty();
    }

    /** Throws if a table still does not fit, or has changed again since ALTER JOB saw it. */
    public void caughtUp() {
        List.copyOf(unbound).forEach(table -> bind(shape(table)));
        for (TableState state : states.values()) {
            if (bridge != null && !bridge.fits(state.shape())) {
                judge(new Entry.SchemaChange(bridge.schema(), state.shape(), ""));
            }
        }
        bridge = null;
    }

    /** Readies the target and the plans for the batch, and gives it without what concerns tables that have left. */
    Batch follow(Batch batch, Source source) {
        List<Entry> kept = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            if (!states.containsKey(entry.table())) {
                continue;
            }
            if (entry instanceof Entry.TableLost lost) {
                lose(lost, source);
            } else if (entry instanceof Entry.SchemaChange change) {
                follow(change).ifPresent(kept::add);
            } else {
                kept.add(entry instanceof TableChanges changes ? follow(changes) : entry);
            }
        }
        catchUpWith(batch.checkpoint());
        kept.stream().map(Entry::table).filter(unbound::contains).forEach(table -> bind(shape(table)));
        kept.removeIf(this::isOutdated);
        return new Batch(kept, batch.checkpoint(), batch.lastCommitTime());
    }

    /** Without backfill, a split may be read with columns that the target has left behind. */
    private boolean isOutdated(Entry entry) {
        boolean outdated = form.shapesTarget()
                && entry instanceof TableChanges changes
                && !changes.schema().columns().equals(shape(entry.table()).columns());
        if (outdated) {
            news.copyAgain(entry.table(), true);
        }
        return outdated;
    }

    /** Empty if the change was followed before a restart. */
    private Optional<Entry> follow(Entry.SchemaChange change) {
        int followed = shape(change.table()).version();
        boolean replaying = ahead.containsKey(change.table());
        if (replaying && change.to().version() <= followed) {
            return Optional.empty();
        }
        evolve(replaying && change.from().version() != followed ? unannounced(change.to()) : change);
        return Optional.of(change);
    }

    private TableChanges follow(TableChanges logged) {
        if (!logged.isSnapshot() || !form.shapesTarget()) {
            meet(logged.schema());
        }
        return bridge == null || bridge.fits(logged.schema()) ? logged : carryOver(logged, bridge);
    }

    /** A transaction that is read again need not show the same steps, but it must lead to the same shape. */
    private void catchUpWith(Checkpoint reached) {
        for (Map.Entry<TableId, Integer> early : Map.copyOf(ahead).entrySet()) {
            reached.table(early.getKey())
                    .map(Checkpoint.Table::schema)
                    .filter(schema -> schema.version() != early.getValue())
                    .ifPresent(schema -> {
                        ahead.remove(schema.id());
                        meet(schema);
                    });
        }
    }

    /** A reader that resumes inside a transaction does not repeat the schema changes that it had passed. */
    private void meet(TableSchema logged) {
        TableSchema shape = shape(logged.id());
        if (logged.version() > shape.version()) {
            evolve(unannounced(logged));
        } else if (form.shapesTarget() && !logged.columns().equals(shape.columns())) {
            realign(logged);
        } else if (logged.version() < shape.version()) {
            bind(logged);
        }
    }

    private Entry.SchemaChange unannounced(TableSchema to) {
        return new Entry.SchemaChange(shape(to.id()), to, "");
    }

    private void evolve(Entry.SchemaChange change) {
        TableSchema from = change.from();
        TableSchema to = change.to();
        JobForm.Outcome outcome = JobForm.Outcome.noting(Optional.empty());
        try {
            outcome = bridge == null || bridge.fits(from) ? judge(change) : outcome;
        } catch (PauseException harmful) {
            if (bridge == null || !bridge.spans(from, to)) {
                throw harmful;
            }
            news.warn(Warning.raise(Warning.Kind.ALTERED, to.id().toString(), SchemaBridge.PAST_DDL, 0, List.of()));
        }

        carryWritten(change);
        adopt(to, outcome);
    }

    private JobForm.Outcome judge(Entry.SchemaChange change) {
        return stoppingAt(change.to(), () -> form.follow(change, plans.get(change.table()), job.target()));
    }

    private JobForm.Outcome stoppingAt(TableSchema to, Supplier<JobForm.Outcome> step) {
        try {
            return step.get();
        } catch (CdcException e) {
            if (e.code() != ErrorCode.UNSUPPORTED_CHANGE && e.code() != ErrorCode.DECISION_NEEDED) {
                throw e;
            }
            if (form.shapesTarget()) {
                news.learn(state(to.id()).with(Standing.STOPPED));
            }
            throw new PauseException(Failure.ofSchemaChange(e.getMessage(), to.version()));
        }
    }

    /** Following a change sees to the values of the columns that it adds, and a renamed one keeps its own. */
    private void carryWritten(Entry.SchemaChange change) {
        TableState state = state(change.table());
        Set<String> leftOut = change.from().columns().stream()
                .filter(column -> !state.written().contains(column.name()))
                .map(SourceColumn::id)
                .collect(Collectors.toSet());
        List<String> written = change.to().columns().stream()
                .filter(column -> !leftOut.contains(column.id()))
                .map(SourceColumn::name)
                .toList();
        states.put(state.id(), state.following(state.shape(), written));
    }

    /** For a shape to which no logged change has led. */
    private void realign(TableSchema to) {
        adopt(to, stoppingAt(to, () -> form.align(shape(to.id()), to, job.target())));
        news.copyAgain(to.id(), false);
    }

    private void adopt(TableSchema to, JobForm.Outcome outcome) {
        bind(to);
        if (outcome.copy() != Evolution.Copy.NONE) {
            news.copyAgain(to.id(), outcome.copy() == Evolution.Copy.ROWS);
        }
        job.warnings().raiseNew(outcome.warnings());
        if (!outcome.notes().isEmpty()) {
            outcome.notes().forEach(news::note);
            record(state(to.id()).noting(String.join(" ", outcome.notes())));
        }
        // Shards share their target table, so a change to it concerns the plans of them all.
        TableName into = of(to.id()).target().name();
        for (InsertPlan other : all()) {
            if (other.target().name().equals(into)
                    && !other.target().equals(of(to.id()).target())) {
                bind(shape(other.source()));
            }
        }
    }

    private void bindOrReuse(TableSchema shape) {
        job.keptPlans().of(shape).ifPresentOrElse(plan -> use(shape, plan), () -> bind(shape));
    }

    private void bind(TableSchema shape) {
        use(shape, job.bind(bridge == null ? shape : bridge.toBind(shape)));
    }

    private void use(TableSchema shape, InsertPlan plan) {
        job.keptPlans().keep(shape, plan);
        put(shape.id(), plan);
        unbound.remove(shape.id());
        TableState state = state(shape.id());
        List<String> columns =
                plan.input().sourceColumns().stream().map(Column::name).toList();
        if (form.shapesTarget()
                && !state.written().isEmpty()
                && !state.written().containsAll(columns)) {
            news.copyAgain(shape.id(), false);
            news.note("%s has gained a column of %s, which is copied again to fill it."
                    .formatted(plan.target().name(), shape.id()));
        }
        record(state.following(shape, columns).writtenTo(form.targetOf(shape.id())));
    }

    /** The INSERT is bound to an older shape only when rows of it come, since it may not work for that. */
    private TableChanges carryOver(TableChanges logged, SchemaBridge across) {
        TableSchema schema = logged.schema();
        TableSchema wider = across.widen(schema);
        if (carriedVersion != schema.version()) {
            put(schema.id(), job.bind(wider));
            carriedVersion = schema.version();
        }
        List<String> missing = across.missingIn(schema);
        if (missing.isEmpty()) {
            return logged;
        }
        String cause = "Changes from when %s had no column %s read it as NULL."
                .formatted(schema.id(), String.join(" or ", missing));
        news.warn(Warning.raise(Warning.Kind.ALTERED, schema.id().toString(), cause, 0, List.of()));
        return logged.widened(wider);
    }

    private void lose(Entry.TableLost lost, Source source) {
        TableId table = lost.table();
        if (!form.findsTables() && !isSwap(lost, source)) {
            throw lost.failure();
        }
        String kept = "%s keeps its rows.".formatted(form.targetOf(table));
        if (lost.how() == Entry.TableLost.How.DROPPED
                && form.arguments().source().type().emptiesByDropping()) {
            throw new CdcException(
                    lost.failure().code(),
                    lost.failure().what() + " " + kept,
                    "Once a collection has that name, run RESYNC JOB with TABLE and the name to copy it. To go on without"
                            + " it, add it to exclude_tables with ALTER JOB, and resume the job.");
        }
        String note = switch (lost.how()) {
            case DROPPED -> "%s was dropped at the source. %s".formatted(table, kept);
            case RENAMED -> "%s was renamed at the source. %s".formatted(table, kept);
            case CHANGED -> lost.failure().what();
        };
        news.left(
                state(table), lost.how() == Entry.TableLost.How.DROPPED ? Standing.DROPPED : Standing.DISPLACED, note);
        states.remove(table);
        plans.remove(table);
        unbound.remove(table);
        ahead.remove(table);
        listed = null;
    }

    /** Whether another table has taken the name, and the job could copy that. */
    private boolean isSwap(Entry.TableLost lost, Source source) {
        if (lost.how() != Entry.TableLost.How.RENAMED || bridge != null) {
            return false;
        }
        return succeeds(() -> new TableRoster(job, source).checkSuccessor(shape(lost.table())));
    }

    private static boolean succeeds(Runnable step) {
        try {
            step.run();
            return true;
        } catch (CdcException e) {
            if (TableRoster.saysNothingOfATable(e)) {
                throw e;
            }
            return false;
        }
    }

    private void put(TableId table, InsertPlan plan) {
        if (!plan.equals(plans.put(table, plan))) {
            listed = null;
        }
    }

    private void record(TableState state) {
        states.put(state.id(), state);
        news.learn(state);
    }

    private TableState state(TableId table) {
        return requireNonNull(states.get(table));
    }

    private TableSchema shape(TableId table) {
        return state(table).shape();
    }
}
