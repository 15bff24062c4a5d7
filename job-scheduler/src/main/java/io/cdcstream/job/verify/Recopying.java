package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.ResyncOrder;
import io.cdcstream.statement.PassOptions;
import io.cdcstream.statement.PassOptions.Extra;
import io.cdcstream.tvf.OnTruncate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works through the {@link Recopies} of a job, between two of its attempts. */
final class Recopying {
    private static final Logger LOG = LoggerFactory.getLogger(Recopying.class);

    private final Job job;
    private final PassRound round;
    private final @Nullable ResyncOrder resync;
    private final @Nullable PassRequest asked;
    private final Progress from;
    private final Map<TableId, Checkpoint.Table> tables = new LinkedHashMap<>();
    private Recopies recopies;

    /** @param resync the statement under way, which {@code asked} waits for */
    Recopying(Job job, Progress from, PassRound round, @Nullable ResyncOrder resync, @Nullable PassRequest asked) {
        this.job = job;
        this.from = from;
        this.round = round;
        this.resync = resync;
        this.asked = asked;
        this.recopies = from.recopies();
        from.checkpoint().tables().forEach(table -> tables.put(table.id(), table));
    }

    /**
     * Finishes the copies that are read, and puts the others and some new ones into the round. Each step may be repeated
     * until the progress that this gives is committed.
     */
    Progress advance() {
        List<PassFindings.Outcome> outcomes = new ArrayList<>();
        for (Recopies.Recopy recopy : recopies.in(from.checkpoint())) {
            if (recopy.hasBegun() && recopy.extra() != null) {
                resume(recopy).ifPresent(outcomes::add);
            }
        }
        PassFindings.Outcome.settleWarnings(job, outcomes);
        if (from.isAtBoundary() && from.bridge() == null) {
            recopies.in(from.checkpoint()).stream()
                    .filter(recopy -> !recopy.hasBegun())
                    .forEach(this::begin);
        }
        return from.withRecopies(recopies).withCheckpoint(from.checkpoint().withTables(List.copyOf(tables.values())));
    }

    private Optional<PassFindings.Outcome> resume(Recopies.Recopy recopy) {
        Pass pass = newPass(recopy, recopy.run());
        if (!pass.resume(tableOf(recopy))) {
            LOG.warn(
                    "The copy of {} by {} begins again, since its scratch table is gone",
                    recopy.table(),
                    job.definition());
            recopies = recopies.withRun(recopy.table(), 0);
            return Optional.empty();
        }
        if (!pass.isRead() || !from.isAtBoundary()) {
            round.add(pass);
            return Optional.empty();
        }
        ResyncOrder statement = isAskedFor(recopy) ? resync : null;
        PassFindings.Outcome outcome = pass.finish(statement == null ? List.of() : statement.warnings());
        recopies = recopies.without(recopy.table());
        if (statement == null) {
            LOG.info(
                    "{} has copied {} again, and found {} extra rows",
                    job.definition(),
                    recopy.table(),
                    outcome.extra());
        } else if (asked != null) {
            asked.report().add(outcome);
        }
        return Optional.of(outcome);
    }

    private void begin(Recopies.Recopy recopy) {
        Checkpoint.Table table = tableOf(recopy);
        long run = Recopies.newRun();
        if (recopy.extra() != null) {
            if (round.isFullOfRecopies()) {
                // A copy without marks would be wasted.
                tables.put(table.id(), table.withCopy(null));
                return;
            }
            Pass pass = newPass(recopy, run);
            job.target().startOver(job.definition().id(), pass.rules().plan());
            pass.begin();
            round.add(pass);
        }
        tables.put(table.id(), table.withCopy(Checkpoint.Copy.NOT_STARTED));
        recopies = recopies.withRun(table.id(), run);
    }

    private Pass newPass(Recopies.Recopy recopy, long run) {
        return new Pass(
                job,
                PassOptions.resync(extraOf(recopy)),
                from.shapeToBind(recopy.table()),
                run,
                new PassFindings(),
                isAskedFor(recopy) ? asked : null,
                round::comparisons);
    }

    /** Rows that were kept from a TRUNCATE look like any that the source lacks, and only a statement may remove them. */
    private Extra extraOf(Recopies.Recopy recopy) {
        boolean keptRows = from.tally().truncations() > 0
                && (job.arguments().onTruncate() == OnTruncate.IGNORE
                        || job.control().truncations().containsValue(OnTruncate.IGNORE));
        return keptRows && !isAskedFor(recopy) ? Extra.KEEP : requireNonNull(recopy.extra());
    }

    private boolean isAskedFor(Recopies.Recopy recopy) {
        return resync != null && resync.covers(recopy.table());
    }

    private Checkpoint.Table tableOf(Recopies.Recopy recopy) {
        return requireNonNull(tables.get(recopy.table()));
    }
}
