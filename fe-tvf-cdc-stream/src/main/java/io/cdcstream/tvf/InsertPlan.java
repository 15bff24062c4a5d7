package io.cdcstream.tvf;

import io.cdcstream.change.TableId;
import io.cdcstream.data.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's INSERT, bound: every name is resolved and {@code *} is expanded. Each row is mapped on its own.
 *
 * <p>Expressions are Doris SQL over the columns of {@code input}, which they name without a qualifier.
 *
 * @param input holds only the source columns that the statement uses, and the source's key
 * @param mappings never includes the delete sign
 * @param appliesDeletes whether the delete sign is mapped to the target's hidden column
 */
public record InsertPlan(
        TableId source,
        ResultSchema input,
        TargetTable target,
        List<Mapping> mappings,
        @Nullable String filter,
        boolean appliesDeletes,
        @Nullable Joins joins) {

    /** A plan without joins. */
    public InsertPlan(
            TableId source,
            ResultSchema input,
            TargetTable target,
            List<Mapping> mappings,
            @Nullable String filter,
            boolean appliesDeletes) {
        this(source, input, target, mappings, filter, appliesDeletes, null);
    }

    /**
     * The tables that the input is joined to. Expressions may then name their columns too, and qualify any name.
     *
     * @param alias that of the input
     * @param text the JOIN clauses, with each table's database named
     */
    public record Joins(String alias, String text) {}

    /**
     * One target column and its value.
     *
     * @param inputColumns the names of the input columns that the expression reads
     * @param plain whether the expression is just its one input column
     */
    public record Mapping(Column column, String expression, List<String> inputColumns, boolean plain) {}
}
