package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one job's batches to its table in Doris. */
final class DorisSink implements Sink {
    private static final Logger LOG = LoggerFactory.getLogger(DorisSink.class);

    private final InsertPlan plan;
    private final String jobId;
    private final Journal journal;
    private final Pace pace;
    private final TableName name;
    private final boolean appends;
    private @Nullable Mapping mapping;
    private @Nullable Route route;
    private long nextTurn = System.nanoTime();

    /** A batch on its way, with its images as rows of the plan's input. */
    private record Delivery(BatchImages images, Rows rows, Sieve sieve, Supplier<String> state) {}

    DorisSink(InsertPlan plan, long jobId, Journal journal, Pace pace) {
        this.plan = plan;
        this.jobId = Long.toString(jobId);
        this.journal = journal;
        this.pace = pace;
        this.name = plan.target().name();
        this.appends = !plan.target().model().keyed();
    }

    @Override
    public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
        if (journal.isUnsettled()) {
            throw new IllegalStateException("The last batch has not been settled.");
        }
        long began = System.nanoTime();
        BatchImages images = BatchImages.of(batch, plan);
        lookAtTarget();
        try {
            write(new Delivery(images, rowsOf(images), new Sieve(images, rejects), state));
        } catch (CdcException e) {
            throw StagedRoute.excuse(e);
        }
        if (images.truncates()) {
            journal.ledger().partitions.put(name.toString(), partitions());
            journal.ledger().save(journal.folder());
        }
        if (images.size() == 0 || batch.checkpoint().finished()) {
            journal.dropStaging();
        }
        if (images.size() > 0) {
            pace.giveBack(nextTurn);
            nextTurn = pace.nextTurn(began);
        }
    }

    @Override
    public Duration rest() {
        return Duration.ofNanos(Math.max(0, nextTurn - System.nanoTime()));
    }

    /** Doris would take a load into a table that only has the same name, and pass over a field whose column is gone. */
    private void lookAtTarget() {
        DorisTable table = DorisTable.read(journal.sql(), name);
        requireSameRows(partitions());
        requireSameColumns(table);
        if (mapping == null) {
            journal.requireCurrent(name, appends);
        }
        if (mapping == null || !mapping.table().equals(table)) {
            Mapping fresh = Mapping.of(plan, table, journal.sql());
            route = Route.choose(fresh, jobId);
            mapping = fresh;
        }
    }

    private Map<String, String> partitions() {
        return journal
                .sql()
                .query("to list the partitions of " + name, "SHOW PARTITIONS FROM " + Quoting.name(name))
                .stream()
                .collect(Collectors.toMap(row -> row.text("PartitionName"), row -> row.text("PartitionId")));
    }

    /** Partitions may come and go, as dynamic ones do, but none may be swapped for another, nor all vanish at once. */
    private void requireSameRows(Map<String, String> now) {
        Map<String, String> known = journal.ledger().partitions.getOrDefault(name.toString(), Map.of());
        Set<String> ids = new HashSet<>(now.values());
        boolean swapped = known.entrySet().stream()
                .anyMatch(partition -> now.containsKey(partition.getKey()) && !ids.contains(partition.getValue()));
        if (swapped || (!known.isEmpty() && Collections.disjoint(ids, known.values()))) {
            throw journal.ask(
                    Question.REPLACED_TARGET,
                    "The target table %s was dropped and created again, replaced or truncated, so it lacks rows that the job had written."
                            .formatted(name),
                    "Run RESYNC JOB to copy the table again. To go on without those rows, run %s."
                            .formatted(Question.REPLACED_TARGET.resumeWith("ignore")));
        }
        journal.ledger().partitions.put(name.toString(), now);
    }

    private void requireSameColumns(DorisTable table) {
        Ledger ledger = journal.ledger();
        plan.mappings().stream()
                .map(written -> written.column().name())
                .filter(column -> table.column(column).isEmpty())
                .findFirst()
                .ifPresent(column -> ledger.lostColumn = column);
        if (ledger.lostColumn != null) {
            throw journal.ask(
                    Question.REPLACED_TARGET,
                    "The column '%s' of the target table %s, which the job writes, was dropped or renamed."
                            .formatted(ledger.lostColumn, name),
                    "Bring the column back, and run RESYNC JOB to fill it. To go on without its values, run %s."
                            .formatted(Question.REPLACED_TARGET.resumeWith("ignore")));
        }
    }

    private Rows rowsOf(BatchImages images) {
        Rows rows = new Rows(plan.input().columns());
        images.append(0, images.size(), Long.MAX_VALUE, rows);
        return rows;
    }

    private void write(Delivery batch) {
        Route usual = requireNonNull(route);
        Optional<CdcException> refusal = send(usual, batch);
        if (usual instanceof LoadRoute load) {
            if (load.computes()) {
                refusal = refusal.flatMap(refused -> stageInstead(batch, refused));
            }
            if (refusal.isPresent()
                    && refusal.get().code() == ErrorCode.BAD_ROW
                    && batch.sieve().hasRatio()) {
                refusal = loadWithoutRejected(load, batch);
            }
        }
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }

    /** Gives the reason if Doris refused the batch for what it holds, and none of it is in the target. */
    private Optional<CdcException> send(Route way, Delivery batch) {
        List<Step> steps = new ArrayList<>();
        if (batch.images().truncates()) {
            steps.add(new Step.Truncate(name));
        }
        if (batch.images().size() > 0) {
            way.prepare(batch.images(), batch.rows(), batch.sieve(), journal).ifPresent(steps::add);
        }
        try {
            journal.commit(steps, appends, batch.state().get());
            return Optional.empty();
        } catch (CdcException e) {
            boolean refused = e.code() == ErrorCode.BAD_ROW || e.code() == ErrorCode.INVALID_STATEMENT;
            if (!refused || journal.isUnsettled()) {
                throw e;
            }
            return Optional.of(e);
        }
    }

    /** That names the row and the column, if one was the trouble, and can use functions that a load cannot. */
    private Optional<CdcException> stageInstead(Delivery batch, CdcException refusal) {
        Route staged = new StagedRoute(requireNonNull(mapping), jobId, "Doris refused the columns header");
        try {
            Optional<CdcException> again = send(staged, batch);
            if (again.isPresent()) {
                return Optional.of(afterBoth(refusal, again.get()));
            }
        } catch (CdcException e) {
            throw afterBoth(refusal, e);
        }
        LOG.info("Job {} now goes through a staging table. {}", jobId, refusal.getMessage());
        route = staged;
        return Optional.empty();
    }

    private static CdcException afterBoth(CdcException load, CdcException staging) {
        return staging.code() != ErrorCode.INVALID_STATEMENT
                ? staging
                : new CdcException(
                        load.code(), load.getMessage(), "Staging the batch failed too. " + staging.getMessage());
    }

    /**
     * Some rows only Doris can find fault with, such as those that fit no partition. Their number must be in the state
     * before the load, so a refused load counts them. It may stop counting early, hence the loop.
     */
    private Optional<CdcException> loadWithoutRejected(LoadRoute load, Delivery batch) {
        Optional<CdcException> refusal = send(load, batch);
        while (refusal.isPresent() && journal.rejectedRows() > batch.sieve().leftToDoris()) {
            batch.sieve().leaveToDoris(journal.rejectedRows(), refusal.get());
            refusal = send(load, batch);
        }
        return refusal;
    }

    @Override
    public void close() {
        journal.close();
    }
}
