package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;
import io.cdcstream.job.target.Shard;
import io.cdcstream.sql.Lexer;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import io.cdcstream.tvf.InsertPlan;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A job's SELECT list and WHERE, translated for its target table as that now is. */
final class RowMapping {
    private static final String ORDER = "i." + DuckSql.identifier(ImageRelation.ORDER.name());
    private static final String WHOLE = "i." + DuckSql.identifier(ImageRelation.WHOLE.name());
    private static final String REMOVES = "(" + ORDER + " < 0)";

    private final InsertPlan plan;
    private final TableDefinition table;
    private final Dialect dialect;
    private final Map<Integer, InsertPlan.Mapping> mappings = new TreeMap<>();
    private final List<Value> values;
    private final String where;
    private @Nullable DirectWrite direct;

    RowMapping(InsertPlan plan, TableDefinition table, Dialect dialect) {
        this.plan = plan;
        this.table = table;
        this.dialect = dialect;
        for (InsertPlan.Mapping mapping : plan.mappings()) {
            String name = mapping.column().name();
            mappings.put(
                    table.find(name)
                            .orElseThrow(() -> Lineage.missingColumn(table.name(), name))
                            .id(),
                    mapping);
        }
        Inputs inputs = new Inputs(null, "i", plan.input().columns());
        this.values =
                table.columns().stream().map(column -> value(column, inputs)).toList();
        this.where = plan.filter() == null ? "" : " WHERE " + filter(plan.filter(), inputs);
    }

    TableDefinition table() {
        return table;
    }

    Stage newStage(EngineConnection connection) {
        return new Stage(connection, table, dialect);
    }

    DirectWrite direct() {
        if (direct == null) {
            direct = new DirectWrite(plan, table, dialect, values);
        }
        return direct;
    }

    /** The rows that a table function call over an {@link ImageRelation} maps to. */
    Stage.Input input(String call) {
        return new Stage.Input(
                Transfer.typed(call, ImageRelation.columnsFor(plan), dialect) + " i" + where, values, ORDER, REMOVES);
    }

    /** The statement that removes all rows of the plan's source table. */
    String truncation() {
        return "DELETE FROM " + table.physicalName() + whereOwn();
    }

    /** The clause that picks the rows of the plan's source table, if the table has others. */
    String whereOwn() {
        StringJoiner shard = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        Shard.of(plan).constants().forEach((name, literal) -> {
            ColumnDefinition column = table.column(name);
            Value value = dialect.expression(literal, Inputs.NONE, Use.JOB_KEY);
            shard.add("%s = CAST(%s AS %s)"
                    .formatted(
                            column.physicalName(),
                            dialect.assign(value, column.toColumn()).sql(),
                            DuckSql.type(column.type())));
        });
        return shard.toString();
    }

    /** The type of what the job gives the column, before it is converted. */
    DataType sourceType(int columnId) {
        return values.get(table.columns().indexOf(table.column(columnId))).type();
    }

    List<String> inputsOf(int columnId) {
        InsertPlan.Mapping mapping = mappings.get(columnId);
        return mapping == null ? List.of() : mapping.inputColumns();
    }

    /**
     * An old image that fails the filter was never written, and its key may be another row's, so it removes nothing.
     * That can only be told from a whole image, and by a filter that looks at the row rather than at the change.
     */
    private String filter(String condition, Inputs inputs) {
        boolean aboutTheChange = plan.input().columns().stream()
                .skip(plan.input().sourceColumns().size())
                .anyMatch(column -> Lexer.tokenize(condition).stream()
                        .anyMatch(token -> token.isName() && token.value().equalsIgnoreCase(column.name())));
        return "CASE WHEN %s THEN %s ELSE true END"
                .formatted(
                        aboutTheChange ? "NOT " + REMOVES : WHOLE,
                        dialect.condition(condition, inputs, Use.JOB_KEY).sql());
    }

    private Value value(ColumnDefinition column, Inputs inputs) {
        Use use = table.identifiesBy(column) ? Use.JOB_KEY : Use.JOB_VALUE;
        InsertPlan.Mapping mapping = mappings.get(column.id());
        if (mapping == null) {
            return dialect.expression(column.defaultExpression(), Inputs.NONE, use);
        }
        Value value = dialect.expression(mapping.expression(), inputs, use);
        // An expression could fail on an image of which only the key counts.
        return mapping.plain() || use == Use.JOB_KEY
                ? value
                : new Value("CASE WHEN NOT %s THEN %s END".formatted(REMOVES, value.sql()), value.type(), true);
    }
}
