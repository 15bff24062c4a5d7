package io.cdcstream.regression.faults;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** One client of the source, whose random transactions each keep the sum of the balances. */
final class Writer implements AutoCloseable {
    static final int LARGE_ROWS = 800;

    private final Accounts table;
    private final Random random;
    private final Client client;

    private record Row(String key, int balance) {}

    Writer(Accounts table, long seed) {
        this.table = table;
        this.random = new Random(seed);
        this.client = new Client(table.source());
    }

    /** A few inserts, updates, deletes and key changes. One in ten is rolled back. */
    void writeSmall() {
        client.transaction(statement -> {
            int owed = 0;
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                owed += change(statement, lockSomeRow(statement));
            }
            update(statement, lockSomeRow(statement), "balance = balance + " + owed);
            return random.nextInt(10) > 0;
        });
    }

    /** More than half a batch, of rows that have no balance and are gone by its end. Says whether it committed. */
    boolean writeLarge() {
        List<String> keys = table.spareKeys(random).limit(LARGE_ROWS).toList();
        String rows =
                keys.stream().map("('%s', 1, 0, repeat('m', 1500))"::formatted).collect(joining(", "));
        return client.transaction(statement -> {
            statement.execute("INSERT INTO %s VALUES %s".formatted(table.name(), rows));
            statement.execute(
                    "UPDATE %s SET version = 2 WHERE id IN ('%s')".formatted(table.name(), String.join("', '", keys)));
            statement.execute("DELETE FROM %s WHERE id IN ('%s')".formatted(table.name(), String.join("', '", keys)));
            return true;
        });
    }

    /** Gives by how much the change has lowered the sum. */
    private int change(Statement statement, Row row) throws SQLException {
        int amount = random.nextInt(50);
        switch (random.nextInt(6)) {
            case 0 ->
                statement.execute("INSERT INTO %s VALUES ('%s', 1, %d, '')"
                        .formatted(table.name(), table.randomKey(random), -amount));
            case 1 -> {
                statement.execute("DELETE FROM %s WHERE id = '%s'".formatted(table.name(), row.key()));
                return row.balance();
            }
            case 2 ->
                update(statement, row, "balance = balance - %d, id = '%s'".formatted(amount, table.randomKey(random)));
            case 3 ->
                update(
                        statement,
                        row,
                        "balance = balance - %d, id = '%s'"
                                .formatted(amount, row.key().toUpperCase(Locale.ROOT)));
            default -> update(statement, row, "balance = balance - " + amount);
        }
        return amount;
    }

    private void update(Statement statement, Row row, String assignments) throws SQLException {
        statement.execute("UPDATE %s SET version = version + 1, %s WHERE id = '%s'"
                .formatted(table.name(), assignments, row.key()));
    }

    private Row lockSomeRow(Statement statement) throws SQLException {
        while (true) {
            try (ResultSet row =
                    statement.executeQuery("SELECT id, balance FROM %s WHERE id >= '%s' ORDER BY id LIMIT 1 FOR UPDATE"
                            .formatted(table.name(), table.randomKey(random)))) {
                if (row.next()) {
                    return new Row(row.getString(1), row.getInt(2));
                }
            }
        }
    }

    @Override
    public void close() throws SQLException {
        client.close();
    }
}
