package io.cdcstream.udtf;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** A source table {@code orders (id, note)} in a database of its own, with a slot and a publication on PostgreSQL. */
final class Orders implements AutoCloseable {
    static final String OFFSET = "__CDC_OFFSET__";
    static final String SIGN = "__DORIS_DELETE_SIGN__";

    final TestDatabase database;
    final SourceServer server;

    Orders(Engine engine) {
        this(engine, "id INT PRIMARY KEY, note TEXT");
    }

    Orders(Engine engine, String columns) {
        server = TestDatabases.shared(engine);
        database = server.newDatabase();
        execute("CREATE TABLE orders (" + columns + ")");
        if (engine == Engine.POSTGRES) {
            execute(
                    "CREATE PUBLICATION everything FOR ALL TABLES",
                    "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(database.name()));
        }
    }

    void execute(String... statements) {
        database.execute(statements);
    }

    void insert(int first, int last, String note) {
        execute(IntStream.rangeClosed(first, last)
                .mapToObj(id -> "(%d, '%s')".formatted(id, note))
                .collect(joining(",", "INSERT INTO orders VALUES ", "")));
    }

    /** Changed by pairs of key and value, where null leaves the key out. */
    Map<String, Object> properties(Object... changes) {
        Map<String, Object> properties = new LinkedHashMap<>(Map.of(
                "type", server.engine().type(),
                "jdbc_url", database.jdbcUrl(),
                "user", server.user(),
                "password", server.password(),
                "database", database.name(),
                "table", "orders"));
        if (server.engine() == Engine.POSTGRES) {
            properties.putAll(
                    Map.of("schema", "public", "slot_name", database.name(), "publication_name", "everything"));
        }
        for (int i = 0; i < changes.length; i += 2) {
            properties.put((String) changes[i], changes[i + 1]);
        }
        properties.values().removeIf(Objects::isNull);
        return properties;
    }

    Map<String, Object> from(Object offset) {
        return properties("offset", offset);
    }

    /** The offset that a copy made now would name. */
    Object now(Backend backend) {
        return Backend.parse(backend.splits(properties())).get(0).get(OFFSET);
    }

    static Object lastOffset(List<Map<String, Object>> rows) {
        return rows.get(rows.size() - 1).get(OFFSET);
    }

    /** Such as {@code u -1} for an update's old image with the id 1. */
    static List<String> brief(List<Map<String, Object>> rows) {
        return rows.stream()
                .map(row -> row.get("__CDC_OP__")
                        + (row.containsKey(SIGN) ? (row.get(SIGN).equals("1") ? " -" : " +") + row.get("id") : ""))
                .toList();
    }

    /** The offset that an error message ends with. */
    static String offsetIn(Throwable failure) {
        return failure.getMessage().substring(failure.getMessage().indexOf('{'));
    }

    @Override
    public void close() {
        database.close();
    }
}
