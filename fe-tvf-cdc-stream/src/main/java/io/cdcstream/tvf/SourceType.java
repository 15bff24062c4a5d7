package io.cdcstream.tvf;

import java.util.Set;

/** The values of the parameter {@code type}. */
public enum SourceType {
    MYSQL("MySQL", "mysql", 3306, "com.mysql.cj.jdbc.Driver"),
    POSTGRES("PostgreSQL", "postgresql", 5432, "org.postgresql.Driver"),
    MONGODB("MongoDB", "", 27017, "");

    /** Those that have a {@code jdbc_url} and a driver. Only they have a prefix and a driver's class. */
    static final Set<SourceType> JDBC = Set.of(MYSQL, POSTGRES);

    private final String product;
    private final String scheme;
    private final int defaultPort;
    private final String driverClass;

    SourceType(String product, String scheme, int defaultPort, String driverClass) {
        this.product = product;
        this.scheme = scheme;
        this.defaultPort = defaultPort;
        this.driverClass = driverClass;
    }

    public String urlPrefix() {
        return "jdbc:" + scheme + "://";
    }

    int defaultPort() {
        return defaultPort;
    }

    /** The class of the bundled driver. */
    public String driverClass() {
        return driverClass;
    }

    /** Whether dropping is how its tables are emptied, since the next write makes them anew. */
    public boolean emptiesByDropping() {
        return this == MONGODB;
    }

    @Override
    public String toString() {
        return product;
    }
}
