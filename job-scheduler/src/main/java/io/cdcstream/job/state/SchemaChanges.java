package io.cdcstream.job.state;

import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.tvf.ColumnChanges;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether a job can run on after DDL on its source table. */
public final class SchemaChanges {
    private SchemaChanges() {}

    /** A note about a change that leaves the plan's columns alone, if there is anything to say. Throws for any other. */
    public static Optional<String> judge(Entry.SchemaChange change, InsertPlan plan) {
        TableSchema from = change.from();
        TableSchema to = change.to();
        List<String> harm = new ArrayList<>();
        keyChange(from, to).ifPresent(harm::add);

        for (Column used : plan.input().sourceColumns()) {
            int before = from.indexOf(used.name());
            int after = to.indexOf(used.name());
            if (before < 0
                    || after < 0
                    || !from.columns()
                            .get(before)
                            .id()
                            .equals(to.columns().get(after).id())) {
                harm.add("column %s was dropped or renamed".formatted(used.name()));
            } else if (!ColumnChanges.keepsValues(
                    from.columns().get(before), to.columns().get(after))) {
                harm.add("column %s changed its type from %s to %s"
                        .formatted(
                                used.name(),
                                from.columns().get(before).sourceType(),
                                to.columns().get(after).sourceType()));
            } else if (from.columns().get(before).rewrites()
                    != to.columns().get(after).rewrites()) {
                harm.add(to.columns()
                        .get(after)
                        .attributes()
                        .getOrDefault(
                                SourceColumn.REWRITE_CAUSE,
                                "column %s may have had its NULLs or some characters replaced, which is not logged"
                                        .formatted(used.name())));
            }
        }
        if (!harm.isEmpty()) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The schema of %s changed in a way that the job cannot follow: %s. All before the change is in %s."
                            .formatted(
                                    to.id(),
                                    String.join("; ", harm),
                                    plan.target().name()),
                    "Alter the target if need be, and give the job its INSERT anew with ALTER JOB. Then resume it, or run"
                            + " RESYNC JOB to copy the table again.");
        }
        return note(from, to);
    }

    public static void requireSameKey(TableSchema from, TableSchema to) {
        keyChange(from, to).ifPresent(change -> {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "In the table that is now named %s, %s.".formatted(to.id(), change),
                    "Run RESYNC JOB to copy the table again.");
        });
    }

    private static Optional<String> keyChange(TableSchema from, TableSchema to) {
        List<String> before = names(from.keyColumns());
        List<String> after = names(to.keyColumns());
        return before.equals(after)
                ? Optional.empty()
                : Optional.of("the primary key was (%s) and is now (%s)"
                        .formatted(String.join(", ", before), String.join(", ", after)));
    }

    /** Whether the key and these columns, which the later shape has, are in the earlier one and hold the same values. */
    public static boolean keeps(TableSchema from, TableSchema to, List<String> used) {
        return names(from.keyColumns()).equals(names(to.keyColumns()))
                && used.stream()
                        .allMatch(name -> from.indexOf(name) >= 0
                                && ColumnChanges.keepsValues(
                                        from.columns().get(from.indexOf(name)),
                                        to.columns().get(to.indexOf(name))));
    }

    public static Optional<String> note(TableSchema from, TableSchema to) {
        List<String> parts = new ArrayList<>();
        for (SourceColumn column : to.columns()) {
            int before = from.indexOf(column.name());
            if (before < 0) {
                parts.add("column %s was added and is left out".formatted(column.name()));
            } else if (!from.columns().get(before).sourceType().equals(column.sourceType())) {
                parts.add("column %s is now %s".formatted(column.name(), column.sourceType()));
            }
        }
        names(from.columns()).stream()
                .filter(name -> to.indexOf(name) < 0)
                .forEach(name -> parts.add("the unused column %s is gone".formatted(name)));
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of("The schema of %s changed: %s.".formatted(to.id(), String.join("; ", parts)));
    }

    private static List<String> names(List<SourceColumn> columns) {
        return columns.stream().map(SourceColumn::name).toList();
    }
}
