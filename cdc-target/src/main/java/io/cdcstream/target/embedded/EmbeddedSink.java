package io.cdcstream.target.embedded;

import io.cdcstream.change.Batch;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Commits each batch of one job, with the job's state, in one DuckDB transaction. */
final class EmbeddedSink implements Sink {
    /** Each costs many statements to find, so a batch with more is refused whatever the filter ratio. */
    private static final int MOST_FAILING_ROWS = 500;

    private final Catalog catalog;
    private final EngineConnection connection;
    private final long jobId;
    private final InsertPlan plan;
    private final Dialect dialect;
    private RowMapping mapping;

    /** As last committed; null until the job's first batch. */
    private @Nullable Lineage lineage;

    EmbeddedSink(Catalog catalog, EngineConnection connection, long jobId, InsertPlan plan) {
        this.catalog = catalog;
        this.connection = connection;
        this.jobId = jobId;
        this.plan = plan;
        this.dialect = Scope.ofJob(catalog, connection, plan).dialect();
        this.lineage = JobRecords.lineage(connection, jobId, plan.source()).orElse(null);
        TableName name = plan.target().name();
        this.mapping = mappingFor(catalog.find(name).orElseThrow(() -> Lineage.missingTable(name)));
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
        BatchImages images = BatchImages.of(batch, plan);
        TableName name = plan.target().name();
        try {
            lineage = catalog.writing(name, table -> commit(table, images, rejects, state));
        } catch (CdcException e) {
            boolean unknown = e.code() == ErrorCode.UNKNOWN_TABLE || e.code() == ErrorCode.UNKNOWN_DATABASE;
            throw unknown ? Lineage.missingTable(name) : e;
        } finally {
            connection.reset();
        }
    }

    @Override
    public void close() {
        connection.close();
    }

    private Lineage commit(TableDefinition table, BatchImages images, Rejects rejects, Supplier<String> state) {
        if (!table.equals(mapping.table())) {
            mapping = mappingFor(table);
        }
        Lineage next = images.truncates() ? mapping.lineage().truncated() : mapping.lineage();
        try (Stage stage = mapping.newStage(connection)) {
            Stage.Survey survey = fill(stage, images, rejects);
            Runnable write = () -> {
                if (images.truncates()) {
                    connection.execute("DELETE FROM " + table.physicalName());
                }
                stage.merge(survey);
                JobRecords.saveState(connection, jobId, state.get());
                if (!next.equals(lineage)) {
                    JobRecords.saveLineage(connection, jobId, plan.source(), next);
                }
            };
            if (images.truncates()) {
                catalog.save(connection, table.truncated(), write);
            } else {
                connection.transaction(write);
            }
        }
        return next;
    }

    private RowMapping mappingFor(TableDefinition table) {
        TargetTable now = table.toTargetTable();
        RowMapping fresh = new RowMapping(plan, table, dialect);
        if (lineage != null) {
            lineage.requireContinuedBy(fresh);
        }
        if (now.model() != plan.target().model()
                || (now.model().keyed() && !now.key().equals(plan.target().key()))) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The key of the target table %s changed after the job was checked against it."
                            .formatted(now.name()),
                    "Resume the job to have it checked again.");
        }
        return fresh;
    }

    private Stage.Survey fill(Stage stage, BatchImages images, Rejects rejects) {
        if (images.size() == 0) {
            return new Stage.Survey(0, false, Set.of());
        }
        try {
            add(stage, images, 0, images.size());
        } catch (CdcException e) {
            List<Integer> failing = new ArrayList<>();
            blame(images, 0, images.size(), e, rejects, failing);
            connection.reset();
            int from = 0;
            for (int image : failing) {
                add(stage, images, from, image);
                from = image + 1;
            }
            add(stage, images, from, images.size());
        }
        if (rejects.hasRatio()) {
            stage.dropMisfits((order, misfit) ->
                    rejects.drop(() -> images.describeKey(order.intValue()), () -> badRow(misfit.get(), images)));
        }
        return stage.check(misfit -> badRow(misfit, images));
    }

    private void add(Stage stage, BatchImages images, int from, int to) {
        stage.add(mapping.input(connection.attach(new ImageRelation(plan, images, from, to))));
    }

    private static boolean isAboutAValue(CdcException failure) {
        return failure.code() == ErrorCode.INVALID_STATEMENT || failure.code() == ErrorCode.BAD_ROW;
    }

    /** An expression that fails does not say on which row, so halve the images until single ones are left. */
    private void blame(
            BatchImages images, int from, int to, CdcException failure, Rejects rejects, List<Integer> failing) {
        if (!isAboutAValue(failure)) {
            throw failure;
        }
        if (to - from == 1) {
            CdcException fault = new CdcException(
                    ErrorCode.BAD_ROW,
                    "The job's SELECT failed on row %s of %s. %s"
                            .formatted(images.describeKey(from), plan.source(), failure.getMessage()),
                    "Mend the SELECT with ALTER JOB, then resume the job.",
                    failure);
            if (failing.size() == MOST_FAILING_ROWS) {
                throw fault;
            }
            rejects.drop(() -> images.describeKey(from), () -> fault);
            failing.add(from);
            return;
        }
        int middle = (from + to) >>> 1;
        failureOf(images, from, middle).ifPresent(e -> blame(images, from, middle, e, rejects, failing));
        failureOf(images, middle, to).ifPresent(e -> blame(images, middle, to, e, rejects, failing));
    }

    private Optional<CdcException> failureOf(BatchImages images, int from, int to) {
        connection.reset();
        try (Stage trial = mapping.newStage(connection)) {
            add(trial, images, from, to);
            return Optional.empty();
        } catch (CdcException e) {
            return Optional.of(e);
        }
    }

    private CdcException badRow(Misfit misfit, BatchImages images) {
        int image = (int) misfit.order();
        TableDefinition table = mapping.table();
        String cause = misfit.cause("row %s of %s".formatted(images.describeKey(image), plan.source()), table);
        List<String> inputs = mapping.inputsOf(misfit.column().id());
        if (misfit.sample() == null && images.has(image, inputs, ColumnVector.State.ABSENT)) {
            cause += " The source logs only the key of a deleted row, unless its table has REPLICA IDENTITY FULL.";
        } else if (misfit.sample() == null && images.has(image, inputs, ColumnVector.State.UNREPRESENTABLE)) {
            cause += " The source holds a value that Doris has none for, such as a zero date, which arrives as NULL.";
        }
        return new CdcException(ErrorCode.BAD_ROW, cause, misfit.remedy(table) + ", then resume the job.");
    }
}
