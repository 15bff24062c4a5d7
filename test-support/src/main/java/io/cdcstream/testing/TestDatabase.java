package io.cdcstream.testing;

import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A database that one test owns. Closing drops it, with its replication slots. */
public final class TestDatabase implements SqlEndpoint, AutoCloseable {
    private final SourceServer server;
    private final String name;

    TestDatabase(SourceServer server, String name) {
        this.server = server;
        this.name = name;
    }

    public SourceServer server() {
        return server;
    }

    public String name() {
        return name;
    }

    /** This database on a copy or standby of its server. */
    public TestDatabase on(SourceServer other) {
        return new TestDatabase(other, name);
    }

    /** The URL as a user would write it: no options and no account. */
    public String jdbcUrl() {
        return server.engine().jdbcUrl(server.host(), server.port(), name);
    }

    @Override
    public Connection connect() throws SQLException {
        return server.connect(name);
    }

    @Override
    public void close() {
        if (server.engine() == Engine.MYSQL) {
            server.execute("SET lock_wait_timeout = 60", "DROP DATABASE IF EXISTS " + name);
            return;
        }
        // A database cannot be dropped while one of its slots is in use, and a walsender takes a moment to end.
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(1))
                .ignoreException(IllegalStateException.class)
                .untilAsserted(() -> server.execute(
                        "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = '%s'"
                                .formatted(name),
                        "DROP DATABASE IF EXISTS %s WITH (FORCE)".formatted(name)));
    }
}
