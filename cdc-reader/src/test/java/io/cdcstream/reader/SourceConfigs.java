package io.cdcstream.reader;

import io.cdcstream.change.TableId;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Secret;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Settings for reading from the test servers. */
public final class SourceConfigs {
    public static final ZoneId ZONE = ZoneId.of("Asia/Kathmandu");

    private static final AtomicLong SERVER_IDS = new AtomicLong(7000);

    private SourceConfigs() {}

    public static SourceConfig.Jdbc mysql(SourceServer server) {
        return mysql(server, server.user(), server.password(), Tls.DISABLED);
    }

    public static SourceConfig.Jdbc mysql(SourceServer server, String user, String password, Tls tls) {
        return new SourceConfig.MySql(
                endpoint(Engine.MYSQL, server.host(), server.port(), user, password, tls),
                SERVER_IDS.incrementAndGet());
    }

    public static SourceConfig.Jdbc of(
            Engine engine, String host, int port, String user, String password, String database) {
        Endpoint endpoint = endpoint(engine, host, port, user, password, Tls.DISABLED);
        SourceConfig.SourceObject ours = new SourceConfig.SourceObject("cdc_" + database, true);
        return engine == Engine.MYSQL
                ? new SourceConfig.MySql(endpoint, SERVER_IDS.incrementAndGet())
                : new SourceConfig.Postgres(endpoint, database, ours, ours);
    }

    static SourceConfig.Jdbc of(TestDatabase database) {
        SourceServer server = database.server();
        return of(server.engine(), server.host(), server.port(), server.user(), server.password(), database.name());
    }

    static TableId table(TestDatabase database, String name) {
        return new TableId(database.server().engine() == Engine.MYSQL ? database.name() : "public", name);
    }

    private static Endpoint endpoint(Engine engine, String host, int port, String user, String password, Tls tls) {
        try {
            Driver driver = engine == Engine.MYSQL ? new com.mysql.cj.jdbc.Driver() : new org.postgresql.Driver();
            return new Endpoint(host, port, Map.of(), driver, user, new Secret(password), tls, ZONE);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
