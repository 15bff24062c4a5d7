package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Batch;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.sql.Result;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.Marks;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.tvf.InsertPlan;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stages rows as the sink does, and joins them to the table instead of merging them. */
final class EmbeddedComparison implements Comparison {
    /** No column of a table may have a name like this. */
    private static final String CARRIED = "__DORIS_CARRIED__";

    private final EmbeddedComparisons shared;
    private final Catalog catalog;
    private final EngineConnection connection;
    private final long jobId;
    private final InsertPlan plan;
    private final Extent extent;
    private final Dialect dialect;

    EmbeddedComparison(
            EmbeddedComparisons shared,
            Catalog catalog,
            EngineConnection connection,
            long jobId,
            InsertPlan plan,
            Extent extent) {
        this.shared = shared;
        this.catalog = catalog;
        this.connection = connection;
        this.jobId = jobId;
        this.plan = plan;
        this.extent = extent;
        this.dialect = Scope.ofJob(catalog, connection, plan).dialect();
    }

    @Override
    public void begin() {
        withTable(table -> connection.execute("CREATE OR REPLACE TABLE %s AS SELECT %s FROM %s LIMIT 0"
                .formatted(marks(table), each(table.key(), "%s", ", "), table.physicalName())));
    }

    @Override
    public boolean hasMarks() {
        return withTable(this::hasMarks);
    }

    @Override
    public void mark(Batch batch) {
        BatchImages images = BatchImages.of(batch, plan);
        if (images.size() > 0) {
            withMarks(table -> {
                try (Stage stage = stage(images, table, table.key())) {
                    return markStaged(table);
                }
            });
        }
    }

    @Override
    public Verdicts compare(Batch copied) {
        return withMarks(table -> {
            List<ColumnDefinition> values =
                    extent.columns().stream().map(table::column).toList();
            List<ColumnDefinition> staged =
                    Stream.concat(table.key().stream(), values.stream()).toList();
            try (Stage stage = stage(BatchImages.of(copied, plan), table, staged)) {
                markStaged(table);
                return judgeStaged(table, values);
            }
        });
    }

    @Override
    public Census census(int mostKeys) {
        return withMarks(table -> {
            long all = count(within(table, table.physicalName(), "r.rowid"));
            long unmarked = count(unmarked(table));
            String texts = table.key().stream()
                    .map(column -> Dialect.text(column.physicalName(), column.type()) + " AS t" + column.id())
                    .collect(joining(", "));
            List<List<@Nullable String>> keys = unmarked == 0
                    ? List.of()
                    : connection.list("SELECT %s FROM %s ORDER BY %s LIMIT %s"
                            .formatted(texts, unmarked(table), each(table.key(), "%s", ", "), mostKeys));
            List<String> names =
                    table.key().stream().map(ColumnDefinition::name).toList();
            return new Census(
                    all - unmarked,
                    unmarked,
                    keys.stream().map(key -> Marks.describe(names, key)).toList());
        });
    }

    @Override
    public void removeUnmarked() {
        withMarks(table -> connection.execute("DELETE FROM %s WHERE rowid IN (SELECT carried FROM %s)"
                .formatted(table.physicalName(), unmarked(table))));
    }

    /** Only these columns are evaluated, as if the table had no others. */
    private Stage stage(BatchImages images, TableDefinition table, List<ColumnDefinition> columns) {
        List<InsertPlan.Mapping> mappings = plan.mappings().stream()
                .filter(mapping ->
                        columns.contains(table.column(mapping.column().name())))
                .toList();
        InsertPlan narrowed = new InsertPlan(
                plan.source(), plan.input(), plan.target(), mappings, plan.filter(), plan.appliesDeletes());
        RowMapping mapping = new RowMapping(narrowed, table.withColumns(columns), dialect);
        Stage stage = mapping.newStage(connection);
        stage.add(mapping.input(connection.attach(ImageRelation.of(images, 0, images.size(), 0, new BitSet()))));
        return stage;
    }

    private long markStaged(TableDefinition table) {
        return connection.execute("INSERT INTO %s SELECT %s FROM %s WHERE NOT carried"
                .formatted(marks(table), each(table.key(), "%s", ", "), within(table, "stage", "r.removes")));
    }

    private Verdicts judgeStaged(TableDefinition table, List<ColumnDefinition> values) {
        // Plain equality lets DuckDB skip the parts of the table that lie outside the staged keys' range.
        boolean nullKeys = count("stage WHERE " + each(table.key(), "%s IS NULL", " OR ")) > 0;
        String found = "SELECT ordinal, s.misfit IS NULL%s AS same FROM stage s JOIN %s t ON %s"
                .formatted(
                        each(values, " AND s.%1$s IS NOT DISTINCT FROM t.%1$s", ""),
                        table.physicalName(),
                        each(
                                table.key(),
                                nullKeys ? "s.%1$s IS NOT DISTINCT FROM t.%1$s" : "s.%1$s = t.%1$s",
                                " AND "));
        Verdicts verdicts = new Verdicts(new BitSet(), new BitSet());
        try (Result.Cursor rows = connection.stream(
                "SELECT carried, same FROM %s LEFT JOIN (%s) ON ordinal = carried WHERE same IS NOT TRUE"
                        .formatted(within(table, "stage", "r.ordinal"), found))) {
            for (var row = rows.next(); row != null; row = rows.next()) {
                (row.get(1) == null ? verdicts.missing() : verdicts.different())
                        .set(Integer.parseInt(requireNonNull(row.get(0))));
            }
        }
        return verdicts;
    }

    private String unmarked(TableDefinition table) {
        return "%s t ANTI JOIN %s m ON %s"
                .formatted(
                        within(table, table.physicalName(), "r.rowid"),
                        marks(table),
                        each(table.key(), "t.%1$s IS NOT DISTINCT FROM m.%1$s", " AND "));
    }

    /** The key of the relation's rows that are in the extent, and one more of their columns as {@code carried}. */
    private String within(TableDefinition table, String relation, String carried) {
        Inputs key = new Inputs(
                null, "k", table.key().stream().map(ColumnDefinition::toColumn).toList());
        StringJoiner declared = new StringJoiner(", ").add(carried + " AS " + CARRIED);
        StringJoiner physical = new StringJoiner(", ").add(CARRIED + " AS carried");
        for (ColumnDefinition column : table.key()) {
            declared.add("r." + column.physicalName() + " AS " + DuckSql.identifier(column.name()));
            physical.add("k." + DuckSql.identifier(column.name()) + " AS " + column.physicalName());
        }
        return "(SELECT %s FROM (SELECT %s FROM %s r) k WHERE %s)"
                .formatted(
                        physical,
                        declared,
                        relation,
                        dialect.condition(extent.rows(), key, Use.JOB_KEY).sql());
    }

    private long count(String from) {
        return Long.parseLong(connection.value("SELECT count(*) FROM " + from));
    }

    private String marks(TableDefinition table) {
        String key = table.key().stream()
                .map(column -> column.id() + " " + DuckSql.type(column.type()))
                .collect(joining(" "));
        return Marks.name(jobId, extent.run(), table.id() + " " + key);
    }

    private boolean hasMarks(TableDefinition table) {
        return shared.tablesOfMarks().contains(marks(table));
    }

    private <T> T withMarks(Function<TableDefinition, T> work) {
        return withTable(table -> {
            if (!hasMarks(table)) {
                throw Marks.lost(table.name());
            }
            return work.apply(table);
        });
    }

    private <T> T withTable(Function<TableDefinition, T> work) {
        return shared.run(() -> catalog.writing(connection, plan.target().name(), work));
    }

    private static String each(List<ColumnDefinition> columns, String format, String separator) {
        return columns.stream()
                .map(column -> String.format(format, column.physicalName()))
                .collect(joining(separator));
    }
}
