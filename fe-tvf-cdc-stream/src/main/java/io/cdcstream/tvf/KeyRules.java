package io.cdcstream.tvf;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.error.Problem;
import io.cdcstream.sql.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Judges whether a plan keeps one target row for each source row, and can find that row again to remove it. */
public final class KeyRules {
    private final InsertPlan plan;
    private final TableSchema source;
    private final boolean followsLog;
    private final List<String> sourceKey;
    private final List<InsertPlan.Mapping> keyMappings;

    public KeyRules(InsertPlan plan, TableSchema source, boolean followsLog) {
        this.plan = plan;
        this.source = source;
        this.followsLog = followsLog;
        this.sourceKey = source.keyColumns().stream().map(SourceColumn::name).toList();
        this.keyMappings = plan.mappings().stream()
                .filter(mapping ->
                        plan.target().key().stream().anyMatch(mapping.column().name()::equalsIgnoreCase))
                .toList();
    }

    public void check(List<String> filterInputs, Report report) {
        if (!plan.appliesDeletes() || !plan.target().model().keyed()) {
            return;
        }
        List<String> keyInputs = keyMappings.stream()
                .flatMap(mapping -> mapping.inputColumns().stream())
                .distinct()
                .toList();
        Stream.concat(keyInputs.stream(), filterInputs.stream())
                .filter(name -> source.indexOf(name) < 0)
                .forEach(name -> report.refuse(
                        ("With include_delete_sign, neither the WHERE nor the target's key can use %s: it describes a"
                                        + " change, and both must depend on the row alone.")
                                .formatted(name),
                        "Take it out. To keep deleted rows, leave include_delete_sign out."));
        List<String> unlogged = keyInputs.stream()
                .filter(name -> source.indexOf(name) >= 0 && !sourceKey.contains(name))
                .toList();
        if (followsLog && !source.logsWholeOldRow() && !unlogged.isEmpty()) {
            report.refuse(
                    ("The key of %s depends on %s, whose old value %s does not log, so the row to remove after an update"
                                    + " or a delete could not be found.")
                            .formatted(plan.target().name(), String.join(", ", unlogged), source.id()),
                    "Run %s on the source, or key the target on (%s). On MySQL, give every session binlog_row_image=FULL and run RESYNC JOB."
                            .formatted(source.wholeRowsCommand(), String.join(", ", sourceKey)));
        }
    }

    public List<Problem> warnings() {
        List<Problem> warnings = new ArrayList<>();
        TargetTable target = plan.target();
        if (target.model().keyed() && !sourceKey.stream().allMatch(this::isInTargetKey)) {
            warnings.add(new Problem(
                    "The key of %s (%s) does not hold the key of %s (%s) unchanged, so it can merge several source rows into one."
                            .formatted(
                                    target.name(),
                                    String.join(", ", target.key()),
                                    source.id(),
                                    String.join(", ", sourceKey)),
                    "Unless it is unique at the source too, add the source's key columns to the target's key."));
        }
        if (followsLog && plan.joins() != null) {
            warnings.add(new Problem(
                    "A joined table is read when a change is written, so its own later changes do not reach the rows already in %s."
                            .formatted(target.name()),
                    "If they must, copy the rows as they are, and join in the queries that read the target."));
        }
        if (!followsLog || plan.appliesDeletes()) {
            return warnings;
        }
        if (target.model().keyed()) {
            warnings.add(new Problem(
                    "Source deletes are not applied: a row that is deleted, changes its key%s stays in %s."
                            .formatted(
                                    plan.filter() == null ? " or is truncated away" : " or stops matching the WHERE",
                                    target.name()),
                    "To apply them, set \"include_delete_sign\" = \"true\" and name %s in both column lists."
                            .formatted(ResultSchema.DELETE_SIGN)));
        } else if (!recordsOperation()) {
            warnings.add(new Problem(
                    "Source deletes are not applied: %s appends every change, so a deleted row looks like one more insert%s."
                            .formatted(target.name(), source.logsWholeOldRow() ? "" : ", with NULL in all but its key"),
                    "Set \"include_metadata\" = \"true\" and select __CDC_OP__ to tell them apart, or use a UNIQUE KEY"
                            + " table with include_delete_sign."));
        }
        return warnings;
    }

    private boolean recordsOperation() {
        return plan.mappings().stream()
                .anyMatch(mapping -> mapping.inputColumns().contains("__CDC_OP__"));
    }

    private boolean isInTargetKey(String column) {
        DataType from = source.columns().get(source.indexOf(column)).type();
        return keyMappings.stream()
                .anyMatch(mapping -> mapping.plain()
                        && mapping.inputColumns().contains(column)
                        && staysDistinct(from, mapping.column().type()));
    }

    /** A value that is too large pauses the job, but one that is rounded or parsed may meet another. */
    private static boolean staysDistinct(DataType from, DataType to) {
        return switch (to.kind()) {
            case CHAR, VARCHAR, STRING -> true;
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> isExactNumber(from) && from.scale() <= to.scale();
            case DATETIME ->
                from.kind() == DataType.Kind.DATE || (from.kind() == to.kind() && from.scale() <= to.scale());
            default -> from.kind() == to.kind();
        };
    }

    private static boolean isExactNumber(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> true;
            default -> false;
        };
    }
}
