package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.Plans;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Doris-style tables in a folder: the target of jobs, and what SQL sessions query. Safe for several threads. */
public final class EmbeddedDatabase implements Target, AutoCloseable {
    public static final long DEFAULT_MEMORY_LIMIT = 1L << 30;

    private final Engine engine;
    private final Catalog catalog;

    private EmbeddedDatabase(Engine engine, Catalog catalog) {
        this.engine = engine;
        this.catalog = catalog;
    }

    /** Shortens the first {@link #open}, by starting its slowest step in the background. */
    public static void prepare() {
        NativeLibrary.loadAhead();
    }

    /**
     * Opens the tables in a folder, which is created if it is missing.
     *
     * @param memoryLimitBytes what DuckDB may use outside the Java heap before it spills to the folder
     */
    public static EmbeddedDatabase open(Path folder, long memoryLimitBytes) {
        Engine engine = Engine.open(folder, memoryLimitBytes);
        try (EngineConnection connection = engine.connect()) {
            Catalog catalog = Catalog.load(connection);
            engine.afterReopening(catalog::read);
            return new EmbeddedDatabase(engine, catalog);
        } catch (RuntimeException e) {
            engine.close();
            throw e;
        }
    }

    public EmbeddedSession newSession(SessionSettings settings) {
        return new EmbeddedSession(catalog, engine.connect(), settings);
    }

    @Override
    public boolean hasDatabase(String database) {
        return catalog.hasDatabase(database);
    }

    @Override
    public TargetTable describe(TableName table) {
        InformationSchema.refuseChange(table.database());
        return catalog.table(table).toTargetTable();
    }

    @Override
    public void createTable(String sql) {
        withStatement(sql, SchemaStatements::run);
    }

    @Override
    public void checkTable(String sql) {
        withStatement(sql, SchemaStatements::checkCreation);
    }

    @Override
    public void dropTable(TableName table) {
        withStatement("DROP TABLE IF EXISTS " + Quoting.name(table), SchemaStatements::run);
    }

    @Override
    public void alterTable(long jobId, TableName table, String sql) {
        withStatement(sql, statement -> statement.alterFor(jobId));
    }

    private void withStatement(String sql, Consumer<SchemaStatements> work) {
        try (EngineConnection connection = engine.connect()) {
            work.accept(new SchemaStatements(Scope.ofJob(catalog, connection), TokenCursor.of(sql)));
        }
    }

    @Override
    public List<String> check(InsertPlan plan) {
        if (plan.joins() != null) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "A streaming job cannot use a join on the embedded target; only Doris can join its tables to a job's rows.",
                    "Copy the rows as they are and join in the queries that read the target, or serve with --doris.");
        }
        try (EngineConnection connection = engine.connect()) {
            EmbeddedSink.check(catalog, connection, plan);
        }
        TargetTable table = plan.target();
        List<String> steps = new ArrayList<>();
        if (table.model().keyed()) {
            steps.add("Rows are upserted into %s by (%s); the last change to a key wins."
                    .formatted(table.name(), String.join(", ", table.key())));
            steps.add(
                    plan.appliesDeletes()
                            ? "A row that is deleted, changes its key or stops passing the filter is removed."
                            : "No row is ever removed.");
        } else {
            steps.add("Each change is appended to %s as a row.".formatted(table.name()));
        }
        steps.add("Each batch commits with the job's position in one transaction of the embedded tables.");
        return steps;
    }

    @Override
    public boolean holdsRows(InsertPlan plan) {
        try (EngineConnection connection = engine.connect()) {
            Scope scope = Scope.ofJob(catalog, connection, plan);
            return catalog.writing(connection, plan.target().name(), table -> {
                String own = new RowMapping(plan, table, scope.dialect()).whereOwn();
                return !connection
                        .list("SELECT 1 FROM %s%s LIMIT 1".formatted(table.physicalName(), own))
                        .isEmpty();
            });
        }
    }

    @Override
    public Optional<String> recover(long jobId) {
        try (EngineConnection connection = engine.connect()) {
            return JobRecords.state(connection, jobId);
        }
    }

    @Override
    public Sink open(long jobId, List<InsertPlan> plans) {
        return new EmbeddedSink(catalog, engine.connect(), jobId, new Plans(plans));
    }

    @Override
    public Comparisons compare(long jobId) {
        return new EmbeddedComparisons(catalog, engine.connect(), jobId);
    }

    @Override
    public void dropMarks(long jobId) {
        try (Comparisons open = compare(jobId)) {
            open.keepOnly(List.of());
        }
    }

    @Override
    public void startOver(long jobId) {
        try (EngineConnection connection = engine.connect()) {
            JobRecords.forgetLineage(connection, jobId);
        }
    }

    @Override
    public void startOver(long jobId, InsertPlan plan) {
        TableName name = plan.target().name();
        try (EngineConnection connection = engine.connect()) {
            catalog.writingAll(List.of(name), Lineage::missingTable, tables -> {
                Lineage fresh = Lineage.of(plan, requireNonNull(tables.get(name)));
                connection.transaction(() -> JobRecords.saveLineages(connection, jobId, Map.of(plan.source(), fresh)));
            });
        }
    }

    @Override
    public void forget(long jobId) {
        dropMarks(jobId);
        try (EngineConnection connection = engine.connect()) {
            JobRecords.forget(connection, jobId);
        }
    }

    /** Cancels what is running, and closes the sessions and sinks that are still open. */
    @Override
    public void close() {
        engine.close();
    }
}
