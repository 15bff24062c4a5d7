package io.cdcstream.job;

/** Pauses a job for a reason that holds more than a message. */
final class Stop extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Failure failure;

    Stop(Failure failure) {
        super(failure.message());
        this.failure = failure;
    }

    Failure failure() {
        return failure;
    }
}
