package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.Repeatability;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * A job's plan, laid over its target as that is now.
 *
 * @param zone the cluster's, in which Doris evaluates expressions
 * @param castsNonFinite whether Doris reads NaN and the infinities from text, rather than making them NULL
 */
record Mapping(InsertPlan plan, DorisTable table, List<Output> outputs, String zone, boolean castsNonFinite) {
    private static final Set<Integer> INEXACT =
            Set.of(Types.FLOAT, Types.REAL, Types.DOUBLE, Types.VARCHAR, Types.LONGVARCHAR);

    /** Has Doris analyse the expressions, if there are any. */
    static Mapping of(InsertPlan plan, DorisTable table, SqlPort sql) {
        requireSameShape(plan, table);
        plan.mappings().stream()
                .filter(mapping -> table.model().keyed()
                        && plan.target().key().contains(mapping.column().name()))
                .forEach(key -> requireRepeatable(key.expression(), "the target's key"));
        if (plan.filter() != null) {
            requireRepeatable(plan.filter(), "the WHERE");
        }
        List<Integer> types = probe(plan, sql);
        List<Output> outputs = new ArrayList<>();
        for (InsertPlan.Mapping mapping : plan.mappings()) {
            DorisColumn column = table.column(mapping.column().name()).orElseThrow(() -> changed(table));
            if (mapping.plain()) {
                Column input = plan.input()
                        .columns()
                        .get(indexOf(plan, mapping.inputColumns().get(0)));
                boolean exact = !Fit.isFloating(input.type()) && !Fit.isText(input.type());
                outputs.add(new Output(column, StagedSql.reference(plan, input.name()), input, exact));
            } else {
                outputs.add(
                        new Output(column, mapping.expression(), null, !INEXACT.contains(types.get(outputs.size()))));
            }
        }
        addDefaultSequence(table, outputs);
        SqlPort.Row settings = sql.query(
                        "to tell its settings", "SELECT @@time_zone AS zone, @@version_comment AS build")
                .get(0);
        Mapping mapping = new Mapping(
                plan,
                table,
                List.copyOf(outputs),
                settings.text("zone"),
                Version.of(settings.text("build")).isAtLeast(4, 0));
        mapping.requireUsableKey();
        return mapping;
    }

    private static int indexOf(InsertPlan plan, String input) {
        return plan.input().columns().stream().map(Column::name).toList().indexOf(input);
    }

    int indexOf(Column input) {
        return indexOf(plan, input.name());
    }

    boolean keyed() {
        return table.model().keyed();
    }

    List<Output> keys() {
        return outputs.stream()
                .filter(output -> keyed() && output.column().key())
                .toList();
    }

    Optional<Output> sequence() {
        return outputs.stream()
                .filter(output -> output.column().name().equalsIgnoreCase(table.sequence()))
                .findFirst();
    }

    static void requireSameShape(InsertPlan plan, DorisTable table) {
        if (!table.toTargetTable().isKeyedLike(plan.target())) {
            throw changed(table);
        }
    }

    private static CdcException changed(DorisTable table) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The key or the columns of the target table %s changed after the job was checked against it."
                        .formatted(table.name()),
                "Resume the job to have it checked again.");
    }

    private static List<Integer> probe(InsertPlan plan, SqlPort sql) {
        if (plan.filter() == null
                && plan.joins() == null
                && plan.mappings().stream().allMatch(InsertPlan.Mapping::plain)) {
            return List.of();
        }
        return sql.types("the job's SELECT", StagedSql.probe(plan));
    }

    /** Doris lets a load leave out a sequence column only if it defaults to the time. */
    private static void addDefaultSequence(DorisTable table, List<Output> outputs) {
        DorisColumn column =
                Optional.ofNullable(table.sequence()).flatMap(table::column).orElse(null);
        if (column == null
                || outputs.stream().anyMatch(output -> output.column().equals(column))) {
            return;
        }
        if (!Objects.toString(column.fallback(), "").toUpperCase(Locale.ROOT).startsWith("CURRENT_TIMESTAMP")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "'%s' is the sequence column of %s, but the INSERT does not write it."
                            .formatted(column.name(), table.name()),
                    "Add it to both lists.");
        }
        outputs.add(new Output(column, "now(" + column.type().scale() + ")", null, true));
    }

    private void requireUsableKey() {
        for (DorisColumn column : table.columns()) {
            boolean varies = column.autoIncrement()
                    || keys().isEmpty()
                    || Objects.toString(column.fallback(), "")
                            .toUpperCase(Locale.ROOT)
                            .startsWith("CURRENT_");
            if (keyed()
                    && column.key()
                    && varies
                    && keys().stream().noneMatch(key -> key.column().equals(column))) {
                throw new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "The INSERT does not write '%s', a key column of %s, so a changed row could not be found again."
                                .formatted(column.name(), table.name()),
                        "Add it to both lists.");
            }
        }
    }

    private static void requireRepeatable(String expression, String place) {
        Repeatability.obstacle(expression).ifPresent(function -> {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "A job cannot use %s in %s, which must give the same answer for a row each time."
                            .formatted(function, place),
                    "Use a constant, or do this in the queries that read the target.");
        });
    }
}
