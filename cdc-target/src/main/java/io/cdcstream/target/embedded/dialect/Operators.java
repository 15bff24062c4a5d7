package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import java.util.List;
import java.util.stream.Stream;

/** Comparisons, logic and CASE, on operands that are already translated. */
final class Operators {
    private final Casts casts;

    Operators(Casts casts) {
        this.casts = casts;
    }

    Typed apply(String operator, List<Typed> operands) {
        Typed first = operands.get(0);
        return switch (operator) {
            case "AND", "OR" -> logic(" " + operator + " ", operands);
            case "XOR" -> logic(" <> ", operands);
            case "NOT" -> Typed.condition("NOT " + apart(first));
            case "IS NULL" -> Typed.condition(first.sql() + " IS NULL").notNull();
            case "IS TRUE" ->
                Typed.condition("coalesce(" + truth(first) + ", FALSE)").notNull();
            case "IS FALSE" ->
                Typed.condition("coalesce(NOT " + apart(first) + ", FALSE)").notNull();
            case "=", "<>", "<", "<=", ">", ">=" -> compare(operator, first, operands.get(1));
            case "<=>" ->
                compare("IS NOT DISTINCT FROM", first, operands.get(1)).notNull();
            case "BETWEEN" -> Template.share(List.of(first), operands, this::between);
            // DuckDB itself repeats the operand of a short list.
            case "IN" -> Template.share(List.of(first), operands, this::membership);
            case "LIKE" -> like(first, operands.get(1), operands.get(2));
            case "REGEXP" -> Typed.condition("regexp_matches(" + text(first) + ", " + text(operands.get(1)) + ", 's')");
            case "~" -> new Arithmetic(casts).complement(first);
            default -> new Arithmetic(casts).apply(operator, first, operands.get(1));
        };
    }

    Typed compare(String operator, Typed left, Typed right) {
        Typed a = readAs(left, right.type());
        Typed b = readAs(right, left.type());
        DataType type = CommonTypes.ofComparison(a.type(), b.type());
        return Typed.condition(casts.widen(a, type).sql() + " " + operator + " "
                + casts.widen(b, type).sql());
    }

    /** The result that belongs to the first true test, or the last result. */
    Typed choose(List<Typed> tests, List<Typed> results) {
        List<Typed> branches = casts.unify(results);
        StringBuilder sql = new StringBuilder("(CASE");
        for (int i = 0; i < tests.size(); i++) {
            sql.append(" WHEN ").append(truth(tests.get(i)));
            sql.append(" THEN ").append(branches.get(i).sql());
        }
        Typed otherwise = branches.get(tests.size());
        return Typed.of(sql + " ELSE " + otherwise.sql() + " END)", otherwise.type());
    }

    /** The result that belongs to the first candidate equal to the subject, or the last result. */
    Typed match(Typed subject, List<Typed> candidates, List<Typed> results) {
        List<Typed> operands = Stream.of(List.of(subject), candidates, results)
                .flatMap(List::stream)
                .toList();
        int firstResult = 1 + candidates.size();
        return Template.share(List.of(subject), operands, shared -> {
            List<Typed> tests = shared.subList(1, firstResult).stream()
                    .map(candidate -> compare("=", shared.get(0), candidate))
                    .toList();
            return choose(tests, shared.subList(firstResult, shared.size()));
        });
    }

    private Typed between(List<Typed> operands) {
        Typed value = operands.get(0);
        return logic(" AND ", List.of(compare(">=", value, operands.get(1)), compare("<=", value, operands.get(2))));
    }

    private Typed membership(List<Typed> written) {
        List<Typed> operands = written.stream()
                .map(operand -> readAs(operand, written.get(0).type()))
                .toList();
        DataType type = operands.stream().map(Typed::type).reduce(Types.NULL, CommonTypes::ofComparison);
        List<String> values =
                operands.stream().map(value -> casts.widen(value, type).sql()).toList();
        return Typed.condition(values.get(0) + " IN (" + String.join(", ", values.subList(1, values.size())) + ")");
    }

    private Typed like(Typed value, Typed pattern, Typed escape) {
        String mark = escape.textLiteral();
        if (mark == null || !mark.matches("\\p{ASCII}")) {
            throw Refusals.invalid("ESCAPE takes one ASCII character.", "Write it as a string literal.");
        }
        String literal = pattern.textLiteral();
        if (literal != null && !literal.contains(mark)) {
            return Typed.condition(text(value) + " LIKE " + pattern.sql());
        }
        return Typed.condition(
                text(value) + " LIKE " + Routine.LIKE_PATTERN.call(text(pattern), escape.sql()) + " ESCAPE '\\'");
    }

    /** A string literal beside a number or a date is taken as one, if it reads so. */
    private Typed readAs(Typed operand, DataType other) {
        String text = operand.textLiteral();
        if (text == null) {
            return operand;
        }
        if (Types.isTemporal(other)) {
            DataType type = DateText.typeOf(text);
            return type == null ? operand : casts.convert(operand, type);
        }
        if (Types.isFloating(other) && NumberText.floating(text) != null) {
            return casts.convert(operand, other);
        }
        boolean exact = Types.isInteger(other) || Types.isDecimal(other);
        return exact && NumberText.decimal(text) != null ? Typed.number(text.strip()) : operand;
    }

    private Typed logic(String operator, List<Typed> operands) {
        return Typed.condition(operands.stream().map(this::apart).collect(joining(operator)));
    }

    /**
     * DuckDB's parser merges an AND into the AND around it, and a NOT into a comparison, and then no longer finds the
     * operand in GROUP BY. A cast that changes nothing keeps them apart, and is gone by the time the query is planned.
     */
    private String apart(Typed operand) {
        return "CAST(" + truth(operand) + " AS BOOLEAN)";
    }

    private String truth(Typed value) {
        return casts.convert(value, DataType.BOOLEAN).sql();
    }

    private String text(Typed value) {
        return casts.convert(value, DataType.STRING).sql();
    }
}
