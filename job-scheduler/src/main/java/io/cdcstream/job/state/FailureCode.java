package io.cdcstream.job.state;

/** Doris's error codes. A stored format. */
public enum FailureCode {
    MANUAL_PAUSE_ERR,
    INTERNAL_ERR,
    GET_REMOTE_DATA_ERROR,
    TOO_MANY_FAILURE_ROWS_ERR,
    CANNOT_RESUME_ERR
}
