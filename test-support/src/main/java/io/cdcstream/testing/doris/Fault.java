package io.cdcstream.testing.doris;

/** What can befall a Stream Load or an INSERT. */
public enum Fault {
    /** The connection closes, and the transaction is aborted. */
    LOSE_REPLY_BEFORE_COMMIT,
    LOSE_REPLY_AFTER_COMMIT,
    /** The call to commit times out, so the answer is a failure, but the commit has landed. */
    FAIL_AFTER_COMMIT,
    /** The rows, and all later ones of that table, are committed but unseen until {@link DorisStandIn#publish}. */
    PUBLISH_TIMEOUT,
    /** Error -235: compaction lags behind. */
    TOO_MANY_VERSIONS,
    TOO_MANY_TRANSACTIONS
}
