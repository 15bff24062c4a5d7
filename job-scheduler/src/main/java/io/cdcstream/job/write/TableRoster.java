package io.cdcstream.job.write;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.database.Evolution;
import io.cdcstream.database.Placement;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.RefusedTables;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.TableState.Standing;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job's tables those that its statement selects. A reader's tables are fixed, so they change between readers, and
 * where no transaction is partly applied. Every step may be repeated, since none counts before the commit.
 */
public final class TableRoster {
    private final Job job;
    private final JobForm form;
    private final Source source;
    private final RefusedTables refusals;

    /** The tables that should join the job's checkpoint, and those that should leave it. */
    record Due(List<TableId> joining, List<TableId> leaving) {
        static final Due NONE = new Due(List.of(), List.of());

        boolean isEmpty() {
            return equals(NONE);
        }
    }

    public TableRoster(Job job, Source source) {
        this.job = job;
        this.form = job.form();
        this.source = source;
        this.refusals = job.state().refusals();
    }

    static String removal(TableId table, JobForm form) {
        return "%s was taken out of the job. %s keeps its rows.".formatted(table, form.targetOf(table));
    }

    /** The tables that the job would have if it started over now: all that it selects, but for new ones it refuses. */
    public List<TableId> selected() {
        Progress progress = job.state().progress();
        return form.tables(source).stream()
                .filter(table -> !refusals.has(table) || !isNew(table, progress))
                .toList();
    }

    /**
     * Asks the source. Throws if a table whose rows the target holds cannot be taken up again.
     *
     * @param thorough whether a table that was refused a moment ago is checked again
     */
    Due look(Progress progress, boolean thorough) {
        Set<TableId> followed = progress.checkpoint().tables().stream()
                .map(Checkpoint.Table::id)
                .filter(table -> !progress.state(table).hasLeft() && form.selects(table))
                .collect(toSet());
        List<TableId> leaving = progress.checkpoint().tables().stream()
                .map(Checkpoint.Table::id)
                .filter(table -> !followed.contains(table))
                .toList();
        List<TableId> missing = (form.findsTables()
                        ? form.tables(source).stream()
                        : progress.tables().keySet().stream())
                .filter(table -> !followed.contains(table))
                .toList();
        refusals.keepOnly(missing);
        List<TableId> joining = missing.stream()
                .filter(table -> refusals.isDue(table, thorough))
                .toList();
        // One check for all spares hundreds in the usual case, where none has a problem.
        boolean clean = joining.size() > 1 && check(joining).problems().isEmpty();
        return new Due(
                joining.stream().filter(table -> admits(table, progress, clean)).toList(), leaving);
    }

    private boolean admits(TableId table, Progress progress, boolean checked) {
        try {
            if (!checked) {
                requireClean(check(List.of(table)));
            }
            InsertPlan plan = preview(source.describe(table), progress).bound().plan();
            requireSuccessor(table, progress, plan);
            job.claimRowsFor(table);
            refusals.expire(table);
            return true;
        } catch (CdcException e) {
            refuse(table, progress, e, false);
            return false;
        }
    }

    /** Throws unless the table that now has this one's name could take its place. */
    void checkSuccessor(TableSchema before) {
        requireClean(check(List.of(before.id())));
        form.preview(before, source.describe(before.id()), job.target(), new Report());
    }

    private void requireSuccessor(TableId table, Progress progress, InsertPlan plan) {
        TableState known = progress.tables().get(table);
        if (known == null
                || isNew(table, progress)
                || (known.standing() == Standing.DISPLACED && TablePlans.canStartOver(plan))) {
            return;
        }
        throw new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "%s is not the table that the job has copied into %s: %s"
                        .formatted(table, form.targetOf(table), known.note()),
                "To copy the table that now has that name in its place, run %s. Or leave it out with ALTER JOB and exclude_tables."
                        .formatted(job.definition().resyncSql(table)));
    }

    /** A new table only raises a warning, since no target differs for want of it. */
    private void refuse(TableId table, Progress progress, CdcException cause, boolean whileJoining) {
        if (saysNothingOfATable(cause)) {
            throw cause;
        }
        if (isNew(table, progress)) {
            refusals.add(table, cause.getMessage(), whileJoining);
        } else if (!form.findsTables() || form.tables(source).contains(table)) {
            throw cause;
        }
    }

    static boolean saysNothingOfATable(CdcException failure) {
        return (failure.code().isTransient() && failure.code() != ErrorCode.TABLE_BUSY)
                || failure.code() == ErrorCode.CANCELLED;
    }

    private static boolean isNew(TableId table, Progress progress) {
        TableState known = progress.tables().get(table);
        return known == null || known.standing() == Standing.REMOVED || !known.hasLeft();
    }

    /** Gives the progress with the tables that the job should have, for the caller to commit unless the job has it. */
    public Progress amend(Progress progress) {
        Due due = look(progress, false);
        ProgressNews news = new ProgressNews();
        for (TableState state : progress.tables().values()) {
            if (!form.selects(state.id()) && state.standing() != Standing.REMOVED) {
                news.left(state, Standing.REMOVED, removal(state.id(), form));
            }
        }
        if (due.isEmpty() && news.isEmpty()) {
            return progress;
        }
        Predicate<TableId> written = writtenBefore(progress);
        List<Checkpoint.Table> joined = new ArrayList<>();
        List<Checkpoint.Table> joining = joinThoseThatCan(due.joining(), progress);
        announceTargets(joining, progress);
        for (Checkpoint.Table table : joining) {
            try {
                takeIn(table.schema(), written.test(table.id()), progress, news);
                joined.add(table);
            } catch (CdcException e) {
                refuse(table.id(), progress, e, true);
            }
        }
        Progress amended = news.addTo(with(joined, due.leaving(), progress), List.of());
        return amended.equals(progress) ? progress : amended;
    }

    /**
     * Commits the shapes that targets are about to be created with. Otherwise a job that fails before its next commit
     * would take them for a user's, and leave their columns alone even if the source's have changed meanwhile.
     */
    private void announceTargets(List<Checkpoint.Table> joining, Progress progress) {
        List<TableState> announced = joining.stream()
                .filter(table -> isNew(table.id(), progress) && form.createsTargetOf(table.id(), job.target()))
                .map(table -> TableState.following(table.schema())
                        .with(Standing.REMOVED)
                        .noting("%s has yet to join.".formatted(table.id())))
                .toList();
        if (!announced.isEmpty()) {
            BatchWriter.commit(job, progress.withStates(announced));
        }
    }

    private List<Checkpoint.Table> joinThoseThatCan(List<TableId> tables, Progress progress) {
        try {
            return join(tables);
        } catch (CdcException e) {
            if (tables.size() == 1 || saysNothingOfATable(e)) {
                refuse(tables.get(0), progress, e, true);
                return List.of();
            }
            return tables.stream()
                    .flatMap(table -> joinThoseThatCan(List.of(table), progress).stream())
                    .toList();
        }
    }

    /** The same for RESYNC JOB: takes these tables in as they are now, whatever became of them, or throws. */
    public Progress rejoin(Progress progress, List<TableId> tables) {
        ProgressNews news = new ProgressNews();
        List<Checkpoint.Table> joined = join(tables);
        Predicate<TableId> written = writtenBefore(progress);
        joined.forEach(table -> takeIn(table.schema(), written.test(table.id()), progress, news));
        return news.addTo(with(joined, tables, progress), List.of());
    }

    /**
     * For a job that has skipped a stretch of the log, and with it any DROP TABLE there. Otherwise a later table of such a
     * name would replace the rows that the target keeps, with nobody asked.
     */
    public Progress noteDropped(Progress progress) {
        if (!form.findsTables()) {
            return progress;
        }
        Set<TableId> present = Set.copyOf(form.tables(source));
        ProgressNews news = new ProgressNews();
        for (TableState state : progress.tables().values()) {
            TableId table = state.id();
            if (state.standing() == Standing.REMOVED && form.selects(table) && !present.contains(table)) {
                news.left(
                        state,
                        Standing.DROPPED,
                        "%s was dropped or renamed at the source. %s keeps its rows."
                                .formatted(table, form.targetOf(table)));
            }
        }
        return news.addTo(progress, List.of());
    }

    private static Progress with(List<Checkpoint.Table> joined, List<TableId> leaving, Progress progress) {
        Set<TableId> gone = Set.copyOf(leaving);
        Stream<Checkpoint.Table> staying =
                progress.checkpoint().tables().stream().filter(table -> !gone.contains(table.id()));
        return progress.withCheckpoint(progress.checkpoint()
                .withTables(Stream.concat(staying, joined.stream()).toList()));
    }

    private List<Checkpoint.Table> join(List<TableId> tables) {
        if (tables.isEmpty()) {
            return List.of();
        }
        Findings findings = requireClean(check(tables));
        List<Checkpoint.Table> joined = readsLog()
                ? source.join(tables)
                : tables.stream()
                        .map(table -> new Checkpoint.Table(source.describe(table), Checkpoint.Copy.NOT_STARTED))
                        .toList();
        job.warnings().raiseNew(findings.warnings());
        return joined;
    }

    /** Tells the tables whose rows in the target the job has written before, under that name or another. */
    private Predicate<TableId> writtenBefore(Progress progress) {
        Set<TableId> tables = progress.tables().values().stream()
                .filter(form::keepsTargetOf)
                .map(TableState::id)
                .collect(toSet());
        Set<Placement> places =
                tables.stream().flatMap(table -> form.placement(table).stream()).collect(toSet());
        return table -> tables.contains(table)
                || form.placement(table).filter(places::contains).isPresent();
    }

    private void takeIn(TableSchema schema, boolean known, Progress progress, ProgressNews news) {
        TableId table = schema.id();
        job.claimRowsFor(table);

        List<String> notes = new ArrayList<>();
        notes.add((known ? "%s is taken up anew, and copied into %s again." : "%s has joined, and goes into %s.")
                .formatted(table, form.targetOf(table)));
        JobForm.Outcome aligned = align(schema, progress);
        notes.addAll(aligned.notes());
        BoundInsert bound = job.bound(schema);
        job.warnings().raiseNew(bound.warnings());
        job.target().startOver(job.definition().id(), bound.plan());
        if (known) {
            news.copyAgain(table, true);
        } else if (aligned.copy() == Evolution.Copy.ROWS) {
            news.copyAndCount(table);
        }
        notes.forEach(news::note);
        news.learn(TableState.following(schema).noting(String.join(" ", notes)));
        refusals.remove(table);
    }

    /** Readies the target for a table as it is now, which is about to be copied. */
    public JobForm.Outcome align(TableSchema schema, Progress progress) {
        JobForm.Outcome outcome = form.align(lastShape(schema.id(), progress, form), schema, job.target());
        job.warnings().raiseNew(outcome.warnings());
        return outcome;
    }

    /** Throws what {@link #align} would, and changes nothing. */
    public JobForm.Preview preview(TableSchema schema, Progress progress) {
        return form.preview(lastShape(schema.id(), progress, form), schema, job.target(), new Report());
    }

    public static @Nullable TableSchema lastShape(TableId table, Progress progress, JobForm form) {
        TableState known = progress.tables().get(table);
        return known == null || !form.keepsTargetOf(known) ? null : known.shape();
    }

    /** Call with committed progress. */
    public void releaseOthers(Progress progress) {
        if (form.findsTables() && readsLog()) {
            source.keepOnly(progress.checkpoint().tables().stream()
                    .map(Checkpoint.Table::id)
                    .toList());
        }
    }

    public Findings check(List<TableId> tables) {
        return check(source, form, tables);
    }

    /** What the source says of tables that are to join a job of this form. */
    public static Findings check(Source source, JobForm form, List<TableId> tables) {
        return form.arguments().offset().readsLog()
                ? source.checkJoining(tables)
                : source.check(form.arguments().request(tables, form.arguments().offset(), true));
    }

    public static Findings requireClean(Findings findings) {
        if (!findings.problems().isEmpty()) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, findings.problems());
        }
        return findings;
    }

    private boolean readsLog() {
        return form.arguments().offset().readsLog();
    }
}
