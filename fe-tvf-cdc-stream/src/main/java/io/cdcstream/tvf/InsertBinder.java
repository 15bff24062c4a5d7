package io.cdcstream.tvf;

import static io.cdcstream.tvf.ResultSchema.DELETE_SIGN;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Keyless;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Spelling;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the names of a job's INSERT, and pairs its SELECT list with the target's columns. */
final class InsertBinder {
    private final Arguments arguments;
    private final ZoneId zone;
    private final TableSchema source;
    private final TargetTable target;
    private final Report report;
    private final List<String> sourceNames;
    private final List<String> addedNames;
    private final Set<String> used = new HashSet<>();

    /** With a join, a name that the source lacks is left for the target to find in another table. */
    private boolean joined;

    InsertBinder(Arguments arguments, ZoneId zone, TableSchema source, TargetTable target, Report report) {
        this.arguments = arguments;
        this.zone = zone;
        this.source = source;
        this.target = target;
        this.report = report;
        this.sourceNames = source.columns().stream().map(SourceColumn::name).toList();
        this.addedNames = names(resultOf(List.of()).columns());
    }

    BoundInsert bind(InsertStatement insert, BoundInsert.@Nullable Pins pinned) {
        joined = !insert.joins().isEmpty();
        BoundInsert.Pins pins = pinned != null
                ? pinned
                : new BoundInsert.Pins(
                        sourceNames, insert.columns().isEmpty() ? names(target.columns()) : insert.columns());
        List<Expression> selected = expand(insert.items(), pins.sourceColumns());
        List<String> written = pins.targetColumns();
        checkDeleteSign(selected, written);
        checkTargetColumns(written);
        if (selected.size() != written.size()) {
            report.refuse(
                    "Column count doesn't match: the SELECT gives %d columns (%s), and the INSERT writes %d of %s (%s)."
                            .formatted(
                                    selected.size(),
                                    selected.stream().map(Expression::text).collect(joining(", ")),
                                    written.size(),
                                    target.name(),
                                    String.join(", ", written)),
                    Stream.concat(
                                    Stream.of("Name the columns in both lists, in the same order."),
                                    source.leftOut().values().stream())
                            .collect(joining(" ")));
        } else if (insert.columns().isEmpty()) {
            warnOfCrossedNames(selected, written);
        }

        List<InsertPlan.Mapping> mappings = new ArrayList<>();
        for (int i = 0; i < selected.size(); i++) {
            Expression expression = selected.get(i);
            List<String> inputs = resolve(expression);
            if (i < written.size()) {
                checkJoinedKey(written.get(i), expression);
                boolean plain = expression.plain() && inputs.size() == 1;
                target.column(written.get(i))
                        .ifPresent(column ->
                                mappings.add(new InsertPlan.Mapping(column, expression.text(), inputs, plain)));
            }
        }
        Expression filter = insert.filter();
        List<String> filterInputs = filter == null ? List.of() : resolve(filter);
        insert.joins().forEach(join -> resolve(new Expression(join.clause(), join.names(), false)));
        String joins = insert.joins().stream().map(Join::text).collect(joining(" "));
        InsertPlan plan = new InsertPlan(
                source.id(),
                input(),
                target,
                List.copyOf(mappings),
                filter == null ? null : filter.text(),
                arguments.deleteSign(),
                joined ? new InsertPlan.Joins(insert.alias(), joins) : null);
        if (source.key().isEmpty() && target.model().keyed()) {
            report.refuse(ErrorCode.SOURCE_MISCONFIGURED, Keyless.refusal(List.of(source.id())));
        }
        KeyRules rules = new KeyRules(plan, source, arguments.offset().readsLog());
        rules.check(filterInputs, report);
        report.throwIfRefused();
        return new BoundInsert(plan, pins, rules.warnings());
    }

    private List<Expression> expand(List<InsertStatement.Item> items, List<String> starColumns) {
        List<String> all =
                Stream.concat(starColumns.stream(), addedNames.stream()).toList();
        List<Expression> selected = new ArrayList<>();
        for (InsertStatement.Item item : items) {
            if (item instanceof Expression expression) {
                selected.add(expression);
            } else if (item instanceof InsertStatement.Star star) {
                source.leftOut().values().forEach(report::warn);
                List<String> kept = new ArrayList<>(all);
                star.except().forEach(name -> match(name, all).ifPresentOrElse(kept::remove, () -> unknown(name, all)));
                kept.forEach(name -> selected.add(Expression.column(name)));
            }
        }
        return selected;
    }

    private List<String> resolve(Expression expression) {
        List<String> all =
                Stream.concat(sourceNames.stream(), addedNames.stream()).toList();
        Set<String> inputs = new LinkedHashSet<>();
        for (String name : expression.names()) {
            Optional<String> column = match(name, all);
            column.ifPresent(inputs::add);
            boolean keyword = ExpressionOutline.mayBeKeyword(name) && (!expression.plain() || name.contains("_"));
            if (column.isEmpty() && !keyword && !joined) {
                unknown(name, all);
            }
        }
        used.addAll(inputs);
        return List.copyOf(inputs);
    }

    private void checkJoinedKey(String column, Expression expression) {
        if (joined && arguments.deleteSign() && target.key().stream().anyMatch(column::equalsIgnoreCase)) {
            expression.names().stream()
                    .filter(name -> match(name, sourceNames).isEmpty() && !ExpressionOutline.mayBeKeyword(name))
                    .forEach(name -> report.refuse(
                            ("The key of %s depends on %s, which is no column of %s, so the row to remove after an update or a"
                                            + " delete could not be found.")
                                    .formatted(target.name(), name, source.id()),
                            "Key the target on the source's columns."));
        }
    }

    /** PostgreSQL allows names that differ only in case, so the exact spelling wins. */
    private static Optional<String> match(String name, List<String> names) {
        return names.contains(name)
                ? Optional.of(name)
                : names.stream().filter(name::equalsIgnoreCase).findFirst();
    }

    private void unknown(String name, List<String> names) {
        String upper = name.toUpperCase(Locale.ROOT);
        String fix = upper.equals(DELETE_SIGN)
                ? "Add \"include_delete_sign\" = \"true\"."
                : upper.startsWith("__CDC_") && !arguments.metadata()
                        ? "Add \"include_metadata\" = \"true\"."
                        : source.leftOut().getOrDefault(name, Spelling.suggest(name, names));
        report.refuse(
                ErrorCode.UNKNOWN_COLUMN, new Problem("Unknown column '%s' in %s.".formatted(name, source.id()), fix));
    }

    private ResultSchema input() {
        source.keyColumns().forEach(column -> used.add(column.name()));
        List<Column> columns = source.columns().stream()
                .filter(column -> used.contains(column.name()))
                .map(SourceColumn::toColumn)
                .toList();
        Map<String, String> seen = new HashMap<>();
        for (String name : names(columns)) {
            String twin = seen.put(name.toLowerCase(Locale.ROOT), name);
            if (twin != null) {
                report.refuse(
                        "The columns '%s' and '%s' of %s differ only in letter case, which Doris SQL cannot tell apart."
                                .formatted(twin, name, source.id()),
                        "Use only one of them, or rename one at the source.");
            }
        }
        return resultOf(columns);
    }

    private ResultSchema resultOf(List<Column> columns) {
        return new ResultSchema(columns, arguments.metadata(), arguments.deleteSign(), zone);
    }

    private void checkDeleteSign(List<Expression> selected, List<String> written) {
        int writtenAt = indexOf(written, DELETE_SIGN::equalsIgnoreCase);
        if (!arguments.deleteSign()) {
            if (writtenAt >= 0) {
                report.refuse(
                        "The INSERT writes %s, but include_delete_sign is not true.".formatted(DELETE_SIGN),
                        "Add \"include_delete_sign\" = \"true\", or take the column out of both lists.");
            }
            return;
        }
        if (target.model() != TargetTable.Model.MERGE_ON_WRITE) {
            report.refuse(
                    "include_delete_sign needs a Merge-on-Write UNIQUE KEY table, and %s is not one."
                            .formatted(target.name()),
                    "Create it with UNIQUE KEY (...) and \"enable_unique_key_merge_on_write\" = \"true\". To keep"
                            + " deletes as rows instead, use include_metadata and select __CDC_OP__.");
        }
        int selectedAt =
                indexOf(selected, item -> item.plain() && item.names().get(0).equalsIgnoreCase(DELETE_SIGN));
        String example = "Write INSERT INTO %s (..., %s) SELECT ..., %s FROM cdc_stream(...)."
                .formatted(target.name(), DELETE_SIGN, DELETE_SIGN);
        if (writtenAt < 0) {
            report.refuse(
                    "include_delete_sign is true, but %s is not in the INSERT column list.".formatted(DELETE_SIGN),
                    example);
        }
        if (selectedAt < 0) {
            report.refuse(
                    "include_delete_sign is true, but %s is not in the SELECT list as it is.".formatted(DELETE_SIGN),
                    example);
        }
        if (writtenAt >= 0 && selectedAt >= 0 && writtenAt != selectedAt) {
            report.refuse(
                    "%s is column %d of the INSERT column list, but column %d of the SELECT list."
                            .formatted(DELETE_SIGN, writtenAt + 1, selectedAt + 1),
                    "Put it in the same place in both.");
        }
    }

    private void checkTargetColumns(List<String> written) {
        Set<String> seen = new HashSet<>();
        for (String name : written) {
            if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                report.refuse("Column '%s' is named twice in the INSERT column list.".formatted(name), "Keep one.");
            } else if (target.column(name).isEmpty() && !name.equalsIgnoreCase(DELETE_SIGN)) {
                report.refuse(
                        ErrorCode.UNKNOWN_COLUMN,
                        new Problem(
                                "Unknown column '%s' in the target table %s.".formatted(name, target.name()),
                                Spelling.suggest(name, names(target.columns()))));
            }
        }
        for (Column column : target.columns()) {
            if (!seen.contains(column.name().toLowerCase(Locale.ROOT)) && !target.canOmit(column)) {
                report.refuse(
                        "Column '%s' of %s is NOT NULL and has no default, but the INSERT does not write it."
                                .formatted(column.name(), target.name()),
                        "Add it to both lists, or give it a default.");
            }
        }
    }

    /** Doris tables have their key first, so their columns are often the source's in another order. */
    private void warnOfCrossedNames(List<Expression> selected, List<String> written) {
        for (int i = 0; i < selected.size(); i++) {
            String name = selected.get(i).plain() ? selected.get(i).names().get(0) : "";
            if (!name.equalsIgnoreCase(written.get(i)) && match(name, written).isPresent()) {
                report.warn(
                        ("Columns are paired by position, so the source's '%s' goes to '%s' although %s has a column of"
                                        + " that name. If that is not meant, name the columns in both lists.")
                                .formatted(name, written.get(i), target.name()));
            }
        }
    }

    private static <T> int indexOf(List<T> list, Predicate<T> wanted) {
        return IntStream.range(0, list.size())
                .filter(i -> wanted.test(list.get(i)))
                .findFirst()
                .orElse(-1);
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
