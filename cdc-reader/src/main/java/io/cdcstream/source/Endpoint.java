package io.cdcstream.source;

import java.sql.Driver;
import java.time.ZoneId;
import java.util.Map;

/**
 * Where a source is and how to log in.
 *
 * @param options those of the JDBC URL, decoded and already checked; {@code tls} overrides any that concern TLS
 * @param driver used for JDBC work; COPY and the log always use the bundled clients
 * @param zone in which values that carry a time zone become wall-clock times
 */
public record Endpoint(
        String host,
        int port,
        Map<String, String> options,
        Driver driver,
        String user,
        Secret password,
        Tls tls,
        ZoneId zone) {
    /** The address for messages and URLs. {@code host} has no brackets of its own. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return user + "@" + address();
    }
}
