package io.cdcstream.job.verify;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.ResyncOrder;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.write.TableRoster;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.PassOptions;
import io.cdcstream.tvf.BoundInsert;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The checks of a RESYNC JOB, and the steps by which it puts its tables into the job's {@link Recopies}. */
final class ResyncStart {
    private final Job job;
    private final Source source;
    private final TableRoster roster;

    /**
     * A statement that has passed the checks of CREATE JOB.
     *
     * @param standing their warnings
     * @param sample the rules for one of its tables, if it has any
     */
    record Checked(ResyncOrder resync, List<Warning> standing, Optional<PassRules> sample) {}

    ResyncStart(Job job, Source source) {
        this.job = job;
        this.source = source;
        this.roster = new TableRoster(job, source);
    }

    /** All that CREATE JOB would check, before the job gives anything up. */
    Checked check(PassOptions options) {
        Progress progress = job.state().progress();
        // A feed cannot make up for the deletes that it skips, so it skips none unless it is stuck.
        boolean skipsLog = !job.definition().isFeed() || job.control().pause() != null;
        boolean wholeJob =
                skipsLog && (options.tables().isEmpty() || !job.form().findsTables());
        List<TableId> tables =
                PassScope.requireNamed(job, options, skipsLog ? selected(progress) : progress.followed());
        Findings findings = wholeJob ? source.check(startingOver(tables)) : roster.check(tables);
        TableRoster.requireClean(findings);
        List<Problem> risks = new ArrayList<>(findings.warnings());
        Optional<PassRules> sample = Optional.empty();
        for (TableSchema schema : source.describeAll(tables)) {
            BoundInsert bound = preview(schema, progress);
            PassRules rules = PassRules.of(job, options, bound.plan());
            rules.check(schema);
            risks.addAll(bound.warnings());
            sample = sample.isEmpty() && exists(rules.target()) ? Optional.of(rules) : sample;
        }
        return new Checked(
                new ResyncOrder(
                        Recopies.newRun(),
                        wholeJob,
                        0,
                        wholeJob ? List.of() : tables,
                        skipsLog,
                        options.extra(),
                        List.of()),
                risks.stream().map(risk -> Warning.standing(risk.toString())).toList(),
                sample);
    }

    /** The source may spell the name of an INSERT's table in another letter case than the statement does. */
    private List<TableId> selected(Progress progress) {
        return job.form().findsTables()
                ? roster.selected()
                : List.of(progress.schema().id());
    }

    /** An INSERT may go on under another key, since its target is the user's. */
    private BoundInsert preview(TableSchema schema, Progress progress) {
        return (job.form().shapesTarget()
                        ? roster.preview(schema, progress)
                        : job.form().preview(null, schema, job.target(), new Report()))
                .bound();
    }

    private boolean exists(TableName table) {
        try {
            return !job.definition().isFeed()
                    && !job.target().describe(table).columns().isEmpty();
        } catch (CdcException e) {
            if (e.code() != ErrorCode.UNKNOWN_TABLE) {
                throw e;
            }
            return false;
        }
    }

    /** Moves the job to the end of the log, with the tables as they are now. It may be repeated. */
    void startOver(Path workFolder) {
        Progress last = job.recover();
        List<TableId> tables = selected(last);
        source.release();
        PrivateFiles.delete(workFolder);
        Checkpoint first = source.start(startingOver(tables));
        job.target().dropMarks(job.definition().id());
        job.target().startOver(job.definition().id());
        for (Checkpoint.Table table : first.tables()) {
            job.claimRowsFor(table.id());
            roster.align(table.schema(), last);
        }
        job.moveTo(first);
    }

    /** Gives the progress with the statement's tables due, for the caller to commit. */
    Progress takeUp(ResyncOrder resync, Progress from) {
        Progress progress = resync.wholeJob() ? roster.noteDropped(from) : from;
        if (resync.skipsLog() && !resync.tables().isEmpty()) {
            List<TableId> selected = roster.selected();
            progress = roster.rejoin(
                    atBoundary(progress),
                    resync.tables().stream().filter(selected::contains).toList());
        }
        boolean all = resync.wholeJob() && from.recopies().resync() == 0;
        List<TableId> tables = progress.followed().stream()
                .filter(table -> all || resync.tables().contains(table))
                .toList();
        return progress.withRecopies(progress.recopies().resyncing(resync, tables));
    }

    /** A job may be stuck inside a transaction. Reading that again from its start does a keyed target no harm. */
    private static Progress atBoundary(Progress progress) {
        Checkpoint now = progress.checkpoint();
        Position position = now.position();
        return position == null
                ? progress
                : progress.withCheckpoint(new Checkpoint(
                        now.sourceIdentity(),
                        new Position(position.boundary(), 0),
                        now.tables(),
                        now.preparedTransactions(),
                        progress.isAtBoundary() ? now.landmark() : null));
    }

    private ReadRequest startingOver(List<TableId> tables) {
        boolean readsLog = job.arguments().offset().readsLog();
        return job.arguments()
                .request(tables, readsLog ? StartOffset.Keyword.INITIAL : StartOffset.Keyword.SNAPSHOT, true);
    }
}
