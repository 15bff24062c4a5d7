package io.cdcstream.regression.stored;

import static java.util.stream.Collectors.joining;

import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The source that the stored jobs read. Each row has a note, so a shop that is built again with another note shows
 * which rows of a target were stored and which were copied anew. Stored folders depend on its history: only add to it.
 */
record Shop(TestDatabase database) implements AutoCloseable {
    /** What happens after the tables are made, in order: the creation of each job, and one ALTER. */
    static final List<String> HISTORY = List.of("live", "database", "alter", "paused", "failed", "feed", "copying");

    static final int ROWS_TO_COPY = 120;

    /** Ids from here on only make a target large, and are not in the shop. */
    static final int FIRST_FILLER = 1000;

    static final String TOO_LONG = "longer than the target allows";

    static final String NAME = "stored_shop";
    static final String PASSWORD = "not-a-secret";

    private static final List<String> TABLES =
            List.of("live", "paused", "failed", "finished", "db_a", "db_b", "feed", "copying");

    static Shop build(Engine engine, String note) {
        SourceServer server;
        if (engine == Engine.MYSQL) {
            server = TestDatabases.mysql().assume(Feature.GTID);
            server.execute(
                    "CREATE USER %s IDENTIFIED BY '%s'".formatted(NAME, PASSWORD), "GRANT ALL ON *.* TO " + NAME);
        } else {
            server = TestDatabases.start(engine, "autovacuum=off");
            server.execute("CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'".formatted(NAME, PASSWORD));
        }
        Shop shop = new Shop(server.newDatabase(NAME));
        TABLES.forEach(table -> shop.create(table, table.equals("copying") ? ROWS_TO_COPY : 3, note));
        return shop;
    }

    private void create(String table, int rows, String note) {
        skipTo(2 * TABLES.indexOf(table));
        database.execute("CREATE TABLE %s (id INT NOT NULL, note VARCHAR(40), price DECIMAL(8, 2), sold %s(3))"
                .formatted(table, engine() == Engine.MYSQL ? "DATETIME" : "TIMESTAMP"));
        skipTo(2 * TABLES.indexOf(table) + 1);
        database.execute(
                "ALTER TABLE %s ADD PRIMARY KEY (id)".formatted(table),
                IntStream.rangeClosed(1, rows)
                        .mapToObj(id -> "(%d, '%s', 9.95, '2024-02-29 12:00:00.125')".formatted(id, note))
                        .collect(joining(", ", "INSERT INTO %s VALUES ".formatted(table), "")));
    }

    /** Comes just before that event of the history. */
    void before(String event) {
        skipTo(2 * TABLES.size() + HISTORY.indexOf(event));
    }

    /** The same, where the event is known to have been that transaction: running jobs use up an id now and then. */
    void before(String event, long transaction) {
        skipTo(2 * TABLES.size() + HISTORY.indexOf(event), transaction - 1);
    }

    void alter() {
        before("alter");
        database.execute("ALTER TABLE db_b ADD COLUMN added INT");
    }

    void endHistory() {
        skipTo(2 * TABLES.size() + HISTORY.size());
    }

    /**
     * Jobs store the ids of PostgreSQL's objects, and of the transactions that made them. Using ids up to a fixed number
     * gives the next statement the same ones on every new server.
     */
    private void skipTo(int step) {
        skipTo(step, 1_000 + 20 * step);
    }

    private void skipTo(int step, long lastTransaction) {
        if (engine() == Engine.POSTGRES) {
            database.execute("""
                    DO $$ DECLARE id oid := 0; BEGIN
                        WHILE id < %d LOOP id := lo_create(0); PERFORM lo_unlink(id); END LOOP;
                        WHILE txid_current() < %d LOOP COMMIT; END LOOP;
                    END $$""".formatted(16_500 + 20 * step, lastTransaction));
        }
    }

    static String target(String table) {
        return """
                CREATE TABLE %s (id INT, note VARCHAR(20), price DECIMAL(8, 2), sold DATETIME(3))
                UNIQUE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1""".formatted(table);
    }

    Engine engine() {
        return database.server().engine();
    }

    /** Also that of its database in the target, and the beginning of its jobs' names. */
    String name() {
        return engine().type();
    }

    void insert(String table, int id, String note) {
        database.execute("INSERT INTO %s (id, note) VALUES (%d, '%s')".formatted(table, id, note));
    }

    Map<String, String> parameters() {
        Map<String, String> parameters = SourceParameters.of(database);
        parameters.putAll(Map.of("user", NAME, "password", PASSWORD, "offset", "initial"));
        return parameters;
    }

    @Override
    public void close() {
        if (engine() == Engine.MYSQL) {
            database.execute("DROP USER " + NAME);
            database.close();
        } else {
            database.server().close();
        }
    }
}
