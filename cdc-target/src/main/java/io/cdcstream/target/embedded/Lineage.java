package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which table a job has written and what it filled each column from. If the table no longer matches, rows that the job
 * wrote earlier are gone or differ from those that it would write now, and going on would hide that.
 */
record Lineage(long tableId, long truncations, List<Filled> columns) {
    private static final String START_OVER = "Run RESYNC JOB to copy the table again.";

    /**
     * A column that the job fills from these input columns.
     *
     * @param given the type of its one input column, if it takes that as it is
     */
    record Filled(
            int id,
            String name,
            DataType type,
            List<String> inputs,
            @Nullable DataType given) {}

    /** Leaves out the plan's columns that the table lacks. */
    static Lineage of(InsertPlan plan, TableDefinition table) {
        return new Lineage(
                table.id(),
                table.truncations(),
                plan.mappings().stream()
                        .flatMap(mapping -> table.find(mapping.column().name()).stream()
                                .map(column -> filled(column, mapping, plan)))
                        .toList());
    }

    private static Filled filled(ColumnDefinition column, InsertPlan.Mapping mapping, InsertPlan plan) {
        List<String> inputs =
                mapping.inputColumns().stream().distinct().sorted().toList();
        DataType given = plan.input().sourceColumns().stream()
                .filter(input -> mapping.plain() && inputs.contains(input.name()))
                .map(Column::type)
                .findFirst()
                .orElse(null);
        return new Filled(column.id(), mapping.column().name(), column.type(), inputs, given);
    }

    static boolean hasColumnsOf(InsertPlan plan, TableDefinition table) {
        return plan.mappings().stream()
                .allMatch(mapping -> table.find(mapping.column().name()).isPresent());
    }

    /** Without the columns that the job itself adds, drops or renames, of which it knows best what they hold. */
    Lineage across(TableDefinition before, TableDefinition after) {
        return new Lineage(
                tableId,
                truncations,
                columns.stream()
                        .filter(column -> idOf(column, before).equals(idOf(column, after)))
                        .toList());
    }

    private static Optional<Integer> idOf(Filled column, TableDefinition table) {
        return table.find(column.name()).map(ColumnDefinition::id);
    }

    /**
     * Throws unless a job that has written this much may go on with the plan.
     *
     * @param computedType that of the expression for the column with an id
     */
    void requireContinuedBy(InsertPlan plan, TableDefinition table, IntFunction<DataType> computedType) {
        if (table.id() != tableId) {
            throw broken(table, "was dropped and created again");
        }
        if (table.truncations() != truncations) {
            throw broken(table, "was truncated");
        }
        for (InsertPlan.Mapping mapping : plan.mappings()) {
            String name = mapping.column().name();
            if (table.find(name).isEmpty()
                    && columns.stream().anyMatch(earlier -> earlier.name().equalsIgnoreCase(name))) {
                throw missingColumn(table.name(), name);
            }
        }
        List<Filled> now = of(plan, table).columns();
        for (Filled current : now) {
            Filled earlier = columns.stream()
                    .filter(other -> other.id() == current.id())
                    .findFirst()
                    .orElse(null);
            if (earlier == null ? replacesAnother(current, now) : isMoved(earlier, current, now)) {
                throw broken(table, "had its column '%s' replaced or moved".formatted(current.name()));
            }
            if (earlier != null && !earlier.type().equals(current.type())) {
                DataType given = Objects.requireNonNullElseGet(earlier.given(), () -> computedType.apply(current.id()));
                if (!TypeChanges.keepsValues(given, earlier.type(), current.type())) {
                    throw broken(
                            table,
                            "had its column '%s' changed from %s to %s, which hold the source's values differently,"
                                    .formatted(current.name(), earlier.type(), current.type()));
                }
            }
        }
    }

    private boolean replacesAnother(Filled fresh, List<Filled> now) {
        return columns.stream()
                .anyMatch(earlier -> earlier.inputs().equals(fresh.inputs())
                        && now.stream().noneMatch(other -> other.id() == earlier.id()));
    }

    /** A column still holds the right values if its source column was only renamed, whether it was renamed too or not. */
    private boolean isMoved(Filled earlier, Filled current, List<Filled> now) {
        return !earlier.inputs().equals(current.inputs())
                && (earlier.given() == null
                        || current.given() == null
                        || now.stream().anyMatch(other -> other.inputs().containsAll(earlier.inputs()))
                        || columns.stream().anyMatch(other -> other.inputs().containsAll(current.inputs())));
    }

    static CdcException missingTable(TableName table) {
        return new CdcException(
                ErrorCode.UNKNOWN_TABLE,
                "The target table %s was dropped or renamed.".formatted(table),
                "If it was renamed, rename it back and resume the job. If not, create it anew. " + START_OVER);
    }

    static CdcException missingColumn(TableName table, String column) {
        return new CdcException(
                ErrorCode.UNKNOWN_COLUMN,
                "The column '%s' of the target table %s, which the job fills, was dropped or renamed."
                        .formatted(column, table),
                "If it was renamed, rename it back and resume the job. If not, mend the table or the statement. "
                        + START_OVER);
    }

    private static CdcException broken(TableDefinition table, String what) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The target table %s %s after the job began to write it, so it no longer matches the source."
                        .formatted(table.name(), what),
                START_OVER);
    }
}
