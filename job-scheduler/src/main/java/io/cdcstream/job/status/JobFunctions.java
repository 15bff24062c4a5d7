package io.cdcstream.job.status;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.job.folder.StoredJson;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.OffendingTransaction;
import io.cdcstream.job.state.Tally;
import io.cdcstream.job.state.Warning;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TextRows;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table functions {@code jobs()}, {@code job_tables()} and {@code tasks()}. Columns are text, and empty if absent. */
public final class JobFunctions {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final String LOG_SPLIT = "binlog-split";

    private record Field<T>(String name, Function<T, Object> value) {}

    private record JobTask(JobDefinition job, Task task) {}

    private static final List<Field<JobView>> JOB_FIELDS = List.of(
            new Field<>("Id", job -> job.definition().id()),
            new Field<>("Name", job -> job.definition().name()),
            new Field<>("Definer", job -> job.definition().definer()),
            new Field<>("ExecuteType", job -> "STREAMING"),
            new Field<>("RecurringStrategy", job -> ""),
            new Field<>("Status", job -> job.state()),
            new Field<>("ExecuteSql", job -> Masking.statement(job.definition().sql())),
            new Field<>("CreateTime", job -> time(job.definition().createdMillis())),
            new Field<>("SucceedTaskCount", job -> job.progress().tally().tasks()),
            new Field<>("FailedTaskCount", job -> job.file().control().failedTasks()),
            new Field<>("CanceledTaskCount", job -> job.file().control().canceledTasks()),
            new Field<>("Comment", job -> job.definition().comment()),
            new Field<>("Properties", job -> StoredJson.plain(job.definition().properties())),
            new Field<>("CurrentOffset", job -> currentOffset(job.progress().checkpoint())),
            new Field<>(
                    "EndOffset",
                    job -> job.meter().end().isEmpty()
                            ? ""
                            : StoredJson.plain(job.meter().end())),
            new Field<>(
                    "LoadStatistic",
                    job -> statistic(
                            job.progress().tally().scannedRows(),
                            job.progress().tally().filteredRows(),
                            job.progress().tally().loadBytes())),
            new Field<>("ErrorMsg", job -> errorMessage(job.failure())),
            new Field<>("JobRuntimeMsg", JobFunctions::runtimeMessage),
            new Field<>("LagBytes", job -> job.lag().bytes()),
            new Field<>(
                    "LastSourceEventTimestamp",
                    job -> job.progress().tally().lastEventMillis() == 0
                            ? ""
                            : job.progress().tally().lastEventMillis() / 1000),
            new Field<>(
                    "LastTaskSuccessTime", job -> time(job.progress().tally().lastTaskMillis())),
            new Field<>("Health", job -> job.health().name().toLowerCase(Locale.ROOT)),
            new Field<>("Phase", job -> job.phase().name().toLowerCase(Locale.ROOT)),
            new Field<>("Progress", job -> share(job.work())),
            new Field<>("SecondsLeft", job -> secondsLeft(job.work())),
            new Field<>("LagSeconds", job -> job.lag().seconds()),
            new Field<>(
                    "HeldLogBytes",
                    job -> job.lag().heldBytes() < 0 ? "" : job.lag().heldBytes()),
            new Field<>("Warnings", job -> Warning.join(job.warnings())));

    private static final List<Field<JobTask>> TASK_FIELDS = List.of(
            new Field<>("TaskId", row -> row.task().id()),
            new Field<>("JobId", row -> row.job().id()),
            new Field<>("JobName", row -> row.job().name()),
            new Field<>("Label", row -> row.job().id() + "_" + row.task().id()),
            new Field<>("Status", row -> row.task().status()),
            new Field<>("ErrorMsg", row -> row.task().error()),
            new Field<>("CreateTime", row -> time(row.task().started().toEpochMilli())),
            new Field<>("StartTime", row -> time(row.task().started().toEpochMilli())),
            new Field<>("FinishTime", row -> time(row.task().finished().toEpochMilli())),
            new Field<>("TrackingUrl", row -> ""),
            new Field<>(
                    "LoadStatistic",
                    row -> statistic(
                            row.task().rows(),
                            row.task().filteredRows(),
                            row.task().bytes())),
            new Field<>("User", row -> row.job().definer()),
            new Field<>("FirstErrorMsg", row -> row.task().error()),
            new Field<>("RunningOffset", row -> runningOffset(row.task())));

    private static final List<Field<TableView>> TABLE_FIELDS = List.of(
            new Field<>("JobId", row -> row.job().definition().id()),
            new Field<>("JobName", row -> row.job().definition().name()),
            new Field<>("SourceTable", TableView::table),
            new Field<>("TargetTable", row -> row.job().file().form().targetOf(row.table())),
            new Field<>("Phase", row -> row.phase().name().toLowerCase(Locale.ROOT)),
            new Field<>(
                    "CopiedRows", row -> row.copy() == null ? "" : row.copy().rows()),
            new Field<>("LeftOutColumns", row -> String.join(", ", row.leftOut())),
            new Field<>("Note", row -> row.state() == null ? "" : row.state().note()),
            new Field<>("Warnings", row -> Warning.join(row.warnings())));

    private JobFunctions() {}

    public static Relation tables(KeyValues arguments, Supplier<List<JobView>> jobs) {
        return relation(arguments, TABLE_FIELDS, () -> jobs.get().stream().flatMap(job -> TableView.of(job).stream()));
    }

    public static Relation jobs(KeyValues arguments, Supplier<List<JobView>> jobs) {
        return relation(arguments, JOB_FIELDS, () -> jobs.get().stream());
    }

    public static Relation tasks(KeyValues arguments, Supplier<List<JobView>> jobs) {
        return relation(
                arguments,
                TASK_FIELDS,
                () -> jobs.get().stream()
                        .flatMap(job -> job.tasks().stream().map(task -> new JobTask(job.definition(), task))));
    }

    private static <T> Relation relation(KeyValues arguments, List<Field<T>> fields, Supplier<Stream<T>> rows) {
        Report report = new Report();
        String type = KeyValues.strip(
                arguments.check(List.of("type"), "Unknown parameter", report).getOrDefault("type", ""));
        if (!type.equalsIgnoreCase("insert")) {
            report.refuse(
                    type.isEmpty() ? "type is required." : "Unsupported type: %s.".formatted(type),
                    "Write (\"type\" = \"insert\").");
        }
        report.throwIfRefused();
        return new TextRows(
                TextRows.columns(fields.stream().map(Field::name).toArray(String[]::new)),
                () -> rows.get()
                        .map(row -> fields.stream()
                                .map(field -> field.value().apply(row).toString())
                                .toList())
                        .toList());
    }

    private static String time(long millis) {
        return millis == 0 ? "" : TIME.format(Instant.ofEpochMilli(millis).atZone(ZoneId.systemDefault()));
    }

    private static ObjectNode statistic(long rows, long filtered, long bytes) {
        return StoredJson.object()
                .put("scannedRows", rows)
                .put("loadBytes", bytes)
                .put("fileNumber", 0)
                .put("fileSize", 0)
                .put("filteredRows", filtered);
    }

    /** The log position, or during the snapshot the key ranges that are done. */
    private static String currentOffset(Checkpoint checkpoint) {
        List<ObjectNode> splits = new ArrayList<>();
        for (Checkpoint.Table table : checkpoint.tables()) {
            List<KeyRange> finished = table.copy() != null ? table.copy().finished() : List.of(KeyRange.ALL);
            for (KeyRange range : finished) {
                splits.add(StoredJson.object()
                        .put("splitId", table.schema().id() + ":" + splits.size())
                        .put("tableId", table.schema().id().toString())
                        .putPOJO(
                                "splitKey",
                                table.schema().splitColumns().stream()
                                        .map(SourceColumn::name)
                                        .toList())
                        .putPOJO("splitStart", range.from().isEmpty() ? null : range.from())
                        .putPOJO("splitEnd", range.to().isEmpty() ? null : range.to())
                        .putPOJO(
                                "highWatermark",
                                checkpoint.position() == null
                                        ? null
                                        : checkpoint.position().toFields()));
            }
        }
        if (checkpoint.copying() || checkpoint.position() == null) {
            return StoredJson.plain(splits);
        }
        ObjectNode offset = StoredJson.object().put("splitId", LOG_SPLIT);
        checkpoint.position().toFields().forEach(offset::put);
        return offset.toString();
    }

    private static String runningOffset(Task task) {
        if (task.from() == null || task.to() == null) {
            return "";
        }
        return StoredJson.object()
                .put("splitId", LOG_SPLIT)
                .putPOJO("startOffset", task.from().toFields())
                .putPOJO("endOffset", task.to().toFields())
                .toString();
    }

    private static String errorMessage(@Nullable Failure failure) {
        if (failure == null) {
            return "";
        }
        ObjectNode error =
                StoredJson.object().put("code", failure.code().name()).put("msg", failure.message());
        OffendingTransaction offence = failure.offence();
        if (offence != null) {
            error.putPOJO("offsetBefore", offence.before().toFields())
                    .putPOJO("offsetAfter", offence.after().toFields());
        }
        return error.toString();
    }

    /** The total is a guess, so a pass that is under way never shows as complete. */
    private static String share(JobStatus.@Nullable Work work) {
        return work == null || work.estimatedRows() == 0
                ? ""
                : Math.min(99, work.rows() * 100 / work.estimatedRows()) + "%";
    }

    private static Object secondsLeft(JobStatus.@Nullable Work work) {
        return work == null || work.timeLeft() == null ? "" : work.timeLeft().toSeconds();
    }

    private static String runtimeMessage(JobView job) {
        Tally tally = job.progress().tally();
        String planner = tally.copying().planner().isEmpty()
                ? ""
                : ", splits planned by " + tally.copying().planner();
        StringJoiner message = new StringJoiner(" ");
        JobStatus.Work work = job.work();
        if (work != null) {
            String estimate =
                    work.estimatedRows() > 0 ? " of about " + Math.max(work.estimatedRows(), work.rows()) : "";
            message.add(
                    switch (job.phase()) {
                        case VERIFY -> "Verify: %d%s rows checked.".formatted(work.rows(), estimate);
                        case REPAIR -> "Repair: %d%s rows checked.".formatted(work.rows(), estimate);
                        case RESYNC -> "Resync: %d%s rows copied.".formatted(work.rows(), estimate);
                        default -> "Snapshot: %d%s rows copied%s.".formatted(work.rows(), estimate, planner);
                    });
        } else {
            message.add(
                    switch (job.state()) {
                        case FINISHED -> "Finished.";
                        case PAUSED -> "Paused in the log.";
                        case PENDING, RUNNING -> "Following the log.";
                    });
            if (job.file().arguments().offset().copiesTables()) {
                message.add("The snapshot copied %d rows%s.".formatted(tally.copiedRows(), planner));
            }
        }
        if (job.file().form().findsTables()) {
            message.add(job.status().tables().entrySet().stream()
                    .map(phase -> phase.getValue() + " " + phase.getKey().name().toLowerCase(Locale.ROOT))
                    .collect(joining(", ", "Tables: ", ".")));
        }
        Failure.AutoResume next = job.failure() == null ? null : job.failure().autoResume();
        if (next != null) {
            message.add("It tries to resume by itself at %s (try %d of %d)."
                    .formatted(time(next.dueMillis()), next.number(), Failure.AutoResume.MOST));
        }
        job.cautions().forEach(message::add);
        tally.notes().forEach(message::add);
        return message.toString();
    }
}
