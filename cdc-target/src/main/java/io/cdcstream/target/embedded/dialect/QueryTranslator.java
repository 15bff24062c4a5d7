package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Translates a query to one in parentheses whose columns are named by {@link DuckSql#outputName}. */
final class QueryTranslator {
    private final Translation translation;

    QueryTranslator(Translation translation) {
        this.translation = translation;
    }

    Table translate(Select query, Scope outer) {
        return translation.depth.descend(() -> translation.height.measure(() -> select(query, outer)));
    }

    /** Gives a query's columns the names that follow its alias, if any do. */
    static List<Column> renamed(String alias, List<Column> columns, List<String> names) {
        if (names.isEmpty()) {
            return columns;
        }
        if (names.size() != columns.size()) {
            throw Refusals.invalid(
                    "'%s' names %d columns, but its query has %d.".formatted(alias, names.size(), columns.size()),
                    "Name each column once.");
        }
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Column(
                        names.get(i), columns.get(i).type(), columns.get(i).nullable()))
                .toList();
    }

    /** The same rows with each column converted to its type in {@code types}. */
    String converted(Table rows, List<DataType> types) {
        String alias = translation.newAlias();
        List<Field> fields = Field.outputsOf(rows.columns(), null, alias);
        StringJoiner values = new StringJoiner(", ");
        boolean changed = false;
        for (int i = 0; i < types.size(); i++) {
            Typed value = fields.get(i).value();
            String sql = translation.casts.widen(value, types.get(i)).sql();
            changed |= !sql.equals(value.sql());
            values.add(sql + " AS " + DuckSql.outputName(i));
        }
        return changed ? "(SELECT " + values + " FROM " + rows.fromItem() + " AS " + alias + ")" : rows.fromItem();
    }

    private Table select(Select query, Scope outer) {
        Scope scope = outer.nest(List.of());
        String with = with(query.with(), scope);
        Table rows = query.body() instanceof Select.Block block
                ? new BlockTranslator(translation, block, scope).translate(query.order())
                : ordered(body(query.body(), scope), query.order(), scope);
        String limit =
                query.limit().isEmpty() ? "" : " LIMIT " + query.limit().getAsLong() + " OFFSET " + query.offset();
        return enclosed(with + rows.fromItem() + limit, rows.columns());
    }

    private String with(List<Select.Named> queries, Scope scope) {
        if (queries.size() > Depth.LIMIT) {
            throw Refusals.unsupported("A WITH of more than " + Depth.LIMIT + " queries", "Split the statement.");
        }
        StringJoiner with = new StringJoiner(", ", "WITH ", " ").setEmptyValue("");
        for (Select.Named named : queries) {
            Table rows = translate(named.query(), scope);
            String alias = translation.newAlias();
            translation.height.name(alias);
            with.add(alias + " AS " + rows.fromItem());
            scope.define(
                    named.name(), new Table(alias, renamed(named.name(), rows.columns(), named.columns()), List.of()));
        }
        return with.toString();
    }

    private Table body(Select.Body body, Scope scope) {
        if (body instanceof Select.Nested nested) {
            return translate(nested.query(), scope);
        }
        if (body instanceof Select.SetOperation operation) {
            return translation.depth.descend(() -> setOperation(operation, scope));
        }
        return translate(new Select(List.of(), body, List.of(), OptionalLong.empty(), 0), scope);
    }

    private Table setOperation(Select.SetOperation operation, Scope scope) {
        List<Table> operands =
                operation.operands().stream().map(body -> body(body, scope)).toList();
        List<Column> columns = new ArrayList<>(operands.get(0).columns());
        for (Table operand : operands) {
            if (operand.columns().size() != columns.size()) {
                throw Refusals.invalid(
                        "The queries of %s have %d and %d columns."
                                .formatted(
                                        operation.operator(),
                                        columns.size(),
                                        operand.columns().size()),
                        "Give them the same number.");
            }
            for (int i = 0; i < columns.size(); i++) {
                Column known = columns.get(i);
                Column other = operand.columns().get(i);
                DataType type = CommonTypes.ofResults(known.type(), other.type());
                columns.set(i, new Column(known.name(), type, known.nullable() || other.nullable()));
            }
        }
        List<DataType> types = columns.stream().map(Column::type).toList();
        return enclosed(
                operands.stream()
                        .map(operand -> converted(operand, types))
                        .collect(joining(" " + operation.operator() + " ")),
                columns);
    }

    /** Like {@link BlockTranslator#translate}, gives a bare SELECT to which a LIMIT can be added. */
    private Table ordered(Table rows, List<Select.Order> order, Scope outer) {
        String alias = translation.newAlias();
        Scope scope = outer.nest(Field.outputsOf(rows.columns(), null, alias));
        ExpressionTranslator keys = new ExpressionTranslator(translation, scope, Clause.perRow("ORDER BY"));
        StringJoiner orderBy = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (Select.Order entry : order) {
            int position = BlockTranslator.position(entry.key(), scope.fields.size(), "ORDER BY");
            Typed key = position < 0
                    ? keys.translate(entry.key())
                    : scope.fields.get(position).value();
            orderBy.add(CommonTypes.ordered(key).sql() + entry.direction());
        }
        return new Table("SELECT * FROM " + rows.fromItem() + " AS " + alias + orderBy, rows.columns(), List.of());
    }

    private static Table enclosed(String sql, List<Column> columns) {
        return new Table("(" + sql + ")", columns, List.of());
    }
}
