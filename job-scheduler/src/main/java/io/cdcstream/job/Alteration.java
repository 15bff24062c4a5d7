package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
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
final class Alteration {
    private static final String MOVED = "ALTER JOB moved the offset, so changes may have been skipped or repeated.";
    private static final String SKIPPED = "ALTER JOB skipped a transaction that had paused the job.";
    private static final String RESELECTED =
            "ALTER JOB changed the INSERT, and earlier rows are as the old one made them.";
    private static final String OTHER_SERVER = "ALTER JOB had the copy go on from another server.";

    private final Amendment amendment;
    private final JobRecord stored;
    private final Progress progress;
    private final Source source;
    private final Services services;
    private final Report report;
    private final JobDefinition definition;
    private final Arguments arguments;
    private final Failure pause;
    private final List<Warning> raised = new ArrayList<>();

    /** The INSERT as it will be bound, and the bridge to the table that it is for. */
    private record Binding(BoundInsert bound, @Nullable Bridge bridge, boolean changed) {}

    Alteration(Amendment amendment, JobRecord stored, Progress progress, Source source, Services services) {
        this.amendment = amendment;
        this.stored = stored;
        this.progress = progress;
        this.source = source;
        this.services = services;
        this.report = amendment.report();
        this.definition = amendment.definition();
        this.arguments = amendment.arguments();
        this.pause = requireNonNull(stored.control().pause());
    }

    /** Throws all that is wrong. {@code standing} are the job's warnings that have not been cleared. */
    JobRecord check(List<Warning> standing) {
        Findings findings = source.check(new ReadRequest(
                List.of(arguments.table()),
                arguments.offset().readsLog() ? StartOffset.Keyword.LATEST : StartOffset.Keyword.SNAPSHOT,
                false,
                true));
        findings.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem));
        report.throwIfRefused();

        Optional<Checkpoint> moved = amendment.offset().flatMap(this::move);
        Checkpoint from = moved.orElse(progress.checkpoint());
        if (moved.isPresent() || amendment.changesServer()) {
            report.attempt(() -> tryLog(from));
        }
        Optional<Binding> binding = report.part(part -> bind(from, part));
        binding.ifPresent(found ->
                report.attempt(() -> services.target().check(found.bound().plan())));
        report.throwIfRefused();
        return record(from, moved.isPresent(), binding.orElseThrow(), findings, standing);
    }

    /** Empty if the job is there already. */
    private Optional<Checkpoint> move(Position offset) {
        Checkpoint at = progress.checkpoint();
        Offence offence = pause.offence();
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
        Checkpoint found = source.start(new ReadRequest(List.of(arguments.table()), new StartOffset.At(offset), false));
        return Optional.of(withSchema(found, found.tables().get(0).schema()));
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
                                    ? "Name a server whose GTID history or slot covers the job's position."
                                    : "Give an offset that the source still holds, or run RESYNC JOB.",
                            e);
        } finally {
            DataFolder.delete(scratch);
        }
    }

    private Binding bind(Checkpoint from, Report part) {
        TargetTable target = services.target().describe(definition.form().targetOf(arguments.table()));
        BoundInsert.Pins pins = requireNonNull(stored.start()).pins();
        TableSchema logged = progress.withCheckpoint(from).schema();
        Bridge earlier = logged.equals(progress.schema()) ? progress.bridge() : null;
        TableSchema known = earlier == null ? logged : earlier.schema();
        if (!amendment.hasInsert()) {
            return new Binding(bind(known, target, pins, part), earlier, false);
        }
        TableSchema today = source.describe(arguments.table());
        arguments.checkAgainst(today, part);
        // Where the text is the same, * takes in columns that both tables have gained, but need not.
        Optional<BoundInsert> pinned = amendment.changesSelect() ? Optional.empty() : tryBind(today, target, pins);
        Optional<BoundInsert> fresh = tryBind(today, target, null);
        boolean reselects = pinned.isEmpty()
                || (fresh.isPresent() && !fresh.get().plan().equals(pinned.get().plan()));
        BoundInsert bound = bind(today, target, reselects ? null : pins, part);

        Integer stoppedAt = logged.equals(progress.schema()) ? pause.schemaVersion() : null;
        Bridge bridge = new Bridge(
                today,
                bound.plan().input().sourceColumns().stream().map(Column::name).toList(),
                stoppedAt != null ? stoppedAt : earlier == null ? 0 : earlier.version());
        boolean passesDdl = stoppedAt != null || (!reselects && !SchemaChanges.keeps(known, today, bridge.used()));
        if (passesDdl) {
            raise(Bridge.PAST_DDL, null);
        }
        if (reselects && progress.tally().scannedRows() > 0) {
            raise(RESELECTED, null);
        }
        return reselects || passesDdl ? new Binding(bound, bridge, true) : new Binding(bound, earlier, false);
    }

    private Optional<BoundInsert> tryBind(TableSchema table, TargetTable target, BoundInsert.@Nullable Pins pins) {
        return new Report().part(quiet -> bind(table, target, pins, quiet));
    }

    private BoundInsert bind(TableSchema table, TargetTable target, BoundInsert.@Nullable Pins pins, Report into) {
        return BoundInsert.bind(definition.insert(), arguments, definition.zoneId(), table, target, pins, into);
    }

    private JobRecord record(
            Checkpoint from, boolean moved, Binding binding, Findings findings, List<Warning> standing) {
        JobRecord.Start start = requireNonNull(stored.start());
        List<Warning> risks = Stream.concat(findings.warnings().stream(), binding.bound().warnings().stream())
                .map(Problem::toString)
                .map(Warning::standing)
                .toList();
        List<Warning> kept = new ArrayList<>(risks);
        for (Warning warning : start.warnings()) {
            if (warning.kind().clearable() && standing.contains(warning)) {
                kept.add(warning);
            } else if (!warning.kind().clearable() && !risks.contains(warning) && !binding.changed()) {
                raise("This has ended, but may have left differences: " + warning.subject(), null);
            }
        }
        List<Warning> warnings = Warning.addAll(raised, kept);
        Stream.concat(risks.stream(), raised.stream()).map(Warning::message).forEach(report::warn);
        if (!moved && !binding.changed()) {
            return new JobRecord(definition, start.withWarnings(warnings), stored.control());
        }
        // A TRUNCATE that paused the job is still to be decided about, unless the job has left it behind.
        JobRecord.Control control = stored.control();
        if (moved || pause.truncation() == null) {
            control = control.withPause(Failure.altered());
        }
        return new JobRecord(
                definition,
                startAt(from, binding, start.revision() + 1, warnings),
                moved ? control.withTruncations(Map.of()) : control);
    }

    private JobRecord.Start startAt(Checkpoint from, Binding binding, long revision, List<Warning> warnings) {
        Bridge bridge = binding.bridge();
        // With no log to bring DDL, the rest of the copy reads the table as it is now.
        return from.position() == null && bridge != null
                ? new JobRecord.Start(
                        revision,
                        withSchema(from, bridge.schema()).toJson(),
                        binding.bound().pins(),
                        null,
                        warnings)
                : new JobRecord.Start(revision, from.toJson(), binding.bound().pins(), bridge, warnings);
    }

    /** The checkpoint with the job's table in this shape, and as far copied as it is. */
    private Checkpoint withSchema(Checkpoint at, TableSchema schema) {
        if (progress.checkpoint().tables().isEmpty()) {
            // The table is about to join anew.
            return at.withTables(List.of());
        }
        Checkpoint.Table old = progress.checkpoint().tables().get(0);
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
        Checkpoint.Table table =
                new Checkpoint.Table(schema.withVersion(old.schema().version() + 1), old.copy());
        return new Checkpoint(
                at.sourceIdentity(), at.position(), List.of(table), at.preparedTransactions(), at.landmark());
    }

    private void raise(String what, @Nullable Offence skipped) {
        raised.add(Warning.raise(
                Warning.Kind.ALTERED,
                arguments.table().toString(),
                what,
                skipped == null ? 0 : skipped.changes(),
                skipped == null ? List.of() : skipped.keys()));
    }
}
