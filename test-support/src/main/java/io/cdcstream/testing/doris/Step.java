package io.cdcstream.testing.doris;

/** Where a {@link Hold} can stop a call. */
public enum Step {
    /** A write has arrived, and its label is still unknown. */
    BEFORE_BEGIN,
    /** Its rows have been read, and its label is running. */
    BEFORE_COMMIT,
    /** It is committed, and the client has not been told. */
    AFTER_COMMIT,
    BEFORE_STATEMENT,
    /** A statement has run, and the client has not been told. */
    AFTER_STATEMENT
}
