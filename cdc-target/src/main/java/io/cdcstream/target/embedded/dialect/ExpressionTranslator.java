package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Translates the expressions of one clause. */
final class ExpressionTranslator {
    private final Translation translation;
    private final Scope scope;
    private final Clause clause;
    private final Casts casts;
    private final Operators operators;

    ExpressionTranslator(Translation translation, Scope scope, Clause clause) {
        this.translation = translation;
        this.scope = scope;
        this.clause = clause;
        this.casts = translation.casts;
        this.operators = new Operators(casts);
    }

    Typed condition(Expr expression) {
        return casts.convert(translate(expression), DataType.BOOLEAN);
    }

    Typed translate(Expr expression) {
        Typed key = scope.groups.translated(expression);
        if (key != null) {
            return key;
        }
        int mark = scope.groups.mark();
        Typed result = translation.depth.descend(() -> dispatch(expression));
        if (scope.groups.isKey(result)) {
            scope.groups.cover(mark);
        }
        return result;
    }

    private Typed dispatch(Expr expression) {
        if (expression instanceof Expr.Literal literal) {
            return literal.value();
        } else if (expression instanceof Expr.Name name) {
            Typed alias = clause.aliases().find(name);
            return alias != null ? alias : scope.resolve(name, clause.name());
        } else if (expression instanceof Expr.Resolved resolved) {
            scope.groups.noteColumn(resolved.field());
            return resolved.field().value();
        } else if (expression instanceof Expr.Variable variable) {
            translation.requireOutsideJob("@@" + variable.name());
            return SessionFunctions.variable(translation.environment, variable.name());
        } else if (expression instanceof Expr.Operation operation) {
            return operators.apply(operation.operator(), all(operation.operands()));
        } else if (expression instanceof Expr.Case choice) {
            return choice.subject() == null
                    ? operators.choose(all(choice.tests()), all(choice.results()))
                    : operators.match(translate(choice.subject()), all(choice.tests()), all(choice.results()));
        } else if (expression instanceof Expr.Cast cast) {
            return casts.explicit(translate(cast.operand()), cast.type());
        } else if (expression instanceof Expr.Invocation invocation) {
            return invoke(invocation);
        } else if (expression instanceof Expr.Subquery subquery) {
            return scalar(subquery.query());
        } else if (expression instanceof Expr.Exists exists) {
            return Typed.condition("EXISTS " + subquery(exists.query()).fromItem())
                    .notNull();
        } else if (expression instanceof Expr.InSubquery in) {
            return membership(translate(in.operand()), singleColumn(in.query()));
        }
        throw Refusals.invalid("An INTERVAL is not a value.", "Add it to a date, or subtract it from one.");
    }

    private List<Typed> all(List<Expr> expressions) {
        List<Typed> results = new ArrayList<>();
        for (Expr expression : expressions) {
            results.add(translate(expression));
        }
        return results;
    }

    private Table subquery(Select query) {
        translation.requireOutsideJob("a subquery");
        return new QueryTranslator(translation).translate(query, scope);
    }

    private Table singleColumn(Select query) {
        Table rows = subquery(query);
        if (rows.columns().size() != 1) {
            throw Refusals.invalid("The subquery gives " + rows.columns().size() + " columns.", "Select just one.");
        }
        return rows;
    }

    private Typed scalar(Select query) {
        Table rows = translation.height.measure(() -> {
            Table column = singleColumn(query);
            translation.height.markCostly();
            return column;
        });
        return Typed.of(rows.fromItem(), rows.columns().get(0).type());
    }

    private Typed membership(Typed operand, Table rows) {
        DataType type =
                CommonTypes.ofComparison(operand.type(), rows.columns().get(0).type());
        String values = new QueryTranslator(translation).converted(rows, List.of(type));
        return Typed.condition(casts.widen(operand, type).sql() + " IN " + values);
    }

    private Typed invoke(Expr.Invocation invocation) {
        Builtin function =
                Builtins.find(invocation.name(), invocation.arguments().size());
        String name = invocation.name() + "()";
        boolean aggregate = function.role() == Builtin.Role.AGGREGATE;
        if ((invocation.distinct() || !invocation.order().isEmpty()) && (!aggregate || invocation.window() != null)) {
            throw Refusals.unsupported("DISTINCT or ORDER BY inside " + name + (aggregate ? " with OVER" : ""));
        }
        if (invocation.window() != null) {
            if (!aggregate && function.role() != Builtin.Role.WINDOW) {
                throw Refusals.invalid(name + " is not a window function.", "Remove OVER.");
            }
            return window(function, invocation, invocation.window());
        }
        switch (function.role()) {
            case WINDOW -> throw Refusals.invalid(name + " needs a window.", "Add OVER (...).");
            case AGGREGATE -> {
                return aggregate(function, invocation);
            }
            case CLOCK -> translation.requireOutsideKey(name);
            case CHANGING -> translation.requireOutsideJob(name);
            case PURE -> {}
        }
        return call(function, invocation, "");
    }

    private Typed aggregate(Builtin function, Expr.Invocation invocation) {
        if (!clause.aggregates()) {
            throw misplaced("The aggregate", invocation);
        }
        int mark = scope.groups.mark();
        int ownUses = scope.ownUses();
        int outerUses = scope.outerUses();
        Clause inside = Clause.perRow("the argument of " + invocation.name() + "()");
        Typed result = new ExpressionTranslator(translation, scope, inside).call(function, invocation, "");
        // DuckDB would move such an aggregate to the outer query.
        if (scope.outerUses() > outerUses && scope.ownUses() == ownUses) {
            throw Refusals.unsupported(
                    invocation.name() + "() of nothing but an outer query's columns", "Compute it in that query.");
        }
        scope.groups.cover(mark);
        scope.groups.noteAggregate();
        return result;
    }

    private Typed window(Builtin function, Expr.Invocation invocation, Expr.Window window) {
        if (!clause.windows()) {
            throw misplaced("The window function", invocation);
        }
        scope.groups.noteWindow();
        ExpressionTranslator inside =
                new ExpressionTranslator(translation, scope, new Clause("a window", true, false, Clause.Aliases.NONE));
        String partition = window.partition().isEmpty()
                ? ""
                : inside.all(window.partition()).stream().map(Typed::sql).collect(joining(", ", "PARTITION BY ", ""));
        String over = " OVER (" + partition + inside.orderBy(window.order()) + window.frame() + ")";
        return inside.call(function, invocation, over);
    }

    private Typed call(Builtin function, Expr.Invocation invocation, String over) {
        Call.Modifiers modifiers = new Call.Modifiers(invocation.distinct(), orderBy(invocation.order()), over);
        return function.body().apply(new Call(invocation.name(), all(invocation.arguments()), modifiers, translation));
    }

    private String orderBy(List<Select.Order> order) {
        StringJoiner keys = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (Select.Order entry : order) {
            keys.add(CommonTypes.ordered(translate(entry.key())).sql() + entry.direction());
        }
        return keys.toString();
    }

    private CdcException misplaced(String kind, Expr.Invocation invocation) {
        return Refusals.invalid(
                "%s %s() cannot be used in %s.".formatted(kind, invocation.name(), clause.name()),
                translation.use == Use.STATEMENT
                        ? "Compute it in a subquery, or filter on it with HAVING or QUALIFY."
                        : "A job maps each row on its own: compute it when you query the target table.");
    }
}
