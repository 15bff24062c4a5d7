package io.cdcstream.job.live;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.database.Placement;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.target.Shard;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.InsertPlan;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the jobs whose rows in a target table cannot be told from those of a plan. */
public final class OtherWriters {
    private OtherWriters() {}

    /** The names of those among the jobs. {@code form} is that of the plan's own job, which is not among them. */
    public static List<String> of(InsertPlan plan, JobForm form, Stream<Job> jobs) {
        Optional<Placement> placement = form.placement(plan.source());
        return jobs.filter(other -> shares(other, plan, placement))
                .map(other -> other.definition().name())
                .toList();
    }

    /** A Doris cluster may ignore the letter case of names. */
    private static boolean shares(Job other, InsertPlan plan, Optional<Placement> own) {
        Progress progress = other.state().progress();
        String target = plan.target().name().toString();
        // An INSERT keeps its rows while its table is between a swap and the new copy.
        Collection<TableId> tables = other.form().findsTables()
                ? progress.followed()
                : progress.tables().keySet();
        return !other.definition().isFeed()
                && tables.stream()
                        .filter(table -> other.form().targetOf(table).toString().equalsIgnoreCase(target))
                        .anyMatch(table -> own.flatMap(
                                        mine -> other.form().placement(table).map(mine::collidesWith))
                                .orElseGet(() -> !isApart(plan, other, progress.shapeToBind(table))));
    }

    private static boolean isApart(InsertPlan plan, Job other, TableSchema table) {
        return new Report()
                .attempt(() -> other.bind(table))
                .filter(theirs -> Shard.of(plan).isApartFrom(Shard.of(theirs)))
                .isPresent();
    }
}
