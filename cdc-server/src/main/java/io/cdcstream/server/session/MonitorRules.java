package io.cdcstream.server.session;

import io.cdcstream.sql.TokenCursor;
import java.time.Duration;

/**
 * What confines the monitor account. Its sessions have no connection to Doris and can name no table; of the statements
 * that are not about the session itself, only queries run.
 */
final class MonitorRules {
    /** These keep it from taking the server's connections, heap or cores. */
    static final int MOST_CONNECTIONS = 16;

    static final int STATEMENT_BYTES = 64 << 10;
    static final Duration STATEMENT_TIME = Duration.ofSeconds(30);

    private MonitorRules() {}

    /** Must come before binding, which already connects to the source. */
    static void refuseSourceReads(TokenCursor cursor) {
        for (int i = 0; i < cursor.tokens().size(); i++) {
            if (cursor.peek(i).value().equalsIgnoreCase("cdc_stream")
                    && cursor.peek(i + 1).is("(")) {
                throw denied("call cdc_stream");
            }
        }
    }

    static SqlFailure denied(String action) {
        return new SqlFailure(
                SqlError.NOT_PERMITTED,
                ("Access denied: the account monitor may not %s. It may query jobs(\"type\" = \"insert\"), and"
                                + " likewise job_tables and tasks; for anything else, log in as root.")
                        .formatted(action));
    }

    static SqlFailure tookTooLong() {
        return new SqlFailure(
                SqlError.TIMEOUT,
                "A statement of the account monitor may take %d seconds. Simplify it, or log in as root."
                        .formatted(STATEMENT_TIME.toSeconds()));
    }

    static SqlFailure tooManyConnections() {
        return new SqlFailure(
                SqlError.TOO_MANY_CONNECTIONS,
                "Too many connections: the account monitor may have %d. Close some.".formatted(MOST_CONNECTIONS));
    }
}
