package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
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
import java.util.Set;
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

    DorisSink(InsertPlan plan, long jobId, Journal journal, Pace pace) {
        this.plan = plan;
        this.jobId = Long.toString(jobId);
        this.journal = journal;
        this.pace = pace;
        this.name = plan.target().name();
        this.appends = !plan.target().model().keyed();
    }

    @Override
    public void apply(Batch batch, String state) {
        if (journal.isUnsettled()) {
            throw new IllegalStateException("The last batch has not been settled.");
        }
        long began = System.nanoTime();
        BatchImages images = BatchImages.of(batch, plan);
        lookAtTarget();
        try {
            write(images, state);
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
                    "Drop the job and create it again with \"offset\" = \"initial\". To go on without those rows, run %s."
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
                    "Drop the job and create it again with \"offset\" = \"initial\". Or bring the column back, and run %s."
                            .formatted(Question.REPLACED_TARGET.resumeWith("ignore")));
        }
    }

    private void write(BatchImages images, String state) {
        Rows rows = new Rows(plan.input().columns());
        images.append(0, images.size(), Long.MAX_VALUE, rows);
        Route usual = requireNonNull(route);
        List<Step> steps = steps(usual, images, rows);
        try {
            journal.commit(steps, appends, state);
        } catch (CdcException e) {
            boolean refused = e.code() == ErrorCode.BAD_ROW || e.code() == ErrorCode.INVALID_STATEMENT;
            if (!refused || journal.isUnsettled() || !(usual instanceof LoadRoute load && load.computes())) {
                throw e;
            }
            stageInstead(images, rows, state, e);
        }
    }

    /** That names the row and the column, if one was the trouble, and can use functions that a load cannot. */
    private void stageInstead(BatchImages images, Rows rows, String state, CdcException refusal) {
        Route staged = new StagedRoute(requireNonNull(mapping), jobId, "Doris refused the columns header");
        try {
            journal.commit(steps(staged, images, rows), appends, state);
        } catch (CdcException e) {
            throw e.code() != ErrorCode.INVALID_STATEMENT
                    ? e
                    : new CdcException(
                            refusal.code(), refusal.getMessage(), "Staging the batch failed too. " + e.getMessage());
        }
        LOG.info("Job {} now goes through a staging table. {}", jobId, refusal.getMessage());
        route = staged;
    }

    private List<Step> steps(Route way, BatchImages images, Rows rows) {
        List<Step> steps = new ArrayList<>();
        if (images.truncates()) {
            steps.add(new Step.Truncate(name));
        }
        if (images.size() > 0) {
            way.prepare(images, rows, journal).ifPresent(steps::add);
        }
        return steps;
    }

    @Override
    public void close() {
        journal.close();
    }
}
