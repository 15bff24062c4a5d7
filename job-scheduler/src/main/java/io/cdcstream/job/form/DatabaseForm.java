package io.cdcstream.job.form;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.database.Evolution;
import io.cdcstream.database.Placement;
import io.cdcstream.database.TableDesign;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.target.Target;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code FROM ... TO DATABASE}: any number of tables, each into a target table that the job creates and alters. */
final class DatabaseForm extends FromToForm {
    /** By target table. Jobs that share one take turns, or the second would run what it worked out before the first. */
    private static final Map<String, Object> TURNS = new ConcurrentHashMap<>();

    private final JobDefinition job;
    private final TableDesign design;

    DatabaseForm(JobDefinition job, DatabaseArguments arguments) {
        super(arguments);
        this.job = job;
        this.design = new TableDesign(arguments, job.zoneId());
    }

    @Override
    public Map<String, String> properties() {
        return arguments.targetKeys().loadProperties();
    }

    @Override
    public String targetName() {
        return job.targetDatabase();
    }

    @Override
    public boolean shapesTarget() {
        return true;
    }

    @Override
    public TableName targetOf(TableId table) {
        return design.placement(table).target();
    }

    @Override
    public Optional<Placement> placement(TableId table) {
        return Optional.of(design.placement(table));
    }

    @Override
    public BiPredicate<TableId, String> usedColumns(List<InsertPlan> plans) {
        return (table, column) -> true;
    }

    @Override
    public void checkTarget(Target target) {
        if (!target.hasDatabase(job.targetDatabase())) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "The target database %s does not exist.".formatted(job.targetDatabase()),
                    "Create it first.");
        }
    }

    @Override
    public BoundInsert bind(TableSchema table, Target target, Report report) {
        return bound(table, describe(table.id(), target), List.of());
    }

    private BoundInsert bound(TableSchema table, TargetTable into, List<Problem> warnings) {
        return new BoundInsert(design.plan(table, into), new BoundInsert.Pins(List.of(), List.of()), warnings);
    }

    @Override
    public List<Preview> previewAll(List<TableSchema> tables, Target target, Report report) {
        design.checkPlacements(tables.stream().map(TableSchema::id).toList(), report);
        arguments.tables().checkColumns(tables, report);
        List<Preview> previews = new ArrayList<>();
        // The source's check has named those without a key.
        for (List<TableSchema> shards :
                byTarget(tables.stream().filter(table -> !table.key().isEmpty()).toList())) {
            for (TableSchema table : shards) {
                report.part(part -> preview(null, table, shards, target, part)).ifPresent(previews::add);
            }
        }
        return previews;
    }

    @Override
    public Preview preview(@Nullable TableSchema before, TableSchema table, Target target, Report report) {
        return preview(before, table, List.of(table), target, report);
    }

    private Preview preview(
            @Nullable TableSchema before, TableSchema table, List<TableSchema> shards, Target target, Report report) {
        Optional<TargetTable> existing = find(table.id(), target);
        TargetTable into = existing.orElseGet(() -> design.designed(shards));
        List<String> steps = new ArrayList<>();
        if (existing.isPresent()) {
            report.attempt(() ->
                    steps.addAll(Evolution.fit(design, before, table, into).statements()));
            report.throwIfRefused();
        } else if (table.equals(shards.get(0))) {
            steps.add(design.createTable(shards));
            report.passes(() -> target.checkTable(steps.get(0)));
        }
        // What the table will be after statements is known only once they have run.
        boolean altered = existing.isPresent() && !steps.isEmpty();
        List<Problem> warnings = altered && before != null ? List.of() : design.check(table, into, report);
        report.throwIfRefused();
        BoundInsert bound = bound(table, into, warnings);
        if (existing.isPresent() && !altered) {
            report.attempt(() -> target.check(bound.plan()));
            report.throwIfRefused();
        }
        if (!altered) {
            design.leftOut(table, into).forEach(report::warn);
        }
        return new Preview(table, bound, steps);
    }

    @Override
    public void prepare(List<TableSchema> tables, Target target, Consumer<TableName> created) {
        for (List<TableSchema> shards : byTarget(tables)) {
            if (find(shards.get(0).id(), target).isEmpty()) {
                target.createTable(design.createTable(shards));
                created.accept(targetOf(shards.get(0).id()));
            }
            shards.forEach(table -> align(null, table, target));
        }
    }

    @Override
    public boolean createsTargetOf(TableId table, Target target) {
        return !design.placement(table).shared() && find(table, target).isEmpty();
    }

    @Override
    public Outcome align(@Nullable TableSchema before, TableSchema table, Target target) {
        boolean existed = find(table.id(), target).isPresent();
        if (!existed) {
            target.createTable(design.createTable(List.of(table)));
        }
        Outcome fitted = evolve(table, target, into -> Evolution.fit(design, before, table, into));
        return checked(
                new Outcome(existed ? Evolution.Copy.ROWS : Evolution.Copy.VALUES, fitted.notes(), fitted.warnings()),
                table,
                target);
    }

    @Override
    public Outcome follow(Entry.SchemaChange change, @Nullable InsertPlan plan, Target target) {
        Outcome outcome = evolve(change.to(), target, into -> Evolution.follow(design, change, into));
        // A user may have made the table anew.
        return outcome.copy() == Evolution.Copy.ROWS ? checked(outcome, change.to(), target) : outcome;
    }

    private Outcome checked(Outcome outcome, TableSchema table, Target target) {
        Report report = new Report();
        TargetTable into = describe(table.id(), target);
        List<Problem> risks = design.check(table, into, report);
        report.throwIfRefused();
        return new Outcome(
                outcome.copy(),
                Stream.concat(outcome.notes().stream(), design.leftOut(table, into).stream())
                        .toList(),
                Stream.concat(outcome.warnings().stream(), risks.stream()).toList());
    }

    private Outcome evolve(TableSchema table, Target target, Function<TargetTable, Evolution> rules) {
        TableName name = targetOf(table.id());
        synchronized (TURNS.computeIfAbsent(name.toString().toLowerCase(Locale.ROOT), any -> new Object())) {
            Evolution evolution = rules.apply(describe(table.id(), target));
            for (String statement : evolution.statements()) {
                try {
                    target.alterTable(job.id(), name, statement);
                } catch (CdcException e) {
                    throw evolution.refusedBy(statement, e);
                }
            }

            return new Outcome(evolution.copy(), evolution.notes(), evolution.warnings());
        }
    }

    private Collection<List<TableSchema>> byTarget(List<TableSchema> tables) {
        return tables.stream()
                .collect(groupingBy(table -> targetOf(table.id()), LinkedHashMap::new, toList()))
                .values();
    }

    private TargetTable describe(TableId table, Target target) {
        return find(table, target)
                .orElseThrow(() -> new CdcException(
                        ErrorCode.UNKNOWN_TABLE,
                        "The target table %s was dropped or renamed.".formatted(targetOf(table)),
                        "If it was renamed, rename it back and resume the job. To create it anew, run %s."
                                .formatted(job.resyncSql(table))));
    }

    private Optional<TargetTable> find(TableId table, Target target) {
        try {
            return Optional.of(target.describe(targetOf(table)));
        } catch (CdcException e) {
            if (e.code() != ErrorCode.UNKNOWN_TABLE) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
