package io.cdcstream.server.session;

import io.cdcstream.sql.TokenCursor;

/** BEGIN, COMMIT and ROLLBACK for clients that insist on them, although every statement commits by itself. */
final class Transactions {
    private boolean begun;
    private boolean readOnly;
    private boolean wrote;

    static boolean handles(TokenCursor cursor) {
        return cursor.at("BEGIN") || cursor.at("START", "TRANSACTION") || cursor.at("COMMIT") || cursor.at("ROLLBACK");
    }

    void execute(TokenCursor cursor) {
        boolean rollback = cursor.accept("ROLLBACK");
        boolean ends = rollback || cursor.accept("COMMIT");
        if (!ends && !cursor.accept("BEGIN")) {
            cursor.expect("START", "TRANSACTION");
        }
        cursor.accept("WORK");
        boolean onlyReads = !ends && !cursor.accept("READ", "WRITE") && cursor.accept("READ", "ONLY");
        cursor.expectEnd();
        boolean lostWrites = rollback && wrote;
        end();
        begun = !ends;
        readOnly = onlyReads;
        if (lostWrites) {
            throw new SqlFailure(
                    SqlError.INCOMPLETE_ROLLBACK,
                    "ROLLBACK undid nothing: every statement commits by itself, and rows were written since the"
                            + " transaction began. Reverse them with statements of your own.");
        }
    }

    void recordWrite(boolean autocommit, Diagnostics diagnostics) {
        if (!wrote && (begun || !autocommit)) {
            wrote = true;
            diagnostics.warn("The rows are committed already: ROLLBACK cannot undo a statement here.");
        }
    }

    void end() {
        begun = false;
        readOnly = false;
        wrote = false;
    }

    boolean isOpen() {
        return begun || wrote;
    }

    boolean isReadOnly() {
        return readOnly;
    }
}
