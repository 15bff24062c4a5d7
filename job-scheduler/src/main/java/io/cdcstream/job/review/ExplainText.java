package io.cdcstream.job.review;

import io.cdcstream.data.Column;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.Target;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.TextRows;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.Offsets;
import io.cdcstream.tvf.SourceSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The text of EXPLAIN CREATE JOB. */
public final class ExplainText {
    public static final List<Column> COLUMNS = TextRows.columns("Explain String");

    private final List<String> lines = new ArrayList<>();

    private ExplainText() {}

    static List<String> lines(
            JobDefinition job, JobForm form, Target target, NewJob.Checked checked, List<String> warnings) {
        ExplainText text = new ExplainText();
        text.lines.add("JOB %s: all checks passed; nothing was created".formatted(job.name()));
        text.section("SOURCE", source(job, form, checked.tables().size()));
        text.section("ON THE SOURCE", checked.findings().steps());
        text.section("TARGET " + form.targetName(), target(form, target, checked.tables()));
        text.section(
                "IN THE TARGET",
                checked.tables().stream()
                        .flatMap(table -> table.steps().stream())
                        .distinct()
                        .flatMap(String::lines)
                        .toList());
        text.section("LEAST GRANTS", checked.findings().grants());
        text.section("WARNINGS", warnings);
        return text.lines;
    }

    private static List<String> source(JobDefinition job, JobForm form, int tables) {
        JobArguments arguments = form.arguments();
        SourceSettings source = arguments.source();
        List<String> lines = new ArrayList<>();
        String what = form.findsTables()
                ? "%s, %d %s,".formatted(form.sourceName(), tables, tables == 1 ? "table" : "tables")
                : "table " + form.sourceName();
        lines.add(
                "%s %s at %s, as %s".formatted(source.type(), what, source.url().address(), source.user()));
        lines.add("offset: "
                + (arguments.offset() instanceof StartOffset.At at
                        ? Offsets.format(at.position())
                        : arguments.offset().toString().toLowerCase(Locale.ROOT)));
        if (arguments.offset().copiesTables()) {
            Arguments.Snapshot snapshot = arguments.snapshot();
            lines.add("snapshot: splits of %d rows, %d at a time, %s backfill"
                    .formatted(
                            snapshot.splitRows(),
                            snapshot.parallelism(),
                            snapshot.backfill() && arguments.offset().readsLog() ? "with" : "without"));
        }
        lines.add(
                "ssl_mode: " + source.tlsMode().name().toLowerCase(Locale.ROOT).replace('_', '-'));
        lines.add("time zone: " + job.zone());
        return lines;
    }

    private static List<String> target(JobForm form, Target target, List<JobForm.Preview> tables) {
        if (target instanceof FeedTarget feed) {
            List<String> lines = new ArrayList<>(feed.probe());
            tables.forEach(table -> lines.add("tag %s <- %s"
                    .formatted(
                            form.targetOf(table.schema().id()).name(),
                            table.schema().id())));
            lines.add("on_truncate: " + form.arguments().onTruncate());
            return lines;
        }
        return form.arguments() instanceof DatabaseArguments arguments
                ? tables(tables, arguments)
                : insert(tables.get(0).bound().plan(), form.arguments());
    }

    private static List<String> tables(List<JobForm.Preview> tables, DatabaseArguments arguments) {
        List<String> lines = new ArrayList<>();
        for (JobForm.Preview table : tables) {
            InsertPlan plan = table.bound().plan();
            lines.add("%s <- %s".formatted(plan.target().name(), plan.source()));
        }
        lines.add("schema_change_behavior: " + arguments.behavior());
        lines.add("on_truncate: " + arguments.onTruncate());
        return lines;
    }

    private static List<String> insert(InsertPlan plan, JobArguments arguments) {
        List<String> lines = new ArrayList<>();
        lines.add("model: %s, key (%s)"
                .formatted(
                        plan.target().model(), String.join(", ", plan.target().key())));
        plan.mappings()
                .forEach(mapping -> lines.add("%s %s <- %s"
                        .formatted(mapping.column().name(), mapping.column().type(), mapping.expression())));
        if (plan.filter() != null) {
            lines.add("where: " + plan.filter());
        }
        lines.add("deletes: " + (plan.appliesDeletes() ? "applied" : "not applied"));
        lines.add("on_truncate: " + arguments.onTruncate());
        return lines;
    }

    private void section(String title, List<String> content) {
        if (!content.isEmpty()) {
            lines.add(title);
            content.forEach(line -> lines.add("  " + line));
        }
    }
}
