package io.cdcstream.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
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

/** The table functions {@code jobs()} and {@code tasks()}. All their columns are text, and an absent value is empty. */
final class JobTables {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final String LOG_SPLIT = "binlog-split";

    private record Field<T>(String name, Function<T, Object> value) {}

    private record JobTask(JobDefinition job, Task task) {}

    private static final List<Field<Job.View>> JOB_FIELDS = List.of(
            new Field<>("Id", job -> job.definition().id()),
            new Field<>("Name", job -> job.definition().name()),
            new Field<>("Definer", job -> job.definition().definer()),
            new Field<>("ExecuteType", job -> "STREAMING"),
            new Field<>("RecurringStrategy", job -> ""),
            new Field<>("Status", job -> job.status().state()),
            new Field<>("ExecuteSql", job -> Masking.statement(job.definition().insertSql())),
            new Field<>("CreateTime", job -> time(job.definition().createdMillis())),
            new Field<>("SucceedTaskCount", job -> job.progress().tally().tasks()),
            new Field<>("FailedTaskCount", job -> job.control().failedTasks()),
            new Field<>("CanceledTaskCount", job -> job.control().canceledTasks()),
            new Field<>("Comment", job -> job.definition().comment()),
            new Field<>("Properties", job -> StoredJson.plain(job.definition().properties())),
            new Field<>("CurrentOffset", job -> currentOffset(job.progress().checkpoint())),
            new Field<>(
                    "EndOffset",
                    job -> job.logEnd().fields().isEmpty()
                            ? ""
                            : StoredJson.plain(job.logEnd().fields())),
            new Field<>(
                    "LoadStatistic",
                    job -> statistic(
                            job.progress().tally().scannedRows(),
                            job.progress().tally().loadBytes())),
            new Field<>(
                    "ErrorMsg",
                    job -> job.failure() == null ? "" : job.failure().toJson()),
            new Field<>("JobRuntimeMsg", JobTables::runtimeMessage),
            new Field<>("LagBytes", job -> job.status().lagBytes()),
            new Field<>(
                    "LastSourceEventTimestamp",
                    job -> job.status().lastEventTime() == null
                            ? ""
                            : job.status().lastEventTime().getEpochSecond()),
            new Field<>(
                    "LastTaskSuccessTime", job -> time(job.progress().tally().lastTaskMillis())),
            new Field<>("Health", job -> job.status().health().name().toLowerCase(Locale.ROOT)),
            new Field<>("Warnings", job -> String.join(" ", job.status().warnings())));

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
                    row -> statistic(row.task().rows(), row.task().bytes())),
            new Field<>("User", row -> row.job().definer()),
            new Field<>("FirstErrorMsg", row -> row.task().error()),
            new Field<>("RunningOffset", row -> runningOffset(row.task())));

    private JobTables() {}

    static Relation jobs(KeyValues arguments, Supplier<List<Job.View>> jobs) {
        return relation(arguments, JOB_FIELDS, () -> jobs.get().stream());
    }

    static Relation tasks(KeyValues arguments, Supplier<List<Job.View>> jobs) {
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

    private static ObjectNode statistic(long rows, long bytes) {
        return StoredJson.object()
                .put("scannedRows", rows)
                .put("loadBytes", bytes)
                .put("fileNumber", 0)
                .put("fileSize", 0)
                .put("filteredRows", 0);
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
                                table.schema().keyColumns().stream()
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

    private static String runtimeMessage(Job.View job) {
        Tally tally = job.progress().tally();
        JobStatus status = job.status();
        String planner = tally.planner().isEmpty() ? "" : ", splits planned by " + tally.planner();
        StringJoiner message = new StringJoiner(" ");
        if (status.copying()) {
            String estimate =
                    tally.estimatedRows() > 0 ? " of about " + Math.max(tally.estimatedRows(), tally.copiedRows()) : "";
            message.add("Snapshot: %d%s rows copied%s.".formatted(tally.copiedRows(), estimate, planner));
        } else {
            message.add(
                    switch (status.state()) {
                        case FINISHED -> "Finished.";
                        case PAUSED -> "Paused in the log.";
                        case PENDING, RUNNING -> "Following the log.";
                    });
            if (job.arguments().offset().copiesTables()) {
                message.add("The snapshot copied %d rows%s.".formatted(tally.copiedRows(), planner));
            }
        }
        SourceSettings source = job.arguments().source();
        if (status.state() == JobStatus.State.PAUSED && job.arguments().offset().readsLog()) {
            message.add(
                    source.type() == SourceType.POSTGRES
                            ? "The slot %s holds WAL back until the job is resumed or dropped."
                                    .formatted(source.slotOf(Long.toString(status.id()))
                                            .name())
                            : "Resume it before the source purges the binlog at its position.");
        }
        tally.notes().forEach(message::add);
        return message.toString();
    }
}
