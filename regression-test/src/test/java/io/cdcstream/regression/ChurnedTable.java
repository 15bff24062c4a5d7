package io.cdcstream.regression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;

/** A source table under seeded random writes, which remembers every row that its log must give. */
final class ChurnedTable implements AutoCloseable {
    enum Key {
        INTEGER,
        /** Letters of either case, in a collation whose order is not Java's. */
        TEXT
    }

    /** Each write gives a row a new version; the first rows have version 0. */
    record RowState(String key, String version) {}

    private final Key keyType;
    private final boolean logsWholeOldRows;
    private final Connection connection;
    private final Random random = new Random(42);
    private final List<RowState> live = new ArrayList<>();
    private final Set<RowState> initial = new HashSet<>();
    private final List<RowState> logged = new ArrayList<>();
    private int lastVersion;

    ChurnedTable(TestDatabase database, Key keyType, int rows) throws SQLException {
        boolean mysql = database.server().engine() == Engine.MYSQL;
        this.keyType = keyType;
        this.logsWholeOldRows = mysql || keyType == Key.TEXT;
        String text = mysql ? "VARCHAR(20) COLLATE utf8mb4_general_ci" : "VARCHAR(20) COLLATE \"und-x-icu\"";
        database.execute("CREATE TABLE %s (id %s PRIMARY KEY, version INT)"
                .formatted(name(), keyType == Key.TEXT ? text : "INT"));
        if (!mysql && logsWholeOldRows) {
            database.execute("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(name()));
        }
        Set<String> taken = new HashSet<>();
        while (live.size() < rows) {
            String key = randomKey(0);
            if (taken.add(key.toLowerCase(Locale.ROOT))) {
                live.add(new RowState(key, "0"));
            }
        }
        initial.addAll(live);
        String values = live.stream().map(row -> "('" + row.key() + "', 0)").collect(joining(", "));
        database.execute(
                "INSERT INTO %s VALUES %s".formatted(name(), values), (mysql ? "ANALYZE TABLE " : "ANALYZE ") + name());
        connection = database.connect();
        connection.setAutoCommit(false);
    }

    String name() {
        return keyType.name().toLowerCase(Locale.ROOT) + "_keys";
    }

    String targetKeyType() {
        return keyType == Key.TEXT ? "VARCHAR(80)" : "INT";
    }

    synchronized void commitSomeChanges() {
        try (Statement statement = connection.createStatement()) {
            for (int left = 1 + random.nextInt(6); left > 0; left--) {
                assertThat(statement.executeUpdate(nextChange())).isEqualTo(1);
            }
            connection.commit();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private String nextChange() {
        String version = String.valueOf(++lastVersion);
        int kind = random.nextInt(5);
        if (kind == 0) {
            RowState row = add(randomKey(lastVersion), version);
            return "INSERT INTO %s VALUES ('%s', %s)".formatted(name(), row.key(), version);
        }
        Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
        RowState old = live.remove(live.size() - 1);
        String key = switch (kind) {
            case 1 -> null;
            case 2 -> randomKey(lastVersion);
            case 3 -> old.key().toUpperCase(Locale.ROOT);
            default -> old.key();
        };
        if (!old.key().equals(key)) {
            logged.add(new RowState(old.key(), logsWholeOldRows ? old.version() : null));
        }
        if (key == null) {
            return "DELETE FROM %s WHERE id = '%s'".formatted(name(), old.key());
        }
        add(key, version);
        return "UPDATE %s SET id = '%s', version = %s WHERE id = '%s'".formatted(name(), key, version, old.key());
    }

    private RowState add(String key, String version) {
        RowState row = new RowState(key, version);
        live.add(row);
        logged.add(row);
        return row;
    }

    /** Lands anywhere in the key order. Keys with different tails never clash. */
    private String randomKey(int tail) {
        if (keyType == Key.INTEGER) {
            return String.valueOf(random.nextInt(20_000) * 100_000 + tail);
        }
        StringBuilder key = new StringBuilder();
        for (int i = 0; i < 4; i++) {
            key.append((char) ((random.nextBoolean() ? 'a' : 'A') + random.nextInt(26)));
        }
        return key.append(tail).toString();
    }

    Set<RowState> initialRows() {
        return initial;
    }

    synchronized List<RowState> untouchedRows() {
        return live.stream().filter(initial::contains).toList();
    }

    /** One row for each insert, update and delete, and two for a change of key. */
    synchronized List<RowState> loggedRows() {
        return List.copyOf(logged);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
