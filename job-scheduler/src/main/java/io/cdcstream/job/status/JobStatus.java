package io.cdcstream.job.status;

import io.cdcstream.job.state.FailureCode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment. No text in it holds a password.
 *
 * @param source the source table, as in {@code shop.orders}; of a job of many tables, their databases or schemas
 * @param target the target table, or where those tables go
 * @param work how far the phase has come; null in {@link Phase#LOG} and {@link Phase#FINISHED}
 * @param trouble why it is retrying or paused, also by hand
 * @param lastFailure the latest since the server started, kept after the job has recovered
 * @param warnings each is a way in which the target may differ from the source
 * @param cautions each is a risk to the source or the job that needs attention, such as WAL that piles up
 * @param tables how many are in each phase; one with none is left out
 */
public record JobStatus(
        long id,
        String name,
        String source,
        String target,
        State state,
        Health health,
        Phase phase,
        @Nullable Work work,
        Lag lag,
        Totals totals,
        @Nullable Trouble trouble,
        @Nullable Trouble lastFailure,
        List<String> warnings,
        List<String> cautions,
        Map<TablePhase, Long> tables) {

    /** Doris's states. */
    public enum State {
        PENDING,
        RUNNING,
        PAUSED,
        FINISHED
    }

    /** Whether the target can be trusted. Where several apply, the last of them is given. */
    public enum Health {
        OK,
        /** The lag is above the job's {@code max_lag}, or a copy has not moved for that long. */
        LAGGING,
        /** There are warnings. */
        MAY_DIFFER,
        /** An attempt failed, and none has got past that point yet. Another follows by itself. */
        RETRYING,
        /** The job is paused. */
        PAUSED
    }

    /** What the job is doing, or was doing when it was paused. It follows the log during the others too. */
    public enum Phase {
        SNAPSHOT,
        LOG,
        VERIFY,
        REPAIR,
        RESYNC,
        FINISHED
    }

    /** What becomes of one source table. */
    public enum TablePhase {
        SNAPSHOT,
        LOG,
        /** It is being copied again, or waits for that. */
        RESYNC,
        FINISHED,
        /** It was dropped, renamed or taken out of the job, and its target keeps its rows. */
        LEFT,
        /** The job selects it and cannot take it in, as a warning says. */
        REFUSED
    }

    /**
     * A pass over the source's rows.
     *
     * @param estimatedRows the source's guess at the total, which {@code rows} may pass; 0 until it is known
     * @param timeLeft null if it cannot be told
     */
    public record Work(
            long rows, long estimatedRows, @Nullable Duration timeLeft) {}

    /**
     * How far behind the source the job is. Each number is -1 if it is unknown.
     *
     * @param seconds for which the source has had log that the job has yet to apply; 0 on a quiet source
     * @param bytes of that log
     * @param heldBytes of log that the source keeps for the job's sake; -1 on MySQL, which keeps none
     */
    public record Lag(long seconds, long bytes, long heldBytes) {
        public static final Lag UNKNOWN = new Lag(-1, -1, -1);
    }

    /**
     * Counts since the job was created.
     *
     * @param scannedRows copied rows and logged changes together
     * @param filteredRows dropped under a filter ratio
     * @param lastEventTime when the newest applied transaction was committed at the source
     * @param lastTaskTime that of the last commit to the target
     */
    public record Totals(
            long succeededTasks,
            long failedTasks,
            long canceledTasks,
            long scannedRows,
            long copiedRows,
            long filteredRows,
            long loadBytes,
            @Nullable Instant lastEventTime,
            @Nullable Instant lastTaskTime) {}

    /** A failure or a pause, whose message gives the cause and the fix. */
    public record Trouble(FailureCode code, String message, Instant time) {}

    /** The source tables that it has now. */
    public long tableCount() {
        return tables.entrySet().stream()
                .filter(phase -> phase.getKey() != TablePhase.LEFT && phase.getKey() != TablePhase.REFUSED)
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** Whether the snapshot is what the job is busy with. */
    public boolean copying() {
        return phase == Phase.SNAPSHOT;
    }

    /** Of the copies under way, or if there is none, of all. */
    public long copiedRows() {
        return work == null ? totals.copiedRows() : work.rows();
    }

    public long estimatedRows() {
        return work == null ? 0 : work.estimatedRows();
    }

    public long scannedRows() {
        return totals.scannedRows();
    }

    public long lagBytes() {
        return lag.bytes();
    }

    /** Why it is retrying or paused; empty if nothing failed, as after PAUSE JOB. */
    public String error() {
        return trouble == null || trouble.code() == FailureCode.MANUAL_PAUSE_ERR ? "" : trouble.message();
    }
}
