package io.cdcstream.job.form;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.SchemaChanges;
import io.cdcstream.job.target.Target;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.InsertStatement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** {@code DO INSERT INTO ... FROM cdc_stream(...)}: one table, into a target that the job never alters. */
final class InsertForm implements JobForm {
    private final JobDefinition job;
    private final InsertStatement insert;
    private final Arguments arguments;
    private final TableName into;
    private final BoundInsert.@Nullable Pins pins;

    InsertForm(JobDefinition job, BoundInsert.@Nullable Pins pins) {
        this.job = job;
        this.insert = job.insert();
        this.arguments = Arguments.parse(insert.arguments(), Arguments.Use.JOB, new Report());
        this.into = new TableName(job.targetDatabase(), insert.table());
        this.pins = pins;
    }

    @Override
    public Arguments arguments() {
        return arguments;
    }

    TableId table() {
        return arguments.table();
    }

    @Override
    public String sourceName() {
        return table().toString();
    }

    @Override
    public String targetName() {
        return into.toString();
    }

    @Override
    public boolean findsTables() {
        return false;
    }

    @Override
    public boolean shapesTarget() {
        return false;
    }

    /** The source may spell the name in another letter case. */
    @Override
    public boolean selects(TableId table) {
        return true;
    }

    @Override
    public List<TableId> tables(Source source) {
        return List.of(table());
    }

    @Override
    public TableName targetOf(TableId table) {
        return into;
    }

    @Override
    public BiPredicate<TableId, String> usedColumns(List<InsertPlan> plans) {
        Set<String> used = plans.stream()
                .flatMap(plan -> plan.input().sourceColumns().stream())
                .map(Column::name)
                .collect(toSet());
        return (table, column) -> used.contains(column);
    }

    @Override
    public void checkTarget(Target target) {
        target.describe(into);
    }

    @Override
    public BoundInsert bind(TableSchema table, Target target, Report report) {
        return BoundInsert.bind(insert, arguments, job.zoneId(), table, target.describe(into), pins, report);
    }

    @Override
    public Preview preview(@Nullable TableSchema before, TableSchema table, Target target, Report report) {
        if (before != null) {
            SchemaChanges.requireSameKey(before, table);
        }
        arguments.checkAgainst(table, report);
        BoundInsert bound = report.part(binding -> bind(table, target, binding)).orElse(null);
        List<String> steps = bound == null
                ? List.of()
                : report.attempt(() -> target.check(bound.plan())).orElse(List.of());
        report.throwIfRefused();
        return new Preview(table, requireNonNull(bound), steps);
    }

    @Override
    public Outcome align(@Nullable TableSchema before, TableSchema table, Target target) {
        return Outcome.noting(Optional.ofNullable(before).flatMap(known -> SchemaChanges.note(known, table)));
    }

    @Override
    public Outcome follow(Entry.SchemaChange change, @Nullable InsertPlan plan, Target target) {
        return Outcome.noting(SchemaChanges.judge(change, requireNonNull(plan)));
    }
}
