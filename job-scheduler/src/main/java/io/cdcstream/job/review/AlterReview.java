package io.cdcstream.job.review;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.OffendingTransaction;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.SchemaBridge;
import io.cdcstream.job.state.SchemaChanges;
import io.cdcstream.job.state.Warning;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.SourceType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks an ALTER JOB against the source and the target, and works out the record that the job would then have. It
 * changes nothing: the job is altered by the one write of that record.
 */
final class AlterReview {
    private static final String MOVED = "ALTER JOB moved the offset, so changes may have been skipped or repeated.";
    private static final String SKIPPED = "ALTER JOB skipped a transaction that had paused the job.";
    private static final String OTHER_SERVER = "ALTER JOB had the copy go on from another server.";

    private final AlterRequest amendment;
    private final JobRecord stored;
    private final Progress progress;
    private final Source source;
    private final Services services;
    private final Report report;
    private final JobDefinition definition;
    private final JobArguments arguments;
    private final FormReview review;
    private final Failure pause;
    private final List<Warning> raised = new ArrayList<>();

    AlterReview(AlterRequest amendment, JobRecord stored, Progress progress, Source source, Services services) {
        this.amendment = amendment;
        this.stored = stored;
        this.progress = progress;
        this.source = source;
        this.services = services;
        this.report = amendment.report();
        this.definition = amendment.definition();
        this.arguments = amendment.arguments();
        this.pause = requireNonNull(stored.control().pause());
        this.review = arguments instanceof Arguments call
                ? new InsertReview(amendment, call, stored, progress, source, services.targetOf(definition))
                : new TablesReview(amendment, stored, progress, source, services);
    }

    /** Throws all that is wrong. {@code standing} are the job's warnings that have not been cleared. */
    JobRecord check(List<Warning> standing) {
        List<Problem> risks = new ArrayList<>(checkSource());
        Optional<Checkpoint> moved = amendment.offset().flatMap(this::move);
        Checkpoint from = moved.orElse(progress.checkpoint());
        if (moved.isPresent() || amendment.changesServer()) {
            report.attempt(() -> tryLog(from));
        }
        Optional<FormReview.Outcome> reviewed = report.part(part -> review.check(from, part));
        report.throwIfRefused();
        FormReview.Outcome outcome = reviewed.orElseThrow();
        outcome.effects().forEach(effect -> raise(effect, null));
        risks.addAll(outcome.risks());
        return record(from, moved.isPresent(), outcome, risks, standing);
    }

    /** Gives the source's warnings. */
    private List<Problem> checkSource() {
        if (review.staying().isEmpty()) {
            return List.of();
        }
        StartOffset offset = arguments.offset().readsLog() ? StartOffset.Keyword.LATEST : StartOffset.Keyword.SNAPSHOT;
        Findings findings = source.check(arguments.request(review.staying(), offset, true));
        findings.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem));
        report.throwIfRefused();
        return findings.warnings();
    }

    /** Empty if the job is there already. */
    private Optional<Checkpoint> move(Position offset) {
        Checkpoint at = progress.checkpoint();
        OffendingTransaction offence = pause.offence();
        if (offset.equals(at.position()) || (offence != null && offset.equals(offence.before()))) {
            return Optional.empty();
        }
        boolean skips = offence != null && offset.equals(offence.after());
        raise(skips ? SKIPPED : MOVED, skips ? requireNonNull(offence) : null);
        // PostgreSQL's log describes its rows, and a transaction whose rows were all read holds no DDL.
        if (arguments.source().type() == SourceType.POSTGRES
                || (skips && requireNonNull(offence).changes() > 0 && pause.schemaVersion() == null)) {
            Position position =
                    skips ? offset : new Position(source.locate(offset).fields(), offset.consumed());
            return Optional.of(new Checkpoint(at.sourceIdentity(), position, at.tables(), at.preparedTransactions()));
        }
        // On MySQL a start creates nothing. It finds the point that the offset means, and the columns there.
        // A table that has not quite joined is left out, and so joins anew.
        List<TableId> tables = review.staying().stream()
                .filter(table -> at.table(table).map(Checkpoint.Table::joinsAt).isEmpty())
                .toList();
        Checkpoint found = source.start(arguments.request(tables, new StartOffset.At(offset), false));
        return Optional.of(withSchemas(
                found, found.tables().stream().map(Checkpoint.Table::schema).toList()));
    }

    private boolean tryLog(Checkpoint from) {
        if (from.position() == null) {
            raise(OTHER_SERVER, null);
            return false;
        }
        Path scratch = services.store().workFolder(definition.id()).resolve("trial");
        try {
            LogTrial.run(source, from, scratch);
            return true;
        } catch (CdcException e) {
            throw e.code() != ErrorCode.POSITION_LOST
                    ? e
                    : new CdcException(
                            e.code(),
                            "The job could not go on from there. " + e.what(),
                            amendment.changesServer()
                                    ? "Name a server %s covers the job's position.".formatted(history())
                                    : "Give an offset that the source still holds, or run RESYNC JOB.",
                            e);
        } finally {
            PrivateFiles.delete(scratch);
        }
    }

    private String history() {
        return arguments.source().type() == SourceType.MONGODB
                ? "of the same replica set, whose oplog"
                : "whose GTID history or slot";
    }

    private JobRecord record(
            Checkpoint from, boolean moved, FormReview.Outcome outcome, List<Problem> found, List<Warning> standing) {
        JobRecord.Start start = requireNonNull(stored.start());
        List<Warning> risks = found.stream()
                .map(Problem::toString)
                .distinct()
                .map(Warning::standing)
                .toList();
        List<Warning> kept = new ArrayList<>(risks);
        for (Warning warning : start.warnings()) {
            if (warning.kind().clearable() && standing.contains(warning)) {
                kept.add(warning);
            } else if (!warning.kind().clearable() && !risks.contains(warning) && !outcome.changed()) {
                raise("This has ended, but may have left differences: " + warning.subject(), null);
            }
        }
        List<Warning> warnings = Warning.addAll(raised, kept);
        Stream.concat(risks.stream(), raised.stream()).map(Warning::message).forEach(report::warn);
        if (!moved && !outcome.changed()) {
            return new JobRecord(definition, start.withWarnings(warnings), stored.control());
        }
        // A TRUNCATE that paused the job is still to be decided about, unless the job has left it behind.
        JobRecord.Control control = stored.control();
        if (moved || pause.truncation() == null) {
            control = control.withPause(Failure.altered());
        }
        return new JobRecord(
                definition,
                startAt(from, outcome, start.revision() + 1, warnings),
                moved ? control.withTruncations(Map.of()) : control);
    }

    private JobRecord.Start startAt(
            Checkpoint from, FormReview.Outcome outcome, long revision, List<Warning> warnings) {
        SchemaBridge bridge = outcome.bridge();
        // With no log to bring DDL, the rest of the copy reads the table as it is now.
        return from.position() == null && bridge != null
                ? new JobRecord.Start(
                        revision, withSchemas(from, List.of(bridge.schema())).toJson(), outcome.pins(), null, warnings)
                : new JobRecord.Start(revision, from.toJson(), outcome.pins(), bridge, warnings);
    }

    /** The checkpoint with the job's tables in these shapes. One that is about to join anew stays out. */
    private Checkpoint withSchemas(Checkpoint at, List<TableSchema> schemas) {
        return at.withTables(schemas.stream()
                .flatMap(schema -> progress.checkpoint().table(schema.id()).map(old -> reshaped(old, schema)).stream())
                .toList());
    }

    /** As far copied as it is. */
    private static Checkpoint.Table reshaped(Checkpoint.Table old, TableSchema schema) {
        if (old.copy() != null
                && !SchemaChanges.keeps(
                        old.schema(),
                        schema,
                        schema.keyColumns().stream().map(SourceColumn::name).toList())) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The key of %s has changed, so its unfinished copy cannot go on.".formatted(schema.id()),
                    "Run RESYNC JOB to copy the table again.");
        }
        return new Checkpoint.Table(schema.withVersion(old.schema().version() + 1), old.copy());
    }

    private void raise(String what, @Nullable OffendingTransaction skipped) {
        raised.add(Warning.raise(
                Warning.Kind.ALTERED,
                review.subject(),
                what,
                skipped == null ? 0 : skipped.changes(),
                skipped == null ? List.of() : skipped.keys()));
    }
}
