package io.cdcstream.server.session;

import java.time.Duration;

/**
 * What one server accepts.
 *
 * @param statementBytes the size of one request, and of all that a connection keeps in prepared statements
 */
public record Limits(int connections, Duration loginTime, int statementBytes) {
    public static final Limits DEFAULT = new Limits(256, Duration.ofSeconds(30), 32 << 20);
}
