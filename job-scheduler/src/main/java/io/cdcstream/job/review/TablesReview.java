package io.cdcstream.job.review;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.form.FeedForm;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.target.Target;
import io.cdcstream.job.write.TableRoster;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.FromToAmendment;
import io.cdcstream.tvf.TableSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks the tables of an altered job of the form {@code FROM ... TO}. The {@link TableRoster} adds and removes them once the
 * job runs, so a table that it would refuse anyway does not stand in the statement's way.
 */
final class TablesReview implements FormReview {
    private final JobDefinition definition;
    private final JobForm form;
    private final JobForm earlierForm;
    private final TableSelection before;
    private final TableSelection now;
    private final Progress progress;
    private final Source source;
    private final Services services;
    private final List<TableId> staying;
    private final List<TableId> added;

    /** Asks the source for its tables. Throws if the report then holds any problem. */
    TablesReview(AlterRequest amendment, JobRecord stored, Progress progress, Source source, Services services) {
        this.definition = amendment.definition();
        this.form = JobForm.of(definition);
        this.earlierForm = JobForm.of(stored.definition());
        this.before = ((DatabaseArguments) earlierForm.arguments()).tables();
        this.now = ((DatabaseArguments) form.arguments()).tables();
        this.progress = progress;
        this.source = source;
        this.services = services;
        List<TableId> selected = now.equals(before)
                ? form.tables(source)
                : now.choose(source.tables(now::hasNamespace), before, amendment.report());
        Set<TableId> followed = Set.copyOf(progress.followed());
        this.staying = selected.stream().filter(followed::contains).toList();
        this.added = selected.stream()
                .filter(table -> !before.selects(table) && !followed.contains(table))
                .toList();
    }

    @Override
    public List<TableId> staying() {
        return staying;
    }

    @Override
    public String subject() {
        return "";
    }

    @Override
    public Outcome check(Checkpoint from, Report report) {
        List<TableSchema> shapes =
                staying.stream().map(table -> progress.state(table).shape()).toList();
        if (form instanceof FeedForm feed) {
            feed.checkTags(earlierForm, staying, report);
        } else {
            FromToAmendment.checkTables(before, now, shapes, report);
        }
        List<Problem> risks = new ArrayList<>();
        if (!added.isEmpty()) {
            Findings findings = TableRoster.check(source, form, added);
            findings.problems().forEach(problem -> report.refuse(ErrorCode.SOURCE_MISCONFIGURED, problem));
            risks.addAll(findings.warnings());
        }
        report.throwIfRefused();

        List<TableId> all = Stream.concat(staying.stream(), added.stream()).toList();
        List<TableSchema> today = source.describeAll(all);
        now.checkColumns(today, before, report);
        services.territory().check(definition, form, all, report);
        Target target = services.targetOf(definition);
        for (TableSchema table : today.subList(staying.size(), today.size())) {
            report.part(part -> form.preview(TableRoster.lastShape(table.id(), progress, form), table, target, part))
                    .ifPresent(preview -> risks.addAll(preview.bound().warnings()));
        }
        report.throwIfRefused();
        // Only for their warnings: the user may be halfway through altering one of these targets.
        for (TableSchema shape : shapes) {
            new Report()
                    .part(quiet -> form.preview(shape, shape, target, quiet))
                    .ifPresent(preview -> risks.addAll(preview.bound().warnings()));
        }
        return new Outcome(null, null, risks, false, List.of());
    }
}
