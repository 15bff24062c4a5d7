package io.cdcstream.job.status;

/**
 * What all jobs have done since the server started. No count ever falls.
 *
 * @param tasks those that succeeded or failed
 * @param metaCount how often a source was asked for the end of its log
 */
public record Counters(
        long tasks,
        long failedTasks,
        long taskMillis,
        long rows,
        long filteredRows,
        long bytes,
        long metaCount,
        long metaFailures,
        long metaMillis) {
    public static final Counters ZERO = new Counters(0, 0, 0, 0, 0, 0, 0, 0, 0);

    public Counters plus(Task task) {
        return task.status() == Task.Status.CANCELED
                ? this
                : new Counters(
                        tasks + 1,
                        failedTasks + (task.status() == Task.Status.FAILED ? 1 : 0),
                        taskMillis + Math.max(0, task.millis()),
                        rows + task.rows(),
                        filteredRows + task.filteredRows(),
                        bytes + task.bytes(),
                        metaCount,
                        metaFailures,
                        metaMillis);
    }

    public Counters plusProbe(boolean answered, long millis) {
        return new Counters(
                tasks,
                failedTasks,
                taskMillis,
                rows,
                filteredRows,
                bytes,
                metaCount + 1,
                metaFailures + (answered ? 0 : 1),
                metaMillis + millis);
    }
}
