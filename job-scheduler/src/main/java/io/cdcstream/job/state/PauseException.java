package io.cdcstream.job.state;

/** Pauses a job for a reason that holds more than a message. */
public final class PauseException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Failure failure;

    public PauseException(Failure failure) {
        super(failure.message());
        this.failure = failure;
    }

    Failure failure() {
        return failure;
    }
}
