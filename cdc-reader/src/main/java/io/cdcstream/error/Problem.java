package io.cdcstream.error;

/** Something wrong and what to do about it, each as whole sentences. Neither ever holds a password. */
public record Problem(String cause, String fix) {
    /**
     * The fix of a warning about something that happened once and may have done no harm. Warnings in stored checkpoints
     * are told by these words, so they must not change.
     */
    public static final String VERIFY = "VERIFY JOB tells whether the target differs, and ends this warning if not.";

    /** The same for a feed. */
    public static final String SEND_AGAIN = "RESYNC JOB sends the rows again, and ends this warning.";

    @Override
    public String toString() {
        return fix.isEmpty() ? cause : cause + " " + fix;
    }
}
