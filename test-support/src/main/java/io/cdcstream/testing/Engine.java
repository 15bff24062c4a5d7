package io.cdcstream.testing;

import java.util.Locale;

/** A kind of source database that speaks SQL. */
public enum Engine {
    MYSQL("mysql", "root", "mysql", "?sslMode=DISABLED&allowPublicKeyRetrieval=true&rewriteBatchedStatements=true"),
    POSTGRES("postgresql", "postgres", "postgres", "?sslmode=disable");

    private final String scheme;
    private final String superuser;
    private final String systemDatabase;
    private final String urlOptions;

    Engine(String scheme, String superuser, String systemDatabase, String urlOptions) {
        this.scheme = scheme;
        this.superuser = superuser;
        this.systemDatabase = systemDatabase;
        this.urlOptions = urlOptions;
    }

    /** The value of {@code cdc_stream}'s {@code type} parameter. */
    public String type() {
        return name().toLowerCase(Locale.ROOT);
    }

    Product product() {
        return Product.valueOf(name());
    }

    String jdbcUrl(String host, int port, String database) {
        return "jdbc:%s://%s:%d/%s".formatted(scheme, host, port, database);
    }

    String superuser() {
        return superuser;
    }

    String systemDatabase() {
        return systemDatabase;
    }

    String urlOptions() {
        return urlOptions;
    }
}
