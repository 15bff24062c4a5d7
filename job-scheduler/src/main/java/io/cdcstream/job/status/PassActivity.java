package io.cdcstream.job.status;

import java.util.function.Consumer;

/** A pass over a job's rows that a statement makes, and that {@code jobs()} shows until it is closed. */
public final class PassActivity implements AutoCloseable {
    private final JobStatus.Phase phase;
    private final Runnable cancel;
    private final Consumer<PassActivity> onClose;
    private final TimeForecast forecast = new TimeForecast();
    private volatile long rows;
    private volatile long estimatedRows;

    public PassActivity(JobStatus.Phase phase, Runnable cancel, Consumer<PassActivity> onClose) {
        this.phase = phase;
        this.cancel = cancel;
        this.onClose = onClose;
    }

    public JobStatus.Phase phase() {
        return phase;
    }

    /** {@code estimate} is 0 if it is unknown. */
    public void report(long rowsSoFar, long estimate) {
        rows = rowsSoFar;
        estimatedRows = estimate;
        forecast.record(rowsSoFar, System.nanoTime());
    }

    public JobStatus.Work work() {
        return new JobStatus.Work(rows, estimatedRows, forecast.timeLeft(estimatedRows, System.nanoTime()));
    }

    public void cancel() {
        cancel.run();
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
