package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNullElse;

import io.cdcstream.data.DataType;
import io.cdcstream.database.ColumnTypes;
import io.cdcstream.job.target.Shard;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.Plans;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes sure that a job's tables still hold what it wrote. Doris would take a load into a table that only has the same
 * name, and pass over a field whose column is gone.
 */
final class Lookout {
    private static final int TABLES_PER_ROUND = 16;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final Journal journal;
    private final Plans plans;
    private final List<TableName> tables;
    private long lastRound = System.nanoTime();

    Lookout(Journal journal, Plans plans) {
        this.journal = journal;
        this.plans = plans;
        this.tables = List.copyOf(plans.targets());
    }

    /** Looks at a few of the tables that a batch leaves alone, in turn: if it is empty, and else now and then. */
    void lookBeyond(Set<TableName> written, boolean emptyBatch) {
        if (!emptyBatch && System.nanoTime() - lastRound < LONGEST_PAUSE.toNanos()) {
            return;
        }
        lastRound = System.nanoTime();
        Ledger ledger = journal.ledger();
        for (int i = 0; i < Math.min(tables.size(), TABLES_PER_ROUND); i++) {
            TableName table = tables.get(ledger.turn % tables.size());
            if (!written.contains(table)) {
                lookAt(table);
            }
            ledger.turn = (ledger.turn + 1) % tables.size();
        }
    }

    DorisTable lookAt(TableName name) {
        DorisTable table = DorisTable.read(journal.sql(), name);
        Map<String, String> partitions = partitionsOf(name);
        Ledger ledger = journal.ledger();
        if (plans.writing(name).stream().anyMatch(plan -> !Shard.of(plan).isWhole())) {
            noticeReplacedColumns(table);
        }
        boolean whole = true;
        for (InsertPlan plan : plans.writing(name)) {
            Ledger.Footprint footprint = ledger.footprintOf(plan);
            requireSameRows(name, footprint, partitions);
            Optional<String> missing = written(plan).stream()
                    .filter(column -> table.column(column).isEmpty())
                    .findFirst();
            if (missing.isEmpty()) {
                Mapping.requireSameShape(plan, table);
            } else if (!ledger.altered.contains(name)) {
                footprint.lostColumn = missing.get();
            }
            requireSameColumns(plan, footprint, table);
            whole &= missing.isEmpty();
        }
        if (whole) {
            ledger.altered.remove(name);
        }
        return table;
    }

    /** After the job itself has truncated the plan's table. */
    void adopt(InsertPlan plan) {
        journal.ledger().footprintOf(plan).partitions =
                partitionsOf(plan.target().name());
        journal.save();
    }

    private Map<String, String> partitionsOf(TableName name) {
        return journal
                .sql()
                .query("to list the partitions of " + name, "SHOW PARTITIONS FROM " + Quoting.name(name))
                .stream()
                .collect(Collectors.toMap(row -> row.text("PartitionName"), row -> row.text("PartitionId")));
    }

    /**
     * A type that Doris cannot have altered the column to shows that it was dropped and added. That is prescribed for the
     * sake of one shard, and empties the column for all.
     */
    private void noticeReplacedColumns(DorisTable table) {
        Ledger ledger = journal.ledger();
        Map<String, DataType> types =
                table.columns().stream().collect(Collectors.toMap(DorisColumn::name, DorisColumn::type));
        Map<String, DataType> before =
                requireNonNullElse(ledger.sharedTypes.put(Quoting.name(table.name()), types), types);
        before.forEach((column, type) -> {
            if (!ColumnTypes.canModify(type, types.getOrDefault(column, type))) {
                plans.writing(table.name()).stream()
                        .filter(plan -> written(plan).contains(column))
                        .forEach(plan -> ledger.loseColumn(plan, column));
            }
        });
    }

    /** Partitions may come and go, as dynamic ones do, but none may be swapped for another, nor all vanish at once. */
    private void requireSameRows(TableName name, Ledger.Footprint footprint, Map<String, String> now) {
        Map<String, String> known = footprint.partitions;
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
        footprint.partitions = now;
    }

    private void requireSameColumns(InsertPlan plan, Ledger.Footprint footprint, DorisTable table) {
        if (footprint.lostColumn != null && written(plan).contains(footprint.lostColumn)) {
            throw journal.ask(
                    Question.REPLACED_TARGET,
                    "The column '%s' of the target table %s, which the job writes, was dropped or renamed."
                            .formatted(footprint.lostColumn, plan.target().name()),
                    "%s RESYNC JOB to fill it. To go on without its values, run %s."
                            .formatted(
                                    table.column(footprint.lostColumn).isPresent()
                                            ? "It is back, so run"
                                            : "Bring the column back, and run",
                                    Question.REPLACED_TARGET.resumeWith("ignore")));
        }
        footprint.lostColumn = null;
    }

    private static List<String> written(InsertPlan plan) {
        return plan.mappings().stream().map(mapping -> mapping.column().name()).toList();
    }
}
