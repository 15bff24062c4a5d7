package io.cdcstream.testing;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** A running server of any kind, with password logins, and with TLS on offer but not demanded. */
public abstract sealed class DatabaseServer implements AutoCloseable permits SourceServer, MongoServer {
    private final String host;
    private final int port;
    private final Credentials credentials;
    private final AtomicInteger databases = new AtomicInteger();

    DatabaseServer(String host, int port, Credentials credentials) {
        this.host = host;
        this.port = port;
        this.credentials = credentials;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** A superuser. */
    public abstract String user();

    public String password() {
        return credentials.password();
    }

    /** The PEM file of the authority that signed the server's certificate. */
    public Path caCertificate() {
        return credentials.folder().resolve(Credentials.CA);
    }

    /** The PEM file of an authority that did not. */
    public Path wrongCaCertificate() {
        return credentials.folder().resolve(Credentials.WRONG_CA);
    }

    String newDatabaseName() {
        return "test_" + databases.incrementAndGet();
    }

    /** Stops a private server and deletes its data. Shared servers are left to the end of the JVM. */
    @Override
    public abstract void close();
}
