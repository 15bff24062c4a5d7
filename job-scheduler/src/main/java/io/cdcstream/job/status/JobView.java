package io.cdcstream.job.status;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.cdcstream.change.TableId;
import io.cdcstream.job.form.ParsedJob;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Tally;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus.Health;
import io.cdcstream.job.status.JobStatus.Phase;
import io.cdcstream.job.status.JobStatus.State;
import io.cdcstream.source.Retention;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that there is to show of a job, as of one moment.
 *
 * @param failure why it is paused or retrying
 * @param obstacle what it is waiting for at the source
 * @param copyStill for how long an unfinished copy has not moved
 */
public record JobView(
        ParsedJob file,
        State state,
        Phase phase,
        JobStatus.@Nullable Work work,
        Progress progress,
        LagMeter.Reading meter,
        @Nullable Failure failure,
        @Nullable Failure lastFailure,
        @Nullable String obstacle,
        Duration copyStill,
        List<Warning> warnings,
        Set<TableId> refused,
        List<Task> tasks) {

    JobDefinition definition() {
        return file.definition();
    }

    public JobStatus status() {
        Tally tally = progress.tally();
        JobRecord.Control control = file.control();
        return new JobStatus(
                definition().id(),
                definition().name(),
                file.form().sourceName(),
                file.form().targetName(),
                state,
                health(),
                phase,
                work,
                lag(),
                new JobStatus.Totals(
                        tally.tasks(),
                        control.failedTasks(),
                        control.canceledTasks(),
                        tally.scannedRows(),
                        tally.copiedRows(),
                        tally.filteredRows(),
                        tally.loadBytes(),
                        time(tally.lastEventMillis()),
                        time(tally.lastTaskMillis())),
                trouble(failure),
                trouble(lastFailure),
                Warning.messages(warnings),
                cautions(),
                TableView.of(this).stream().collect(groupingBy(TableView::phase, TreeMap::new, counting())));
    }

    Health health() {
        if (state == State.PAUSED) {
            return Health.PAUSED;
        }
        if (failure != null) {
            return Health.RETRYING;
        }
        if (!warnings.isEmpty()) {
            return Health.MAY_DIFFER;
        }
        return obstacle != null || isCopyStalled() || isLogLate() ? Health.LAGGING : Health.OK;
    }

    private boolean isCopyStalled() {
        return failure == null
                && copyStill.toSeconds() > file.properties().maxLag().toSeconds();
    }

    /** Also during a copy, when the rows that are in already depend on the log. */
    private boolean isLogLate() {
        return meter.lag().seconds() > file.properties().maxLag().toSeconds();
    }

    /** While rows are yet to be copied, the log says nothing about how current the target is. */
    JobStatus.Lag lag() {
        return progress.checkpoint().copying()
                ? new JobStatus.Lag(-1, -1, meter.lag().heldBytes())
                : meter.lag();
    }

    List<String> cautions() {
        if (obstacle != null) {
            return List.of(obstacle);
        }
        List<String> cautions = new ArrayList<>();
        if (isCopyStalled()) {
            cautions.add(
                    "The copy has not moved for %d s. Look for a lock or a slow query on the source, and at the target."
                            .formatted(copyStill.toSeconds()));
        }
        if ((failure != null || isLogLate()) && file.arguments().offset().readsLog()) {
            cautions.add(
                    switch (file.arguments().source().type()) {
                        case MYSQL -> purgeCaution("binlog");
                        case MONGODB -> purgeCaution("oplog");
                        case POSTGRES -> slotCaution();
                    });
        }
        return List.copyOf(cautions);
    }

    private String purgeCaution(String log) {
        return "%s before the source purges the %s at its position."
                .formatted(state == State.PAUSED ? "Resume it" : "It must catch up", log);
    }

    private String slotCaution() {
        Retention held = meter.retention();
        String until = state == State.PAUSED ? "is resumed or dropped" : "catches up";
        if (held == null) {
            String slot = file.arguments()
                    .source()
                    .slotOf(Long.toString(definition().id()))
                    .name();
            return "The slot %s holds WAL back until the job %s.".formatted(slot, until);
        }
        String limit = held.roomBytes().isEmpty()
                ? "Nothing limits that, so the source's disk can fill up: set max_slot_wal_keep_size there."
                : "After %s more, max_slot_wal_keep_size lets the source give the slot up."
                        .formatted(size(Math.max(0, held.roomBytes().getAsLong())));
        return "The %s holds WAL back until the job %s: %s so far. %s"
                .formatted(held.holder(), until, size(held.heldBytes()), limit);
    }

    private static String size(long bytes) {
        return String.format(Locale.ROOT, "%,.1f MB", bytes / (double) (1 << 20));
    }

    private static @Nullable Instant time(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }

    private static JobStatus.@Nullable Trouble trouble(@Nullable Failure failure) {
        return failure == null
                ? null
                : new JobStatus.Trouble(failure.code(), failure.message(), Instant.ofEpochMilli(failure.millis()));
    }
}
