package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Translates a FROM clause. */
final class FromTranslator {
    /** A DuckDB FROM item and the columns that it brings. */
    record Source(String sql, List<Field> fields) {}

    private final Translation translation;
    private final Scope outer;

    FromTranslator(Translation translation, Scope outer) {
        this.translation = translation;
        this.outer = outer;
    }

    Source translate(Select.From from) {
        if (from instanceof Select.Join join) {
            return translation.depth.descend(() -> join(join));
        }
        if (from instanceof Select.Derived derived) {
            Table rows = new QueryTranslator(translation).translate(derived.query(), outer);
            List<Column> columns = QueryTranslator.renamed(derived.alias(), rows.columns(), derived.columns());
            return query(rows.fromItem(), columns, derived.alias());
        }
        return stored((Select.Stored) from);
    }

    private Source stored(Select.Stored stored) {
        String name = Objects.requireNonNullElse(stored.alias(), stored.name());
        Table named = stored.database() == null ? outer.namedQuery(stored.name()) : null;
        if (named != null) {
            translation.height.read(named.fromItem());
            return query(named.fromItem(), named.columns(), name);
        }
        Table table = translation.environment.table(stored.database(), stored.name());
        String database = stored.database() == null ? translation.environment.database() : stored.database();
        String alias = translation.newAlias();
        return new Source(table.fromItem() + " AS " + alias, Field.allOf(table, database, name, alias));
    }

    private Source query(String fromItem, List<Column> columns, String name) {
        String alias = translation.newAlias();
        return new Source(fromItem + " AS " + alias, Field.outputsOf(columns, name, alias));
    }

    private Source join(Select.Join join) {
        Source left = translate(join.left());
        Source right = translate(join.right());
        requireDistinctNames(left, right);
        List<Field> rightFields = new ArrayList<>(right.fields());
        StringJoiner on = new StringJoiner(" AND ").setEmptyValue("TRUE");
        for (String name : join.using()) {
            if (join.kind() == Select.JoinKind.RIGHT || join.kind() == Select.JoinKind.FULL) {
                throw Refusals.unsupported(join.kind() + " JOIN with USING", "Write the condition with ON.");
            }
            Field copy = usingColumn(right, name);
            on.add(new Operators(translation.casts)
                    .compare("=", usingColumn(left, name).value(), copy.value())
                    .sql());
            rightFields.replaceAll(field -> field.equals(copy) ? copy.with(Field.Exposure.QUALIFIED) : field);
        }
        if (join.on() != null) {
            Scope both = outer.nest(concat(left.fields(), rightFields));
            on.add(new ExpressionTranslator(translation, both, Clause.perRow("ON"))
                    .condition(join.on())
                    .sql());
        }
        List<Field> fields = switch (join.kind()) {
            case INNER -> concat(left.fields(), rightFields);
            case LEFT -> concat(left.fields(), nullable(rightFields));
            case RIGHT -> concat(nullable(left.fields()), rightFields);
            case FULL -> nullable(concat(left.fields(), rightFields));
            case SEMI, ANTI -> left.fields();
        };
        return new Source("(" + left.sql() + " " + join.kind() + " JOIN " + right.sql() + " ON " + on + ")", fields);
    }

    private Field usingColumn(Source side, String column) {
        Scope scope = outer.nest(side.fields());
        Expr.Name name = new Expr.Name(List.of(column));
        Field field = scope.find(name);
        if (field == null) {
            throw scope.unknown(name, "USING");
        }
        return field;
    }

    private static void requireDistinctNames(Source left, Source right) {
        Set<String> taken =
                left.fields().stream().map(FromTranslator::tableName).collect(Collectors.toSet());
        for (Field field : right.fields()) {
            if (taken.contains(tableName(field))) {
                throw Refusals.invalid("Not unique table/alias: '" + field.table() + "'.", "Give each its own alias.");
            }
        }
    }

    private static String tableName(Field field) {
        return field.database() + "." + field.table();
    }

    private static List<Field> nullable(List<Field> fields) {
        return fields.stream().map(Field::nullable).toList();
    }

    private static List<Field> concat(List<Field> left, List<Field> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }
}
