package io.cdcstream.server.session;

import java.time.Duration;

/**
 * What one server accepts.
 *
 * @param statementBytes the size of one request, and of all that a connection keeps in prepared statements
 */
public record ServerLimits(int connections, Duration loginTime, int statementBytes) {
    private static final int LARGEST_STATEMENT = 32 << 20;

    /** A statement is copied many times on its way, at up to two bytes a character, and jobs need the heap too. */
    private static final int HEAP_PER_STATEMENT_BYTE = 64;

    public static ServerLimits forHeap(long heapBytes) {
        int statementBytes = (int) Math.min(LARGEST_STATEMENT, heapBytes / HEAP_PER_STATEMENT_BYTE);
        return new ServerLimits(256, Duration.ofSeconds(30), statementBytes);
    }
}
