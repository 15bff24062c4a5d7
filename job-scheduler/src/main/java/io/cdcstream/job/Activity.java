package io.cdcstream.job;

import java.util.function.Consumer;

/** A pass over a job's rows that a statement makes, and that {@code jobs()} shows until it is closed. */
final class Activity implements AutoCloseable {
    private final JobStatus.Phase phase;
    private final Runnable cancel;
    private final Consumer<Activity> onClose;
    private final Forecast forecast = new Forecast();
    private volatile long rows;
    private volatile long estimatedRows;

    Activity(JobStatus.Phase phase, Runnable cancel, Consumer<Activity> onClose) {
        this.phase = phase;
        this.cancel = cancel;
        this.onClose = onClose;
    }

    JobStatus.Phase phase() {
        return phase;
    }

    /** {@code estimate} is 0 if it is unknown. */
    void report(long rowsSoFar, long estimate) {
        rows = rowsSoFar;
        estimatedRows = estimate;
        forecast.record(rowsSoFar, System.nanoTime());
    }

    JobStatus.Work work() {
        return new JobStatus.Work(rows, estimatedRows, forecast.timeLeft(estimatedRows, System.nanoTime()));
    }

    void cancel() {
        cancel.run();
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
