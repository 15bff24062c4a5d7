package io.cdcstream.job.form;

import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.database.Evolution;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.FeedTargets;
import io.cdcstream.job.target.Target;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.ColumnChanges;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.SchemaChangeBehavior;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code FROM ... TO ROCKETMQ}: each change becomes a message, with the columns that its table then has. */
public final class FeedForm extends FromToForm {
    FeedForm(DatabaseArguments arguments) {
        super(arguments);
    }

    /** Refuses the keys of {@code FROM} that shape tables. */
    private void checkSourceKeys(Report report) {
        if (arguments.shardColumns()) {
            report.refuse(
                    "A feed has no shard_columns or shard_name: each message names its database and table.",
                    "Leave them out.");
        }
        if (arguments.behavior() != SchemaChangeBehavior.EVOLVE) {
            report.refuse(
                    "A feed has no schema_change_behavior: each message has the columns that its table then has.",
                    "Leave it out.");
        }
    }

    /** For this form as ALTER JOB would make it. Refuses what a feed may not become. */
    public void checkChange(FeedForm before, FeedTargets feeds, Report report) {
        checkSourceKeys(report);
        feeds.checkChange(before.arguments.to().keys(), arguments.to().keys(), report);
    }

    /** A key's queue depends on its tag, so a table that is being sent keeps that for as long as its topic. */
    public void checkTags(JobForm before, List<TableId> staying, Report report) {
        for (TableId table : staying) {
            if (targetName().equals(before.targetName()) && !targetOf(table).equals(before.targetOf(table))) {
                report.refuse(
                        "Another tag would move the keys of %s to other queues, where their changes could overtake the earlier ones."
                                .formatted(table),
                        "Leave its target_table as it is, or give another topic with it.");
            }
        }
    }

    public FeedTarget target(JobDefinition job, FeedTargets feeds, Path folder) {
        SourceSettings source = arguments.source();
        return feeds.of(
                arguments.to().keys(),
                new FeedTarget.Origin(job.id(), job.name(), source.type(), source.database(), folder));
    }

    @Override
    public String targetName() {
        return arguments.to().keys().entries().stream()
                .filter(key -> KeyValues.normalize(key.getKey()).equals("topic"))
                .map(key -> "RocketMQ topic " + KeyValues.strip(key.getValue()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public boolean shapesTarget() {
        return false;
    }

    /** The name is the messages' tag. */
    @Override
    public TableName targetOf(TableId table) {
        return new TableName(targetName(), arguments.tables().targetName(table));
    }

    /** So that a large value which is excluded need not be in the log. */
    @Override
    public BiPredicate<TableId, String> usedColumns(List<InsertPlan> plans) {
        return (table, column) -> !arguments.tables().excludes(table, column);
    }

    @Override
    public void checkTarget(Target target) {
        ((FeedTarget) target).probe();
    }

    @Override
    public BoundInsert bind(TableSchema table, Target target, Report report) {
        List<Column> columns = kept(table).stream().map(SourceColumn::toColumn).toList();
        InsertPlan plan = new InsertPlan(
                table.id(),
                new ResultSchema(columns, false, false, ZoneOffset.UTC),
                new TargetTable(targetOf(table.id()), TargetTable.Model.DUPLICATE, columns, List.of(), Set.of()),
                List.of(),
                null,
                false);
        return new BoundInsert(plan, new BoundInsert.Pins(List.of(), List.of()), List.of());
    }

    @Override
    public List<Preview> previewAll(List<TableSchema> tables, Target target, Report report) {
        checkSourceKeys(report);
        arguments.tables().checkColumns(tables, report);
        return super.previewAll(tables, target, report);
    }

    @Override
    public Preview preview(@Nullable TableSchema before, TableSchema table, Target target, Report report) {
        remarks(table).forEach(report::warn);
        return new Preview(table, bind(table, target, report), List.of());
    }

    @Override
    public void prepare(List<TableSchema> tables, Target target, Consumer<TableName> created) {
        ((FeedTarget) target).provide();
    }

    @Override
    public Outcome align(@Nullable TableSchema before, TableSchema table, Target target) {
        return new Outcome(Evolution.Copy.NONE, remarks(table), List.of());
    }

    /** Sends no rows again by itself: consumers may act on each message, so that is for the user to decide. */
    @Override
    public Outcome follow(Entry.SchemaChange change, @Nullable InsertPlan plan, Target target) {
        TableId table = change.table();
        List<String> rewritten = new ArrayList<>();
        for (SourceColumn now : kept(change.to())) {
            Optional<SourceColumn> before = change.from().columns().stream()
                    .filter(column -> column.id().equals(now.id()))
                    .findFirst();
            if (before.isPresent() && !kept(change.from()).contains(before.get())) {
                throw new CdcException(
                        ErrorCode.DECISION_NEEDED,
                        "The excluded column %s of %s is now named %s, and would be published."
                                .formatted(before.get().name(), table, now.name()),
                        "With ALTER JOB, put its new name in table.%s.exclude_columns, or take the old one out. Then resume the job."
                                .formatted(table.name()));
            }
            if (!before.map(old -> ColumnChanges.leavesValues(
                            old, now, arguments.source().type()))
                    .orElse(now.addedAsNull())) {
                rewritten.add(now.name());
            }
        }
        List<Problem> warnings = rewritten.isEmpty()
                ? List.of()
                : List.of(new Problem(
                        "DDL gave the rows of %s values of %s that no message has told."
                                .formatted(table, String.join(", ", rewritten)),
                        Problem.SEND_AGAIN));
        List<String> notes = new ArrayList<>(remarks(change.to()));
        notes.removeAll(remarks(change.from()));
        if (!change.from().columns().equals(change.to().columns())) {
            notes.add("The columns of %s changed, and its messages with them.".formatted(table));
        }
        return new Outcome(Evolution.Copy.NONE, notes, warnings);
    }

    private List<SourceColumn> kept(TableSchema table) {
        return arguments.tables().keptColumns(table);
    }

    /** What the table's messages will lack. No change is lost through it. */
    private List<String> remarks(TableSchema table) {
        List<String> remarks = new ArrayList<>(table.leftOut().values());
        if (!table.logsWholeOldRow() && arguments.offset().readsLog()) {
            // A MySQL session that logs partial rows stops a feed instead.
            String fix = arguments.source().type() == SourceType.POSTGRES
                    ? "Give the table REPLICA IDENTITY FULL, or the job also pauses at an update that leaves a large value unchanged."
                    : "Enable changeStreamPreAndPostImages on the collection.";
            remarks.add(
                    "The source logs no old rows of %s, so its updates have no before image, which Flink's decoders need. %s"
                            .formatted(table.id(), fix));
        }
        return remarks;
    }
}
