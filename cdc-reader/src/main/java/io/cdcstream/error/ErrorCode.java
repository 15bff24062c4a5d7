package io.cdcstream.error;

/** The kind of a failure, which decides whether a job tries again and what number a SQL client sees. */
public enum ErrorCode {
    /** The statement cannot be parsed. */
    SYNTAX,
    /** The statement parses, but is wrong or asks for something that is not supported. */
    INVALID_STATEMENT,
    /** The job, file, database or table that a CREATE names is already there. */
    ALREADY_EXISTS,
    UNKNOWN_DATABASE,
    UNKNOWN_TABLE,
    UNKNOWN_COLUMN,
    /** The source cannot be reached, or dropped the connection. Trying again may help. */
    SOURCE_UNAVAILABLE,
    /** Another client's lock or transaction keeps one table from joining a job. Trying again may help. */
    TABLE_BUSY,
    /** The source's settings, grants or objects rule out a right copy until someone changes them. */
    SOURCE_MISCONFIGURED,
    /** The source no longer holds the log from our position, or is another server. */
    POSITION_LOST,
    /** The log holds an event, a value or a schema change that cannot be carried over exactly. */
    UNSUPPORTED_CHANGE,
    /** A value does not fit its target column. */
    BAD_ROW,
    /** The target cannot go on until the user has decided something. */
    DECISION_NEEDED,
    /** The target or the data folder cannot be written just now. Trying again may help. */
    TARGET_UNAVAILABLE,
    /** The caller closed or interrupted the work. */
    CANCELLED,
    INTERNAL;

    public boolean isTransient() {
        return this == SOURCE_UNAVAILABLE || this == TABLE_BUSY || this == TARGET_UNAVAILABLE;
    }
}
