package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.SourceClaims;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CREATE JOB on its way through the checks. Nothing of it exists until {@link #create}. */
final class NewJob implements AutoCloseable {
    private final Services services;
    private final JobDefinition definition;
    private final InsertStatement insert;
    private final Arguments arguments;
    private final SourceClaims.Claim claim;
    private final Report report;
    private volatile @Nullable Source source;
    private volatile boolean dropped;
    private boolean created;

    /** What the checks found out. */
    record Checked(TableSchema schema, BoundInsert bound, Findings findings, List<String> targetSteps) {
        /** The ways in which the target may come to differ. */
        List<String> risks() {
            return Stream.concat(findings.warnings().stream(), bound.warnings().stream())
                    .map(Problem::toString)
                    .toList();
        }
    }

    /** Checks the statement's own text. */
    NewJob(JobStatement.CreateJob statement, String user, @Nullable String currentDatabase, Services services) {
        this.services = services;
        this.report = new Report();
        InsertStatement written = (InsertStatement) statement.body();
        checkName(statement.name());
        Map<String, String> properties = JobProperties.check(statement.properties(), report);
        String targetDatabase = written.database() != null ? written.database() : currentDatabase;
        if (targetDatabase == null) {
            report.refuse(
                    ErrorCode.UNKNOWN_DATABASE,
                    new Problem("No database selected.", "Run USE first, or name the target as database.table."));
        }
        this.arguments = Arguments.parse(written.arguments(), Arguments.Use.JOB, report);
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
                arguments.source().zone().getId(),
                claim.serverId());
        this.insert = written.inDatabase(definition.database());
    }

    private void checkName(String name) {
        if (name.isBlank() || name.length() > 256 || name.chars().anyMatch(Character::isISOControl)) {
            report.refuse("The job name is not valid.", "Give 1 to 256 characters, on one line.");
        } else if (name.startsWith("inner_")) {
            report.refuse(
                    "A job name can not start with inner_, which Doris keeps for its own jobs.", "Choose another.");
        }
    }

    /** Checks the source, the target and the INSERT between them, and throws all that is wrong together. */
    Checked check() {
        Optional<Source> opened = report.part(opening -> services.openSource(definition, arguments, opening));
        source = opened.orElse(null);
        Optional<Findings> findings = opened.flatMap(
                reached -> report.attempt(() -> Cancellable.call(reached, () -> reached.check(request()))));
        findings.ifPresent(
                found -> found.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem)));
        // If the source was found wanting, that already says why its table cannot be described.
        Report describing = report.refused() ? new Report() : report;
        Optional<TableSchema> schema = findings.flatMap(found -> describing.attempt(() -> Cancellable.call(
                opened.orElseThrow(), () -> opened.orElseThrow().describe(arguments.table()))));
        Optional<TargetTable> table = report.attempt(
                () -> services.target().describe(new TableName(definition.targetDatabase(), insert.table())));
        schema.ifPresent(found -> arguments.checkAgainst(found, report));
        Optional<BoundInsert> bound = schema.flatMap(from -> table.flatMap(into -> report.part(
                binding -> BoundInsert.bind(insert, arguments, definition.zoneId(), from, into, null, binding))));
        Optional<List<String>> steps =
                bound.flatMap(found -> report.attempt(() -> services.target().check(found.plan())));
        report.throwIfRefused();
        return new Checked(schema.orElseThrow(), bound.orElseThrow(), findings.orElseThrow(), steps.orElseThrow());
    }

    /** What the client is told: the risks, then the remarks about the statement itself. */
    List<String> warnings(Checked checked) {
        return Stream.concat(checked.risks().stream(), report.warnings().stream())
                .toList();
    }

    List<String> explain(Checked checked) {
        return Explanation.lines(definition, arguments, checked, warnings(checked));
    }

    /** The table may have been altered since it was described, or have had other columns at a past offset. */
    private void checkAtStart(TableSchema schema, Checked checked) {
        BoundInsert bound = checked.bound();
        try {
            BoundInsert.bind(
                    insert, arguments, definition.zoneId(), schema, bound.plan().target(), bound.pins(), new Report());
        } catch (CdcException e) {
            throw new CdcException(
                    e.code(),
                    "At the offset, %s had other columns than now. %s".formatted(schema.id(), e.what()),
                    "Select only columns that it had then, start from a later offset, or use \"initial\".",
                    e);
        }
    }

    /** Writes down its intent first, so that whatever happens next, nothing is left on the source for good. */
    Job create(Checked checked, Janitor janitor) {
        Source opened = requireNonNull(source);
        services.ids().persist();
        services.store().save(JobRecord.leftover(definition));
        try {
            Checkpoint first = Cancellable.call(opened, () -> opened.start(request()));
            checkAtStart(first.tables().get(0).schema(), checked);
            services.drivers().keep(arguments.source().driverUrl());
            JobRecord record = new JobRecord(
                    definition,
                    new JobRecord.Start(
                            1,
                            first.toJson(),
                            checked.bound().pins(),
                            null,
                            checked.risks().stream().map(Warning::standing).toList()),
                    JobRecord.Control.NEW);
            services.store().save(record);
            created = true;
            return new Job(record, claim, services);
        } catch (RuntimeException e) {
            opened.close();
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

    /** From any thread: what there is to show while {@link #create} waits for another client of the source. */
    Optional<JobView> viewIfBlocked(Checked checked) {
        return requireNonNull(source).obstacle().map(obstacle -> {
            JobRecord.Start start = new JobRecord.Start(
                    0,
                    Checkpoint.first("", null, List.of(checked.schema()), true).toJson(),
                    checked.bound().pins(),
                    null,
                    List.of());
            return new JobView(
                    JobFile.Current.of(new JobRecord(definition, start, JobRecord.Control.NEW)),
                    JobStatus.State.PENDING,
                    arguments.offset().copiesTables() ? JobStatus.Phase.SNAPSHOT : JobStatus.Phase.LOG,
                    new JobStatus.Work(0, 0, null),
                    Progress.at(start, Tally.ZERO),
                    new LagMeter.Reading(JobStatus.Lag.UNKNOWN, Map.of(), null),
                    null,
                    null,
                    obstacle,
                    List.of(),
                    List.of());
        });
    }

    /** From any thread: makes {@link #create} fail and leave nothing, unless it has got past the source. */
    void drop() {
        dropped = true;
        requireNonNull(source).close();
    }

    private ReadRequest request() {
        return arguments.request(Arguments.Use.JOB);
    }

    @Override
    public void close() {
        if (!created) {
            claim.close();
        }
        if (source != null) {
            source.close();
        }
    }
}
