package io.cdcstream.job.form;

import io.cdcstream.change.TableId;
import io.cdcstream.database.Placement;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.sql.Report;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The target rows that each source table has to itself. Two with the same would overwrite and truncate each other's. */
public final class TargetClaims {
    private final Map<String, List<Holding>> byTarget = new HashMap<>();

    private record Holding(long jobId, String job, TableId table, Placement placement) {}

    /** Throws if another table has those rows. */
    public synchronized void claim(JobDefinition job, JobForm form, TableId table) {
        form.placement(table).ifPresent(placement -> {
            List<Holding> others = on(placement);
            others.removeIf(other -> other.jobId() == job.id() && other.table().equals(table));
            for (Holding other : others) {
                if (placement.collidesWith(other.placement())) {
                    throw new CdcException(
                            ErrorCode.INVALID_STATEMENT,
                            "%s would be written to %s, where %s writes %s, and equal keys would overwrite each other."
                                    .formatted(table, placement.target(), other.job(), other.table()),
                            "Give it another table.<name>.target_table. To merge the two, give both jobs a \"shard_name\" of their own.");
                }
            }
            others.add(new Holding(job.id(), job.toString(), table, placement));
        });
    }

    /** Refuses what {@link #claim} would if the job had just these tables. */
    public synchronized void check(JobDefinition job, JobForm form, List<TableId> tables, Report report) {
        TargetClaims trial = new TargetClaims();
        byTarget.forEach((target, holdings) -> trial.byTarget.put(target, new ArrayList<>(holdings)));
        trial.release(job);
        for (TableId table : tables) {
            report.passes(() -> trial.claim(job, form, table));
        }
    }

    /** Makes these all that the job has. They were claimed once, so they are not checked. */
    public synchronized void hold(JobDefinition job, JobForm form, Collection<TableId> tables) {
        release(job);
        for (TableId table : tables) {
            form.placement(table)
                    .ifPresent(placement -> on(placement).add(new Holding(job.id(), job.toString(), table, placement)));
        }
    }

    public synchronized void release(JobDefinition job) {
        byTarget.values().forEach(holdings -> holdings.removeIf(holding -> holding.jobId() == job.id()));
        byTarget.values().removeIf(List::isEmpty);
    }

    private List<Holding> on(Placement placement) {
        return byTarget.computeIfAbsent(
                placement.target().toString().toLowerCase(Locale.ROOT), any -> new ArrayList<>());
    }
}
