package io.cdcstream.target.embedded.dialect;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates one SELECT with its ORDER BY. An alias is replaced by the expression that it stands for. */
final class BlockTranslator {
    private record Output(String label, Typed value, boolean windowed) {}

    private final Translation translation;
    private final Select.Block block;
    private final String from;
    private final Scope scope;
    private final Groups groups;
    private final List<Output> outputs = new ArrayList<>();

    BlockTranslator(Translation translation, Select.Block block, Scope outer) {
        this.translation = translation;
        this.block = block;
        FromTranslator.Source source =
                block.from() == null ? null : new FromTranslator(translation, outer).translate(block.from());
        this.from = source == null ? "" : " FROM " + source.sql();
        this.scope = outer.nest(source == null ? List.of() : source.fields());
        this.groups = scope.groups;
    }

    /** The index of the select item that a key such as {@code 2} refers to, or -1 if the key is something else. */
    static int position(Expr key, int items, String clause) {
        if (!(key instanceof Expr.Literal literal)
                || !Types.isInteger(literal.value().type())) {
            return -1;
        }
        String digits = requireNonNull(literal.value().literal());
        if (!digits.matches("[1-9]\\d{0,8}") || Integer.parseInt(digits) > items) {
            throw Refusals.invalid(
                    "%s %s is not in the select list.".formatted(clause, digits),
                    "Use a position from 1 to " + items + ".");
        }
        return Integer.parseInt(digits) - 1;
    }

    /** Gives a bare SELECT, without parentheses. */
    Table translate(List<Select.Order> order) {
        List<String> where = new ArrayList<>();
        if (block.where() != null) {
            where.add(in(Clause.perRow("WHERE")).condition(block.where()).sql());
        }
        List<Select.Labelled> items =
                block.items().stream().flatMap(this::expand).toList();
        for (Expr key : block.groupBy()) {
            Expr meant = groupKey(key, items);
            groups.addKey(meant, in(Clause.perRow("GROUP BY")).translate(meant));
        }
        groups.cover(0);
        items.forEach(this::addOutput);
        String having = condition(block.having(), new Clause("HAVING", true, false, this::aliasInHaving));
        String qualify = condition(block.qualify(), new Clause("QUALIFY", true, true, this::aliasAfterColumn));
        if (!qualify.isEmpty() && groups.windows() == 0) {
            throw Refusals.invalid("QUALIFY needs a window function.", "Use WHERE or HAVING.");
        }
        String orderBy = orderBy(order);
        groups.check();
        if (groups.isGrouped() || block.distinct()) {
            translation.height.markCostly();
        }
        if (!groups.isGrouped() && !having.isEmpty()) {
            where.add(having);
            having = "";
        }
        String sql = selectList()
                + from
                + clause("WHERE", String.join(" AND ", where))
                + clause("GROUP BY", groupBy())
                + clause("HAVING", having)
                + clause("QUALIFY", qualify)
                + clause("ORDER BY", orderBy);
        return new Table(sql, outputs.stream().map(this::column).toList(), List.of());
    }

    private Stream<Select.Labelled> expand(Select.Item item) {
        if (!(item instanceof Select.Star star)) {
            return Stream.of((Select.Labelled) item);
        }
        List<Field> fields = new ArrayList<>(scope.fields);
        fields.removeIf(field -> field.exposure() == Field.Exposure.HIDDEN || !field.isUnder(star.qualifier()));
        for (String name : star.except()) {
            if (!fields.removeIf(field -> field.name().equalsIgnoreCase(name))) {
                throw scope.unknown(new Expr.Name(List.of(name)), "EXCEPT");
            }
        }
        if (fields.isEmpty()) {
            String written = star.qualifier().stream().map(part -> part + ".").collect(joining());
            throw Refusals.invalid("'" + written + "*' stands for no column.", "Check the tables in FROM.");
        }
        return fields.stream().map(field -> new Select.Labelled(new Expr.Resolved(field), field.name()));
    }

    /** In GROUP BY a column comes before an alias of the same name. */
    private Expr groupKey(Expr key, List<Select.Labelled> items) {
        int position = position(key, items.size(), "GROUP BY");
        if (position >= 0) {
            return items.get(position).value();
        }
        if (key instanceof Expr.Name name && name.qualifier().isEmpty() && scope.find(name) == null) {
            List<Expr> aliased = items.stream()
                    .filter(item -> item.label().equalsIgnoreCase(name.last()))
                    .map(Select.Labelled::value)
                    .toList();
            if (aliased.size() > 1) {
                throw Scope.ambiguous(name.last());
            }
            return aliased.isEmpty() ? key : aliased.get(0);
        }
        return key;
    }

    private void addOutput(Select.Labelled item) {
        int windows = groups.windows();
        Typed value = in(new Clause("the select list", true, true, Clause.Aliases.NONE))
                .translate(item.value());
        outputs.add(new Output(item.label(), value, groups.windows() > windows));
    }

    private @Nullable Output aliased(Expr.Name name) {
        List<Output> found = outputs.stream()
                .filter(output -> name.qualifier().isEmpty() && output.label().equalsIgnoreCase(name.last()))
                .toList();
        if (found.stream().map(Output::value).distinct().count() > 1) {
            throw Scope.ambiguous(name.last());
        }
        return found.isEmpty() ? null : found.get(0);
    }

    private @Nullable Typed alias(Expr.Name name) {
        Output output = aliased(name);
        if (output != null && output.value().isRandom()) {
            throw Refusals.unsupported("Computing with '" + name.last() + "', a random value,", "Use a subquery.");
        }
        return output == null ? null : output.value();
    }

    private @Nullable Typed aliasAfterColumn(Expr.Name name) {
        return scope.find(name) == null ? alias(name) : null;
    }

    /** In HAVING a grouped column comes first, then an alias, then any other column. */
    private @Nullable Typed aliasInHaving(Expr.Name name) {
        Output output = aliased(name);
        if (output == null
                || scope.fields.stream()
                        .anyMatch(field -> field.name().equalsIgnoreCase(name.last()) && groups.isKey(field.value()))) {
            return null;
        }
        if (output.windowed()) {
            throw Refusals.invalid("HAVING cannot use '" + name.last() + "', a window function.", "Use QUALIFY.");
        }
        return alias(name);
    }

    private String orderBy(List<Select.Order> order) {
        List<Typed> values = outputs.stream().map(Output::value).toList();
        StringJoiner keys = new StringJoiner(", ");
        for (Select.Order entry : order) {
            int position = position(entry.key(), values.size(), "ORDER BY");
            Output named = entry.key() instanceof Expr.Name name ? aliased(name) : null;
            Typed key;
            if (position >= 0) {
                key = values.get(position);
            } else {
                key = named != null
                        ? named.value()
                        : in(new Clause("ORDER BY", true, true, this::alias)).translate(entry.key());
                position = named != null ? outputs.indexOf(named) : key.isRandom() ? -1 : values.indexOf(key);
            }
            if (position < 0 && block.distinct()) {
                throw Refusals.invalid(
                        "With DISTINCT, each key of ORDER BY must be in the select list.", "Add it there.");
            }
            String sql = CommonTypes.ordered(key).sql();
            keys.add((position < 0 ? sql : String.valueOf(position + 1)) + entry.direction());
        }
        return keys.toString();
    }

    private String selectList() {
        return IntStream.range(0, outputs.size())
                .mapToObj(i -> outputs.get(i).value().sql() + " AS " + DuckSql.outputName(i))
                .collect(joining(", ", block.distinct() ? "SELECT DISTINCT " : "SELECT ", ""));
    }

    private String groupBy() {
        String keys = String.join(", ", groups.keySql());
        return block.grouping() == Select.Grouping.PLAIN ? keys : block.grouping() + "(" + keys + ")";
    }

    private Column column(Output output) {
        boolean totalled = block.grouping() != Select.Grouping.PLAIN;
        return new Column(output.label(), output.value().type(), output.value().nullable() || totalled);
    }

    private String condition(@Nullable Expr condition, Clause clause) {
        return condition == null ? "" : in(clause).condition(condition).sql();
    }

    private ExpressionTranslator in(Clause clause) {
        return new ExpressionTranslator(translation, scope, clause);
    }

    private static String clause(String keyword, String content) {
        return content.isEmpty() ? "" : " " + keyword + " " + content;
    }
}
