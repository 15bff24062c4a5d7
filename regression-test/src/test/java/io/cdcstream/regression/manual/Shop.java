package io.cdcstream.regression.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.manual.Page.Block;
import io.cdcstream.sql.Script;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What the manual's examples take for granted: sources with the sample tables and the account of Getting started, each
 * made when a block first needs it. Only the addresses in a block are replaced, so jobs have the documented grants.
 */
final class Shop implements AutoCloseable {
    static final Page GETTING_STARTED = Page.of("docs/getting-started.md");
    static final Map<Engine, String> LABELS =
            Map.of(Engine.MYSQL, "-- On MySQL\n", Engine.POSTGRES, "-- On PostgreSQL\n");

    private static final Map<Engine, String> ADDRESSES =
            Map.of(Engine.MYSQL, "127.0.0.1:3306", Engine.POSTGRES, "127.0.0.1:5432");
    private static final String MONGODB = "127.0.0.1:27017";
    private static final String ROCKETMQ = "127.0.0.1:9876";

    private final ServerProcess server;
    private final Map<Engine, TestDatabase> sources = new EnumMap<>(Engine.class);
    private Connection session;
    private MongoTestDatabase mongodb;
    private RocketMq broker;

    Shop(ServerProcess server) throws SQLException {
        this.server = server;
        this.session = server.connect();
    }

    /** Gives the last statement's column names and rows, or nothing if it has no result. */
    List<List<String>> run(String sql) throws SQLException, IOException {
        for (Engine engine : Engine.values()) {
            if (sql.startsWith(LABELS.get(engine))) {
                try (Connection connection = source(engine, sql).connect()) {
                    return run(connection, sql);
                }
            }
        }
        return run(session, withOurAddresses(sql));
    }

    private static List<List<String>> run(Connection connection, String script) throws SQLException {
        List<List<String>> table = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (Script.Statement one : Script.split(script)) {
                table.clear();
                if (statement.execute(one.sql())) {
                    ResultSet result = statement.getResultSet();
                    table.add(new ArrayList<>());
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        table.get(0).add(result.getMetaData().getColumnLabel(column));
                    }
                    SqlEndpoint.rows(result)
                            .forEach(row -> table.add(row.stream()
                                    .map(value -> Objects.toString(value, "NULL"))
                                    .toList()));
                }
            }
        }
        return table;
    }

    void stopServer() throws SQLException {
        session.close();
        assertThat(server.stop()).isZero();
    }

    void startServer() throws SQLException {
        session = server.start().connect();
    }

    /** A job that was accepted must also work. */
    void awaitJobs() {
        jobs().forEach(job -> server.execute("WAIT JOB %s TIMEOUT 90".formatted(job)));
    }

    private List<String> jobs() {
        return firstColumn("SELECT Name FROM jobs('type' = 'insert')").toList();
    }

    private Stream<String> firstColumn(String query) {
        return server.query(query).stream().map(row -> row.get(0));
    }

    private String withOurAddresses(String sql) throws SQLException, IOException {
        String ours = sql;
        for (Engine engine : Engine.values()) {
            if (sql.contains(ADDRESSES.get(engine))) {
                SourceServer source = source(engine, sql).server();
                ours = ours.replace(ADDRESSES.get(engine), source.host() + ":" + source.port());
            }
        }
        if (sql.contains(MONGODB)) {
            ours = ours.replace(MONGODB, mongodb().server().address());
        }
        if (sql.contains(ROCKETMQ)) {
            broker = broker == null ? RocketMq.start() : broker;
            ours = ours.replace(ROCKETMQ, broker.nameServer());
        }
        return ours;
    }

    /** Leaves out what the first block for this source makes itself. */
    private TestDatabase source(Engine engine, String firstBlock) throws SQLException {
        if (!sources.containsKey(engine)) {
            // MariaDB needs one more grant than the examples give.
            SourceServer host =
                    engine == Engine.MYSQL ? TestDatabases.mysql().assume(Feature.MYSQL_8) : TestDatabases.postgres();
            TestDatabase source = host.newDatabase("shop");
            sources.put(engine, source);
            String tables = gettingStarted("CREATE TABLE customers");
            String account = engine == Engine.MYSQL ? "CREATE USER" : "CREATE ROLE";
            if (!firstBlock.contains("CREATE TABLE customers")) {
                try (Connection connection = source.connect()) {
                    run(connection, tables);
                    if (!firstBlock.contains(account)) {
                        run(connection, gettingStarted(account));
                    }
                }
            }
        }
        return sources.get(engine);
    }

    static String gettingStarted(String fragment) {
        return GETTING_STARTED.blocks("sql").stream()
                .map(Block::text)
                .filter(sql -> sql.contains(fragment))
                .findFirst()
                .orElseThrow();
    }

    private MongoTestDatabase mongodb() {
        if (mongodb == null) {
            mongodb = new MongoTestDatabase(TestDatabases.mongodb(), "shop");
            mongodb.execute(
                    "{insert: 'orders', documents: [{_id: 1, status: 'paid'}]}",
                    "{createUser: 'cdc', pwd: 'secret', roles: [{role: 'read', db: 'shop'}], $db: 'admin'}");
        }
        return mongodb;
    }

    @Override
    public void close() throws SQLException {
        session.close();
        if (!server.isAlive()) {
            server.start();
        }
        jobs().forEach(job -> server.execute("DROP JOB " + job));
        firstColumn("SHOW DATABASES")
                .filter(database -> !database.equals("information_schema"))
                .forEach(database -> server.execute("DROP DATABASE " + database));
        sources.values().forEach(source -> {
            source.close();
            source.server().execute("DROP USER IF EXISTS cdc");
        });
        if (mongodb != null) {
            mongodb.execute("{dropUser: 'cdc', $db: 'admin'}");
            mongodb.close();
        }
        if (broker != null) {
            broker.close();
        }
    }
}
