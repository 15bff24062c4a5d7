package io.cdcstream.server.session;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.target.doris.DorisSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A failure as a SQL client sees it. */
public final class SqlFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(SqlFailure.class);

    private final int number;
    private final String state;

    public SqlFailure(SqlError error, String message) {
        this(error.number(), error.state(), message);
    }

    private SqlFailure(int number, String state, String message) {
        super(message);
        this.number = number;
        this.state = state;
    }

    /** Also logs a defect, since the client gets no stack trace. */
    public static SqlFailure from(Throwable failure) {
        if (failure instanceof SqlFailure known) {
            return known;
        }
        if (failure instanceof DorisSession.Refusal refusal) {
            return new SqlFailure(refusal.number(), refusal.state(), String.valueOf(refusal.getMessage()));
        }
        if (failure instanceof StackOverflowError) {
            return new SqlFailure(SqlError.GENERAL, "The statement is nested too deeply. Simplify it.");
        }
        if (failure instanceof OutOfMemoryError) {
            return new SqlFailure(
                    SqlError.OUT_OF_MEMORY,
                    "The server's heap is too small for this statement or its rows. Ask for less, or raise -Xmx in JAVA_OPTS.");
        }
        CdcException cause = CdcException.from(failure);
        if (cause.code() == ErrorCode.INTERNAL) {
            LOG.error("A statement failed unexpectedly", failure);
        }
        return new SqlFailure(SqlError.of(cause.code()), cause.getMessage());
    }

    public int number() {
        return number;
    }

    public String state() {
        return state;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
