package io.cdcstream.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.opentest4j.TestAbortedException;

/** A running MySQL or PostgreSQL server that logs row changes, in the zone +08:00. */
public final class SourceServer extends DatabaseServer implements SqlEndpoint {
    private final Engine engine;
    private final ServerControl control;

    SourceServer(Engine engine, String host, int port, Credentials credentials, ServerControl control) {
        super(host, port, credentials);
        this.engine = engine;
        this.control = control;
    }

    public Engine engine() {
        return engine;
    }

    @Override
    public String user() {
        return engine.superuser();
    }

    public String version() {
        return queryValue(engine == Engine.MYSQL ? "SELECT version()" : "SHOW server_version");
    }

    public boolean supports(Feature feature) {
        return switch (feature) {
            case MYSQL_8 -> isMysqlFrom(8, 0);
            case RENAME_COLUMN -> isMysqlFrom(8, 0) || !isMysqlFrom(5, 7);
            case BINARY_JSON -> isMysqlFrom(5, 7);
            case UNLOGGED_CASCADES ->
                engine == Engine.MYSQL
                        && query("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
                                .isEmpty();
            case MYSQL_9 -> isMysqlFrom(9, 0);
            case TAGGED_GTID -> isMysqlFrom(8, 3) && supports(Feature.GTID);
            case MARIADB -> engine == Engine.MYSQL && version().contains("MariaDB");
            case GTID -> isMysqlFrom(5, 7) && queryValue("SELECT @@gtid_mode").equals("ON");
            case POSTGRES_15 -> isPostgresFrom(15);
            case POSTGRES_17 -> isPostgresFrom(17);
            case POSTGRES_18 -> isPostgresFrom(18);
            case TLS ->
                engine == Engine.MYSQL
                        ? queryValue("SELECT @@tls_version").contains("TLSv1.2")
                        : queryValue("SHOW ssl").equals("on");
        };
    }

    private boolean isMysqlFrom(int major, int minor) {
        if (engine != Engine.MYSQL || supports(Feature.MARIADB)) {
            return false;
        }
        int[] release = Arrays.stream(version().split("\\."))
                .limit(2)
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(release, new int[] {major, minor}) >= 0;
    }

    private boolean isPostgresFrom(int major) {
        return engine == Engine.POSTGRES && Integer.parseInt(queryValue("SHOW server_version_num")) >= major * 10_000;
    }

    /** Ends the calling test as skipped unless the server has the feature. */
    public SourceServer assume(Feature feature) {
        if (!supports(feature)) {
            throw new TestAbortedException("%s %s lacks %s".formatted(engine.type(), version(), feature));
        }
        return this;
    }

    /** An empty database with a name of its own. */
    public TestDatabase newDatabase() {
        return newDatabase(newDatabaseName());
    }

    /** An empty database; the name needs no quoting. */
    public TestDatabase newDatabase(String name) {
        execute("CREATE DATABASE " + name);
        return new TestDatabase(this, name);
    }

    /** Connects as the superuser, to the system database. */
    @Override
    public Connection connect() throws SQLException {
        return connect(engine.systemDatabase());
    }

    Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                engine.jdbcUrl(host(), port(), database) + engine.urlOptions(), user(), password());
    }

    boolean acceptsLogins() {
        try {
            connect().close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    /** Shuts a private server down in good order, and starts it again on the same port and data. */
    public void restart() {
        restart(engine == Engine.MYSQL ? "TERM" : "INT");
    }

    /** Like {@link #restart}, after a crash. MySQL loses commits unless {@code innodb-flush-log-at-trx-commit=2}. */
    public void crashAndRestart() {
        restart(engine == Engine.MYSQL ? "KILL" : "QUIT");
    }

    private void restart(String signal) {
        control.restart(signal);
        await("logins").pollInSameThread().atMost(Duration.ofMinutes(3)).until(this::acceptsLogins);
    }

    /** Starts what a snapshot of this idle PostgreSQL server's disk would restore to, slots included. */
    public SourceServer startCopy() {
        return copy(false, List.of());
    }

    /** Starts a standby of this idle PostgreSQL server. It streams through the physical slot, which this creates. */
    public SourceServer startStandby(String slot) {
        execute("SELECT pg_create_physical_replication_slot('%s', true)".formatted(slot));
        return copy(
                true,
                List.of(
                        "primary_conninfo=host=%s port=%d user=%s password=%s dbname=%s"
                                .formatted(host(), port(), user(), password(), engine.systemDatabase()),
                        "primary_slot_name=" + slot,
                        "hot_standby_feedback=on",
                        "wal_receiver_status_interval=1"));
    }

    private SourceServer copy(boolean standby, List<String> settings) {
        execute("CHECKPOINT");
        try {
            return control.copy(standby, settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        control.stop();
    }

    @Override
    public String toString() {
        return engine.type();
    }
}
