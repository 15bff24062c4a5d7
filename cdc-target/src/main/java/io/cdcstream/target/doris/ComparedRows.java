package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.target.ImageCursor;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How rows are staged for a comparison, so that they give the values that the job's route would have written.
 *
 * <p>A load sends a column that it takes as it is as text, which Doris casts straight to the target's type. Going by way
 * of the source's type, as the staged route does, may give another value: a FLOAT in a DOUBLE column, a DATETIME in a
 * VARCHAR. So each such column is staged as the text that the load would send, in an input of its own.
 */
final class ComparedRows {
    /** Stands for a value that its column cannot hold. No cast reads it. */
    private static final String MISFIT = "?";

    private final List<Field> fields = new ArrayList<>();
    private final List<Output> sentAsText = new ArrayList<>();
    private final Mapping mapping;

    /** @param loadedInto null for an input that is staged unchanged */
    private record Field(
            JsonLines.Name key, int input, @Nullable DorisColumn loadedInto) {}

    ComparedRows(Mapping job, Predicate<DorisColumn> wanted) {
        InsertPlan plan = job.plan();
        boolean loads = LoadRoute.obstacle(job).isEmpty();
        List<Column> inputs = new ArrayList<>(plan.input().columns());
        List<Output> outputs = new ArrayList<>();
        boolean evaluates = plan.filter() != null || plan.joins() != null;
        for (Output output : job.outputs()) {
            Column input = output.input();
            if (loads && input != null && output.isDirect()) {
                // Also for a column that is not wanted, so that all layouts of a job share one staging table.
                Column text = new Column("__cdc_sent" + inputs.size(), DataType.STRING, true);
                inputs.add(text);
                if (wanted.test(output.column())) {
                    fields.add(new Field(keyOf(inputs.size() - 1), job.indexOf(input), output.column()));
                    Output sent = new Output(output.column(), StagedSql.reference(plan, text.name()), text, false);
                    sentAsText.add(sent);
                    outputs.add(sent);
                }
            } else if (wanted.test(output.column())) {
                evaluates = true;
                outputs.add(output);
            }
        }
        for (int input = 0; evaluates && input < plan.input().columns().size(); input++) {
            fields.add(new Field(keyOf(input), input, null));
        }
        InsertPlan staged = new InsertPlan(
                plan.source(),
                new ResultSchema(inputs, false, false, plan.input().zone()),
                plan.target(),
                plan.mappings(),
                plan.filter(),
                plan.appliesDeletes(),
                plan.joins());
        this.mapping = new Mapping(staged, job.table(), outputs, job.zone(), job.castsNonFinite());
    }

    /** From the staged rows to the wanted columns. */
    Mapping mapping() {
        return mapping;
    }

    /** A condition that is true if the output's value does not fit its column, and else false or NULL. */
    String misfit(Output output, String value) {
        return sentAsText.contains(output)
                ? "(%s IS NOT NULL AND %s IS NULL)"
                        .formatted(value, output.column().convert(value))
                : FitSql.loss(value, output).orElse("false");
    }

    /** Writes a row of the job's input. */
    void write(JsonLines json, ImageCursor cursor) throws IOException {
        int row = cursor.row();
        for (Field field : fields) {
            ColumnVector vector = cursor.vector(field.input());
            DorisColumn column = field.loadedInto();
            json.name(field.key());
            String text = column == null || Fit.isText(column.type()) || Fit.holdsAll(vector.type(), column.type())
                    ? null
                    : vector.format(row);
            if (column == null || text == null) {
                json.value(vector, row);
            } else {
                String converted = Fit.convert(text, vector.type(), column.type());
                json.string(converted == null && !column.key() ? MISFIT : converted);
            }
        }
    }

    private static JsonLines.Name keyOf(int input) {
        return new JsonLines.Name(StagedSql.field(input));
    }
}
