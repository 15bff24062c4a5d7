package io.cdcstream.server.cli;

import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.JobStatus.TablePhase;
import java.util.Locale;

/** A job's progress in one line. */
final class JobLine {
    private static final int BAR_WIDTH = 20;

    private JobLine() {}

    /** What a job is doing. Without a terminal, a change of it is worth a line at once. */
    enum Phase {
        STARTING,
        COPYING,
        FOLLOWING,
        RETRYING,
        PAUSED,
        FINISHED
    }

    static Phase phase(JobStatus job) {
        if (job.health() == JobStatus.Health.RETRYING) {
            return Phase.RETRYING;
        }
        return switch (job.state()) {
            case PENDING -> Phase.STARTING;
            case RUNNING -> job.copying() ? Phase.COPYING : Phase.FOLLOWING;
            case PAUSED -> Phase.PAUSED;
            case FINISHED -> Phase.FINISHED;
        };
    }

    /** Whether a failure paused it, and it will not try again by itself. */
    static boolean isStuck(JobStatus job) {
        return phase(job) == Phase.PAUSED && !job.error().isEmpty();
    }

    static String format(JobStatus job, double rowsPerSecond, boolean withBar) {
        String text = switch (phase(job)) {
            case STARTING -> "starting";
            case COPYING -> copying(job, rowsPerSecond, withBar);
            case FOLLOWING ->
                "following, %s, %s rows/s, %s"
                        .formatted(rows(job.scannedRows()), number(Math.round(rowsPerSecond)), lag(job.lagBytes()));
            case RETRYING -> "retrying, " + rows(job.scannedRows());
            case PAUSED -> "paused, " + rows(job.scannedRows());
            case FINISHED -> "finished, " + rows(job.scannedRows());
        };
        return job.name() + ": " + text + tables(job)
                + (job.health() == JobStatus.Health.MAY_DIFFER ? ", target may differ" : "");
    }

    private static String tables(JobStatus job) {
        long all = job.tableCount();
        long copying = job.tables().getOrDefault(TablePhase.SNAPSHOT, 0L)
                + job.tables().getOrDefault(TablePhase.RESYNC, 0L);
        if (all <= 1) {
            return "";
        }
        return copying == 0 ? ", %d tables".formatted(all) : ", %d of %d tables done".formatted(all - copying, all);
    }

    /** The total is the source's estimate, so the copy may pass it; then neither share nor time left is known. */
    private static String copying(JobStatus job, double rowsPerSecond, boolean withBar) {
        String rate = number(Math.round(rowsPerSecond)) + " rows/s";
        long remaining = job.estimatedRows() - job.copiedRows();
        if (remaining <= 0) {
            return "copying, %s, %s".formatted(rows(job.copiedRows()), rate);
        }
        double share = (double) job.copiedRows() / job.estimatedRows();
        int filled = (int) (share * BAR_WIDTH);
        return "%s %s%%, %s of ~%s, %s%s"
                .formatted(
                        withBar ? "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled) : "copying",
                        (int) (share * 100),
                        number(job.copiedRows()),
                        rows(job.estimatedRows()),
                        rate,
                        rowsPerSecond < 1
                                ? ""
                                : ", " + duration((long) Math.ceil(remaining / rowsPerSecond)) + " left");
    }

    private static String lag(long bytes) {
        if (bytes < 0) {
            return "lag unknown";
        }
        if (bytes < 1024) {
            return "lag " + bytes + " B";
        }
        int power = Math.min(4, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10);
        return String.format(Locale.ROOT, "lag %.1f %cB", bytes / Math.pow(1024, power), "KMGT".charAt(power - 1));
    }

    private static String duration(long seconds) {
        if (seconds < 60) {
            return seconds + "s";
        }
        return seconds < 3600
                ? seconds / 60 + "m " + seconds % 60 + "s"
                : seconds / 3600 + "h " + seconds / 60 % 60 + "m";
    }

    private static String rows(long count) {
        return number(count) + (count == 1 ? " row" : " rows");
    }

    private static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }
}
