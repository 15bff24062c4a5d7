package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.target.embedded.dialect.Dialect;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns DuckDB's errors, which speak of its own SQL and of physical names, into ones that a user can act on. */
final class EngineErrors {
    private static final Logger LOG = LoggerFactory.getLogger(EngineErrors.class);
    private static final Pattern KIND = Pattern.compile("([A-Za-z]+(?: [A-Za-z]+){0,2}) Error: ");
    /** The driver puts this before the real error when it arises while the first rows are being made. */
    private static final String PENDING_RESULT = "closed pending query result";

    private static final String FAILED_COMMIT = "Failed to commit";
    private static final String LOG_FILE = Engine.FILE_NAME + ".wal";
    /** The kind of a failed commit or checkpoint does not tell its cause. */
    private static final Pattern NO_MEMORY =
            Pattern.compile(": (failed to (pin|allocate|offload)|could not allocate) ");

    private static final Set<String> STORAGE_KINDS = Set.of("IO", "FATAL", "TransactionContext");

    private EngineErrors() {}

    static CdcException cancelled() {
        return new CdcException(ErrorCode.CANCELLED, "The statement was cancelled.", "");
    }

    static CdcException reopened() {
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "The embedded tables had to be opened again after a failed write; the server's log has the reason.",
                "Run the statement again; a job does so by itself.");
    }

    /** Whether the file must be opened again before any more work. */
    static boolean breaksEngine(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        // A commit that fails before it writes the log may leave its rows in some of a table's columns. DuckDB goes
        // on, and would mix them into the next rows.
        return leavesDoubt(failure) || (message.contains(FAILED_COMMIT) && !message.contains(LOG_FILE));
    }

    /** Whether a commit that failed so may be stored all the same. */
    static boolean leavesDoubt(SQLException failure) {
        return kindOf(String.valueOf(failure.getMessage())).equals("FATAL") || cameAfterCommit(failure);
    }

    /** Whether the transaction is durable, and only the checkpoint that followed it has failed. */
    static boolean cameAfterCommit(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("COMMIT succeeded and is durable");
    }

    static boolean ranOutOfMemory(CdcException failure) {
        return failure.getCause() instanceof SQLException cause
                && kindOf(String.valueOf(cause.getMessage())).equals("Out of Memory");
    }

    private static String kindOf(String message) {
        Matcher kind = KIND.matcher(message);
        return kind.find(Math.max(0, message.indexOf(PENDING_RESULT))) ? kind.group(1) : "";
    }

    static CdcException translate(SQLException failure) {
        CdcException explained = Dialect.explain(failure);
        if (explained != null) {
            return explained;
        }
        String message = String.valueOf(failure.getMessage());
        if (message.endsWith("was closed")) {
            return new CdcException(
                    ErrorCode.CANCELLED, "The connection to the embedded tables is closed.", "", failure);
        }
        if (message.endsWith(DirectWrite.UNUSUAL)) {
            return new CdcException(ErrorCode.BAD_ROW, message, "", failure);
        }
        LOG.warn("DuckDB failed: {}", message.lines().limit(2).collect(joining(" ")));
        String kind = kindOf(message);
        if (STORAGE_KINDS.contains(kind) && DurableFiles.tellsOfFullDisk(message)) {
            return new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The disk that holds the embedded tables is full.",
                    "Make room on it; jobs then go on by themselves.",
                    failure);
        }
        return switch (STORAGE_KINDS.contains(kind)
                        && NO_MEMORY.matcher(message).find()
                ? "Out of Memory"
                : kind) {
            case "INTERRUPT" -> cancelled();
            case "Out of Memory" ->
                new CdcException(
                        ErrorCode.TARGET_UNAVAILABLE,
                        "The embedded tables ran out of memory, or of disk space to spill to.",
                        "Start the server with a higher --memory-limit, or run less at once.",
                        failure);
            case "IO", "FATAL", "TransactionContext" ->
                new CdcException(
                        ErrorCode.TARGET_UNAVAILABLE,
                        "The embedded tables cannot be read or written; the server's log has the reason.",
                        "Check the data folder's disk.",
                        failure);
            case "Conversion", "Out of Range", "Invalid Input" ->
                new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "An expression met a value that is out of range or that it cannot convert.",
                        "Cast its operands to a wider type, or leave such rows out.",
                        failure);
            case "Catalog" ->
                new CdcException(
                        ErrorCode.UNKNOWN_TABLE,
                        "A table was dropped or altered while the statement was starting.",
                        "Run the statement again.",
                        failure);
            default ->
                new CdcException(
                        ErrorCode.INTERNAL,
                        "The embedded engine could not run the statement; the server's log has the reason.",
                        "Please report it with that log.",
                        failure);
        };
    }
}
