package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.Plans;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Commits each batch of one job, for all its tables and with the job's state, in one DuckDB transaction. */
final class EmbeddedSink implements Sink {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /**
     * A commit has a fixed cost, which back to back would take a core from a source that is catching up. So each change
     * puts the next batch off a little, which adds up to more than the batch itself took only at high rates.
     */
    private static final Duration PACE_PER_CHANGE = Duration.ofNanos(75_000);

    private static final Duration SLOWEST_PACE = Duration.ofMillis(100);

    private final Catalog catalog;
    private final EngineConnection connection;
    private final long jobId;
    private final Plans plans;

    /** The tables as they were when they last matched what the job had written. */
    private final Map<TableName, TableDefinition> checked = new HashMap<>();

    /** Only of the source tables that have had rows. */
    private final Map<TableId, RowMapping> mappings = new HashMap<>();

    private long checkedVersion = -1;
    private Duration pace = Duration.ZERO;
    private long lastChangeNanos = System.nanoTime();

    EmbeddedSink(Catalog catalog, EngineConnection connection, long jobId, Plans plans) {
        this.catalog = catalog;
        this.connection = connection;
        this.jobId = jobId;
        this.plans = plans;
    }

    /** Has DuckDB plan what a batch would run, so that whatever it cannot do is known before the job exists. */
    static void check(Catalog catalog, EngineConnection connection, InsertPlan plan) {
        Scope scope = Scope.ofJob(catalog, connection, plan);
        RowMapping mapping = new RowMapping(plan, catalog.table(plan.target().name()), scope.dialect());
        Relation none = new ListRelation(ImageRelation.columnsFor(plan), List.of());
        try (Stage stage = mapping.newStage(connection)) {
            stage.add(mapping.input(connection.attach(none)));
        }
    }

    @Override
    public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
        Map<TableName, List<BatchImages>> images = plans.imagesOf(batch);
        long version = catalog.version();
        Set<TableName> concerned = new HashSet<>(images.keySet());
        if (version != checkedVersion) {
            plans.targets().stream()
                    .filter(name -> catalog.find(name).filter(this::isChecked).isEmpty())
                    .forEach(concerned::add);
        }
        if (!images.isEmpty()) {
            lastChangeNanos = System.nanoTime();
            int changes = images.values().stream()
                    .flatMap(List::stream)
                    .mapToInt(BatchImages::size)
                    .sum();
            pace = Collections.min(List.of(PACE_PER_CHANGE.multipliedBy(changes), SLOWEST_PACE));
        } else if (System.nanoTime() - lastChangeNanos > IDLE_NANOS) {
            foldOverlays();
        }
        try {
            catalog.writingAll(concerned, Lineage::missingTable, tables -> commit(tables, images, rejects, state));
            checkedVersion = version;
        } finally {
            connection.reset();
        }
    }

    @Override
    public Duration rest() {
        Duration left = pace.minusNanos(System.nanoTime() - lastChangeNanos);
        return left.isNegative() ? Duration.ZERO : left;
    }

    @Override
    public void close() {
        connection.close();
    }

    /** Queries are quicker without them. */
    private void foldOverlays() {
        Overlays overlays = catalog.overlays();
        List<TableName> overlaid = plans.targets().stream()
                .filter(name -> catalog.find(name).filter(overlays::holdsRows).isPresent())
                .toList();
        catalog.writingAll(
                overlaid,
                Lineage::missingTable,
                tables -> tables.values().forEach(table -> overlays.fold(connection, table)));
    }

    private boolean isChecked(TableDefinition table) {
        return table.equals(checked.get(table.name()));
    }

    private void commit(
            Map<TableName, TableDefinition> tables,
            Map<TableName, List<BatchImages>> images,
            Rejects rejects,
            Supplier<String> state) {
        Map<TableId, Lineage> lineages = continuedLineages(
                tables.values().stream().filter(table -> !isChecked(table)).toList());
        List<TableWrite> writes = new ArrayList<>();
        List<TableDefinition> emptied = new ArrayList<>();
        images.forEach((name, sources) -> {
            TableDefinition table = requireNonNull(tables.get(name));
            TableWrite write = new TableWrite(connection, table, rejects);
            for (BatchImages source : sources) {
                write.add(mappingOf(source.plan(), table), source);
            }
            write.prepare(catalog.overlays());
            writes.add(write);
            if (write.empties()) {
                emptied.add(table.truncated());
                sources.stream()
                        .filter(BatchImages::truncates)
                        .forEach(source ->
                                lineages.put(source.plan().source(), Lineage.of(source.plan(), table.truncated())));
            }
        });
        untilCommitted(hopeful -> catalog.save(connection, emptied, () -> {
            writes.forEach(write -> write.run(hopeful));
            JobRecords.saveState(connection, jobId, state.get());
            JobRecords.saveLineages(connection, jobId, lineages);
        }));
        checked.putAll(tables);
    }

    /** The transaction is told whether to count on every row fitting. */
    private void untilCommitted(Consumer<Boolean> transaction) {
        boolean hopeful = true;
        boolean madeRoom = false;
        while (true) {
            try {
                transaction.accept(hopeful);
                return;
            } catch (TableWrite.FailedRows failed) {
                failed.leaveOut();
                hopeful = false;
            } catch (CdcException e) {
                if (madeRoom || !EngineErrors.ranOutOfMemory(e)) {
                    throw e;
                }
                // Until a checkpoint, each column of a table that got its first rows has a buffer that cannot spill.
                connection.reset();
                connection.tryCheckpoint();
                madeRoom = true;
            }
        }
    }

    /** Throws unless the job may go on with these tables. Gives the lineages that are to be stored anew. */
    private Map<TableId, Lineage> continuedLineages(List<TableDefinition> tables) {
        Map<TableId, Lineage> changed = new HashMap<>();
        Map<TableId, Lineage> stored = tables.isEmpty() ? Map.of() : JobRecords.lineages(connection, jobId);
        for (TableDefinition table : tables) {
            for (InsertPlan plan : plans.writing(table.name())) {
                Lineage earlier = stored.get(plan.source());
                if (earlier != null) {
                    earlier.requireContinuedBy(
                            plan, table, column -> mappingOf(plan, table).sourceType(column));
                }
                // After a crash, a plan may be older than the job's own ALTER TABLE. It will write no more rows.
                if (Lineage.hasColumnsOf(plan, table)) {
                    Lineage now = Lineage.of(plan, table);
                    if (!now.equals(earlier)) {
                        changed.put(plan.source(), now);
                    }
                }
            }
        }
        return changed;
    }

    private RowMapping mappingOf(InsertPlan plan, TableDefinition table) {
        RowMapping mapping = mappings.get(plan.source());
        if (mapping == null || !mapping.table().equals(table)) {
            mapping = new RowMapping(
                    plan, table, Scope.ofJob(catalog, connection, plan).dialect());
            if (!table.toTargetTable().isKeyedLike(plan.target())) {
                throw new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "The key of the target table %s changed after the job was checked against it."
                                .formatted(table.name()),
                        "Resume the job to have it checked again.");
            }
            mappings.put(plan.source(), mapping);
        }
        return mapping;
    }
}
