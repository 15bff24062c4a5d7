package io.cdcstream.job.verify;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.Warning;
import io.cdcstream.statement.PassOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A VERIFY, a REPAIR or a RESYNC of a range. It takes the job's tables in rounds, and ends with its statement. */
final class Verification {
    /** A table that always takes longer than a connection lasts would otherwise be compared for ever. */
    private static final int MOST_RESTARTS = 3;

    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(2);

    private final Job job;
    private final PassRequest asked;
    private final List<Warning> before;
    private final Map<TableId, Pass> underWay = new LinkedHashMap<>();

    /** Of the tables that were begun and not finished. */
    private final Map<TableId, PassFindings> unfinished = new LinkedHashMap<>();

    private boolean done;
    private int restarts;

    /** When the outage began, if there is one. */
    private @Nullable Instant lostAt;

    Verification(Job job, PassRequest asked) {
        this.job = job;
        this.asked = asked;
        this.before = job.state().warnings();
    }

    PassRequest asked() {
        return asked;
    }

    /** Whether it has tables to begin, for which it has waited until the job's own copies ended. */
    boolean isDue(Progress progress) {
        return underWay.isEmpty() && isCalm(progress);
    }

    boolean hasBegun() {
        return !unfinished.isEmpty() || !asked.report().isEmpty();
    }

    boolean isDone() {
        return done;
    }

    /** Between two attempts: finishes the tables that are read, and begins others. */
    void advance(Progress progress, PassRound round) {
        underWay.values().removeIf(pass -> pass.isOutdatedBy(progress));
        underWay.values().forEach(pass -> pass.use(round::comparisons));
        if (progress.isAtBoundary()) {
            finishRead();
        }
        if (isDue(progress) && progress.isAtBoundary()) {
            List<TableSchema> left = PassScope.named(job, asked.options(), progress.followed()).stream()
                    .filter(table -> !asked.report().has(table))
                    .map(progress::shapeToBind)
                    .toList();
            asked.report().expect(left.size());
            left.stream().limit(PassRound.MOST_TABLES).forEach(schema -> begin(schema, round));
            if (left.isEmpty()) {
                conclude(progress);
            }
        }
        underWay.values().forEach(round::add);
    }

    /** Whether it goes on once the job has its connections again. The tables under way then begin anew. */
    boolean outlastsOutage() {
        if (lostAt == null || !underWay.isEmpty()) {
            lostAt = Instant.now();
            restarts++;
            underWay.clear();
        }
        return restarts <= MOST_RESTARTS && Instant.now().isBefore(lostAt.plus(LONGEST_OUTAGE));
    }

    private void finishRead() {
        List<PassFindings.Outcome> outcomes = underWay.values().stream()
                .filter(Pass::isRead)
                .map(pass -> pass.finish(before))
                .toList();
        PassFindings.Outcome.settleWarnings(job, outcomes);
        for (PassFindings.Outcome outcome : outcomes) {
            asked.report().add(outcome);
            restarts = 0;
            lostAt = null;
            underWay.remove(outcome.table());
            unfinished.remove(outcome.table());
        }
    }

    private void begin(TableSchema schema, PassRound round) {
        // Rows that were mended before the table changed are not found again.
        PassFindings findings = asked.options().kind() == PassOptions.Kind.VERIFY
                ? new PassFindings()
                : unfinished.getOrDefault(schema.id(), new PassFindings());
        unfinished.put(schema.id(), findings);
        Pass pass = new Pass(job, asked.options(), schema, Recopies.newRun(), findings, asked, round::comparisons);
        pass.rules().check(schema);
        pass.begin();
        underWay.put(schema.id(), pass);
    }

    private void conclude(Progress progress) {
        unfinished
                .keySet()
                .forEach(table -> asked.report().remark("%s left the job while it was compared.".formatted(table)));
        if (asked.report().provesEqual(progress.checkpoint())) {
            PassFindings.Outcome.end(job, PassFindings.ofNoTable(before, progress.checkpoint()));
        }
        done = true;
    }

    private static boolean isCalm(Progress progress) {
        return progress.bridge() == null && !progress.copying();
    }
}
