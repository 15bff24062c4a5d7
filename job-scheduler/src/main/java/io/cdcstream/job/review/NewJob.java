package io.cdcstream.job.review;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.form.ParsedJob;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.OtherWriters;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.runner.Janitor;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.JobView;
import io.cdcstream.job.status.LagMeter;
import io.cdcstream.job.target.Target;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.JobBody;
import io.cdcstream.tvf.SourceClaims;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A CREATE JOB on its way through the checks. Nothing of it exists until {@link #create}. */
public final class NewJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NewJob.class);

    private final Services services;
    private final JobDefinition definition;
    private final JobForm form;
    private final JobArguments arguments;
    private final SourceClaims.Claim claim;
    private final Report report;
    private volatile @Nullable Source source;
    private volatile boolean dropped;
    private boolean created;

    /** What the checks found out. */
    public record Checked(List<JobForm.Preview> tables, Findings findings) {
        /** The ways in which the target may come to differ. */
        List<String> risks() {
            return Stream.concat(
                            findings.warnings().stream(),
                            tables.stream().flatMap(table -> table.bound().warnings().stream()))
                    .map(Problem::toString)
                    .distinct()
                    .toList();
        }

        List<TableSchema> schemas() {
            return tables.stream().map(JobForm.Preview::schema).toList();
        }
    }

    /** Checks the statement's own text. */
    public NewJob(JobStatement.CreateJob statement, String user, @Nullable String currentDatabase, Services services) {
        this.services = services;
        this.report = new Report();
        JobBody written = statement.body();
        checkName(statement.name());
        Map<String, String> properties = JobProperties.check(statement.properties(), report);
        String targetDatabase = targetDatabase(written, currentDatabase);
        if (targetDatabase == null) {
            report.refuse(
                    ErrorCode.UNKNOWN_DATABASE,
                    new Problem("No database selected.", "Run USE first, or name the target as database.table."));
        }
        Optional<ZoneId> zone = written instanceof FromTo fromTo && fromTo.to() instanceof FromTo.ToRocketMq to
                ? report.part(part -> services.feeds().check(to.keys(), part)).flatMap(Function.identity())
                : Optional.empty();
        this.arguments = written instanceof FromTo fromTo
                ? DatabaseArguments.parse(fromTo, report)
                : Arguments.parse(((InsertStatement) written).arguments(), Arguments.Use.JOB, report);
        long id = services.ids().next();
        this.claim = services.claims().forJob(arguments, Long.toString(id), "job " + statement.name());
        this.definition = new JobDefinition(
                id,
                statement.name(),
                user,
                System.currentTimeMillis(),
                statement.comment(),
                properties,
                requireNonNull(currentDatabase != null ? currentDatabase : targetDatabase),
                requireNonNull(targetDatabase),
                written.sql(),
                zone.orElseGet(arguments.source()::zone).getId(),
                claim.serverId());
        this.form = JobForm.of(definition);
    }

    private static @Nullable String targetDatabase(JobBody body, @Nullable String current) {
        if (body instanceof FromTo fromTo) {
            return fromTo.to() instanceof FromTo.ToDatabase to ? to.name() : "";
        }
        return body instanceof InsertStatement insert && insert.database() != null ? insert.database() : current;
    }

    private void checkName(String name) {
        if (name.isBlank() || name.length() > 256 || name.chars().anyMatch(Character::isISOControl)) {
            report.refuse("The job name is not valid.", "Give 1 to 256 characters, on one line.");
        } else if (name.startsWith("inner_")) {
            report.refuse(
                    "A job name can not start with inner_, which Doris keeps for its own jobs.", "Choose another.");
        }
    }

    /** Checks the source, the target and what is to go between them, and throws all that is wrong together. */
    public Checked check() {
        Optional<Source> opened = report.part(opening -> services.openSource(definition, arguments, opening));
        source = opened.orElse(null);
        Optional<List<TableId>> tables = opened.flatMap(any -> choose());
        Optional<Findings> findings =
                tables.flatMap(found -> report.attempt(() -> ask(at -> at.check(request(found)))));
        findings.ifPresent(
                found -> found.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem)));
        // If the source was found wanting, that already says why a table cannot be described.
        Report describing = report.refused() ? new Report() : report;
        List<TableSchema> schemas = describe(findings.flatMap(any -> tables).orElse(List.of()), describing);
        Target target = services.targetOf(definition);
        boolean hasTarget = report.passes(() -> form.checkTarget(target));
        List<JobForm.Preview> previews = hasTarget ? form.previewAll(schemas, target, report) : List.of();
        report.throwIfRefused();
        previews.forEach(table -> report.passes(() ->
                services.territory().claim(definition, form, table.schema().id())));
        report.throwIfRefused();
        return new Checked(previews, findings.orElseThrow());
    }

    private Optional<List<TableId>> choose() {
        Report choosing = new Report();
        Optional<List<TableId>> chosen = report.attempt(() -> ask(at -> form.choose(at, choosing)));
        choosing.warnings().forEach(report::warn);
        return chosen;
    }

    /** All at once, or if that fails, each that can be. */
    private List<TableSchema> describe(List<TableId> tables, Report into) {
        return Optional.of(tables)
                .filter(all -> all.size() > 1)
                .flatMap(all -> new Report().attempt(() -> ask(at -> at.describeAll(all))))
                .orElseGet(() -> tables.stream()
                        .flatMap(table -> into.attempt(() -> ask(at -> at.describe(table))).stream())
                        .toList());
    }

    private <T> T ask(Function<Source, T> question) {
        Source opened = requireNonNull(source);
        return Cancellable.call(opened, () -> question.apply(opened));
    }

    /** What the client is told: the risks, then the remarks about the statement itself. */
    public List<String> warnings(Checked checked) {
        return Stream.concat(checked.risks().stream(), report.warnings().stream())
                .toList();
    }

    public List<String> explain(Checked checked) {
        return ExplainText.lines(definition, form, services.targetOf(definition), checked, warnings(checked));
    }

    /** The table may have been altered since it was described, or have had other columns at a past offset. */
    private InsertPlan bindAtStart(TableSchema schema, JobForm pinned) {
        try {
            return pinned.bind(schema, services.targetOf(definition), new Report())
                    .plan();
        } catch (CdcException e) {
            throw new CdcException(
                    e.code(),
                    "At the offset, %s had other columns than now. %s".formatted(schema.id(), e.what()),
                    "Select only columns that it had then, start from a later offset, or use \"initial\".",
                    e);
        }
    }

    /** Writes down its intent first, so that whatever happens next, nothing is left on the source for good. */
    public Job create(Checked checked, Janitor janitor, List<Job> others) {
        Source opened = requireNonNull(source);
        Target target = services.targetOf(definition);
        List<TableName> made = new ArrayList<>();
        services.ids().persist();
        services.store().save(JobRecord.leftover(definition));
        try {
            Checkpoint first = ask(at -> at.start(
                    request(checked.schemas().stream().map(TableSchema::id).toList())));
            List<TableSchema> schemas =
                    first.tables().stream().map(Checkpoint.Table::schema).toList();
            form.prepare(schemas, target, made::add);
            JobForm pinned = JobForm.of(definition, pins(checked));
            List<InsertPlan> plans =
                    schemas.stream().map(schema -> bindAtStart(schema, pinned)).toList();
            List<Warning> ofRows = plans.stream()
                    .filter(plan -> !made.contains(plan.target().name()) && mayKeepStrayRows(plan, target, others))
                    .map(NewJob::strayRows)
                    .toList();
            ofRows.forEach(warning -> report.warn(warning.message()));
            services.drivers().keep(arguments.source().driverUrl());
            JobRecord record = new JobRecord(
                    definition,
                    new JobRecord.Start(
                            1,
                            first.toJson(),
                            pins(checked),
                            null,
                            Stream.concat(checked.risks().stream().map(Warning::standing), ofRows.stream())
                                    .toList()),
                    JobRecord.Control.NEW);
            services.store().save(record);
            created = true;
            return new Job(record, claim, services);
        } catch (RuntimeException e) {
            opened.close();
            made.forEach(table -> takeBack(table, target));
            if (Thread.currentThread().isInterrupted()) {
                janitor.cleanSoon(definition);
            } else {
                janitor.clean(definition);
            }
            throw dropped
                    ? new CdcException(
                            ErrorCode.CANCELLED, "DROP JOB ended the creation of %s.".formatted(definition), "")
                    : e;
        }
    }

    /**
     * Whether the first copy, which removes nothing, could leave rows in a table that is meant to equal its source. Rows
     * that are kept on purpose or may be another job's do not count.
     */
    private boolean mayKeepStrayRows(InsertPlan plan, Target target, List<Job> others) {
        return arguments.offset().copiesTables()
                && plan.target().model().keyed()
                && (plan.appliesDeletes() || !arguments.offset().readsLog())
                && target.holdsRows(plan)
                && OtherWriters.of(plan, form, others.stream()).isEmpty();
    }

    private static Warning strayRows(InsertPlan plan) {
        String message =
                "%s had rows when the job was created, and keeps those that %s lacks. Run VERIFY JOB to count them, or VERIFY JOB ... REPAIR to remove them."
                        .formatted(plan.target().name(), plan.source());
        return Warning.raise(Warning.Kind.FOUND_EXTRA, plan.source().toString(), message, 0, List.of());
    }

    private void takeBack(TableName table, Target target) {
        try {
            target.dropTable(table);
        } catch (CdcException e) {
            LOG.warn("The empty table {} of {} is left: {}", table, definition, e.getMessage());
        }
    }

    /** From any thread: what there is to show while {@link #create} waits for another client of the source. */
    public Optional<JobView> viewIfBlocked(Checked checked) {
        return requireNonNull(source).obstacle().map(obstacle -> {
            JobRecord.Start start = new JobRecord.Start(
                    0, Checkpoint.first("", null, checked.schemas(), true).toJson(), pins(checked), null, List.of());
            return new JobView(
                    ParsedJob.of(new JobRecord(definition, start, JobRecord.Control.NEW)),
                    JobStatus.State.PENDING,
                    arguments.offset().copiesTables() ? JobStatus.Phase.SNAPSHOT : JobStatus.Phase.LOG,
                    new JobStatus.Work(0, 0, null),
                    Progress.at(start),
                    new LagMeter.Reading(JobStatus.Lag.UNKNOWN, Map.of(), null),
                    null,
                    null,
                    obstacle,
                    Duration.ZERO,
                    List.of(),
                    Set.of(),
                    List.of());
        });
    }

    /** From any thread: makes {@link #create} fail and leave nothing, unless it has got past the source. */
    public void drop() {
        dropped = true;
        requireNonNull(source).close();
    }

    private BoundInsert.@Nullable Pins pins(Checked checked) {
        return form.findsTables() ? null : checked.tables().get(0).bound().pins();
    }

    private ReadRequest request(List<TableId> tables) {
        return arguments.request(tables, arguments.offset(), false);
    }

    @Override
    public void close() {
        if (!created) {
            services.territory().release(definition);
            claim.close();
        }
        if (source != null) {
            source.close();
        }
    }
}
