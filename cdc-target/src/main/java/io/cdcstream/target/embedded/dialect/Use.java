package io.cdcstream.target.embedded.dialect;

/** What an expression is for, which decides how far its answer may change between runs. */
public enum Use {
    /** Part of a statement that runs once. */
    STATEMENT,
    /** A value that a job writes. It depends on its row alone, and perhaps on the time of the load. */
    JOB_VALUE,
    /** A job's key or filter, which must give the same answer when the row is later changed or deleted. */
    JOB_KEY
}
