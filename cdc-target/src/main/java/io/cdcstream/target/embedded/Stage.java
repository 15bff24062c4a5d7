package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.ColumnDefinition.physicalNames;
import static io.cdcstream.target.embedded.Destination.ROWS_PER_INSERT;
import static java.util.Objects.requireNonNull;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.target.embedded.dialect.Assignment;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Value;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way into a table: converted and checked in a temporary table, then merged by the table's model. Every
 * write goes through here, but for a {@link DirectWrite}.
 */
final class Stage implements AutoCloseable {
    private static final int SAMPLE_CHARACTERS = 60;

    private final EngineConnection connection;
    private final TableDefinition table;
    private final Dialect dialect;
    private final List<Check> checks = new ArrayList<>();
    private boolean created;

    /**
     * Rows to write, in DuckDB SQL.
     *
     * @param from all that follows FROM
     * @param values one for each of the table's columns
     * @param order of rows with one key, the highest wins. A row below zero only removes, and is passed over if its key
     *     does not fit, since the table cannot hold that key.
     * @param removes whether the row removes its key instead of being written
     */
    record Input(String from, List<Value> values, String order, String removes) {}

    /**
     * What the staged rows are like.
     *
     * @param nullKeys the key columns that hold a NULL
     */
    record Survey(long rows, boolean repeatsKeys, Set<ColumnDefinition> nullKeys) {}

    private record Check(ColumnDefinition column, String rule) {}

    Stage(EngineConnection connection, TableDefinition table, Dialect dialect) {
        this.connection = connection;
        this.table = table;
        this.dialect = dialect;
    }

    void add(Input input) {
        String query = query(input);
        connection.execute((created ? "INSERT INTO stage " : "CREATE OR REPLACE TEMPORARY TABLE stage AS ") + query);
        created = true;
    }

    /** Takes out the rows with a value that does not fit, after telling the order of each. That may throw. */
    void dropMisfits(BiConsumer<Long, Supplier<Misfit>> told) {
        String misfits = " FROM stage WHERE misfit IS NOT NULL AND ordinal >= 0";
        List<List<@Nullable String>> found = connection.list("SELECT ordinal" + misfits + " ORDER BY ordinal");
        for (List<@Nullable String> row : found) {
            long order = Long.parseLong(requireNonNull(row.get(0)));
            told.accept(order, () -> misfitAt(order));
        }
        if (!found.isEmpty()) {
            connection.execute("DELETE" + misfits);
        }
    }

    /** Throws what {@code refusal} makes of the first value that does not fit, if there is one. */
    Survey check(Function<Misfit, CdcException> refusal) {
        List<ColumnDefinition> key = table.model().keyed() ? table.key() : List.of();
        StringJoiner items = new StringJoiner(", ", "SELECT ", " FROM stage")
                .add("count(*)")
                .add("count(removes) < count(*)")
                .add("min(ordinal) FILTER (misfit IS NOT NULL AND ordinal >= 0)")
                // Two keys with one hash only cost a step that was not needed.
                .add(key.isEmpty() ? "false" : "count(DISTINCT hash(%s)) < count(*)".formatted(physicalNames(key)));
        key.forEach(column -> items.add("count(%s) < count(*)".formatted(column.physicalName())));
        List<@Nullable String> found = connection.list(items.toString()).get(0);

        if (Boolean.parseBoolean(found.get(1))) {
            throw Refusals.invalid(
                    ResultSchema.DELETE_SIGN + " is NULL or not a TINYINT in some row.",
                    "Give it 0 to write a row or 1 to delete it.");
        }
        String firstMisfit = found.get(2);
        if (firstMisfit != null) {
            throw refusal.apply(misfitAt(Long.parseLong(firstMisfit)));
        }
        return new Survey(
                Long.parseLong(requireNonNull(found.get(0))),
                Boolean.parseBoolean(found.get(3)),
                IntStream.range(0, key.size())
                        .filter(i -> Boolean.parseBoolean(found.get(4 + i)))
                        .mapToObj(key::get)
                        .collect(Collectors.toSet()));
    }

    void merge(Survey survey, Destination into) {
        if (survey.rows() == 0) {
            return;
        }
        if (table.model().keyed()) {
            into.delete(connection, "(FROM stage WHERE misfit IS NULL)", survey.nullKeys()::contains);
        }
        if (into.isOverlay()) {
            into.hide(connection, "stage WHERE misfit IS NULL AND removes");
        }
        if (survey.repeatsKeys()) {
            connection.execute("DELETE FROM stage WHERE ordinal NOT IN (SELECT max(ordinal) FROM stage GROUP BY %s)"
                    .formatted(physicalNames(table.key())));
        }
        String written = "stage WHERE NOT removes";
        if (survey.rows() <= ROWS_PER_INSERT) {
            into.insert(connection, written);
            return;
        }
        long[] rowIds = connection.list("SELECT min(rowid), max(rowid) FROM stage").get(0).stream()
                .mapToLong(id -> Long.parseLong(requireNonNull(id)))
                .toArray();
        for (long from = rowIds[0]; from <= rowIds[1]; from += ROWS_PER_INSERT) {
            into.insert(
                    connection, "%s AND rowid >= %s AND rowid < %s".formatted(written, from, from + ROWS_PER_INSERT));
        }
    }

    /** Fills a new DuckDB table with the staged rows as they are. */
    void copyTo(String physicalName) {
        connection.execute(
                "CREATE TABLE %s AS SELECT %s FROM stage".formatted(physicalName, physicalNames(table.columns())));
    }

    @Override
    public void close() {
        if (created) {
            connection.cleanUp("DROP TABLE IF EXISTS stage");
        }
    }

    /** Values are worked out first, as a conversion and its check both use them. */
    private String query(Input input) {
        StringJoiner values = new StringJoiner(", ")
                .add("CAST(%s AS BIGINT) AS ordinal".formatted(input.order()))
                .add(input.removes() + " AS removes");
        StringJoiner converted = new StringJoiner(", ");
        StringJoiner misfits = new StringJoiner(" ", "CASE ", " END").setEmptyValue("NULL");
        for (int i = 0; i < table.columns().size(); i++) {
            ColumnDefinition column = table.columns().get(i);
            Value given = input.values().get(i);
            Value value = new Value("v.v" + i, given.type(), given.nullable());
            values.add(given.sql() + " AS v" + i);

            Assignment assignment = dialect.assign(value, new Column(column.name(), column.type(), true));
            converted.add("CAST(%s AS %s) AS %s"
                    .formatted(assignment.sql(), DuckSql.type(column.type()), column.physicalName()));
            String matters = table.identifiesBy(column) ? "" : "NOT v.removes AND ";

            if (assignment.misfit() != null) {
                String text = Dialect.text(value.sql(), value.type());
                misfits.add("WHEN %s(%s) THEN concat_ws(':', %s, strlen(%s), left(%4$s, %5$s))"
                        .formatted(
                                matters,
                                assignment.misfit(),
                                newCheck(column, assignment.rule()),
                                text,
                                SAMPLE_CHARACTERS));
            }
            if (!column.nullable()) {
                misfits.add("WHEN %s(%s) IS NULL THEN '%s'".formatted(matters, assignment.sql(), newCheck(column, "")));
            }
        }
        return "SELECT v.ordinal, v.removes, CAST(%s AS VARCHAR) AS misfit, %s FROM (SELECT %s FROM %s) v"
                .formatted(misfits, converted, values, input.from());
    }

    private int newCheck(ColumnDefinition column, String rule) {
        checks.add(new Check(column, rule));
        return checks.size() - 1;
    }

    /** A misfit is staged as the number of its check, and unless it is NULL its size and the start of its text. */
    private Misfit misfitAt(long order) {
        String[] parts = connection
                .value("SELECT misfit FROM stage WHERE ordinal = " + order)
                .split(":", 3);
        Check check = checks.get(Integer.parseInt(parts[0]));
        return parts.length == 1
                ? new Misfit(order, check.column(), null, 0, check.rule())
                : new Misfit(order, check.column(), parts[2], Long.parseLong(parts[1]), check.rule());
    }
}
