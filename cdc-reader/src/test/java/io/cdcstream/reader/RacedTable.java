package io.cdcstream.reader;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The table {@code t}, and one transaction that does every kind of change in every part of it. */
final class RacedTable implements AutoCloseable {
    static final int BLOCKS = 8;
    static final int BLOCK_ROWS = 12;

    /** A null key is a side that the change lacks. A row's version is the time of the change that made it. */
    record Change(String oldKey, String newKey, int time) {}

    private final Connection connection;
    private final List<Change> changes = new CopyOnWriteArrayList<>();

    RacedTable(TestDatabase database) throws SQLException {
        boolean mysql = database.server().engine() == Engine.MYSQL;
        database.execute(
                "CREATE TABLE t (id VARCHAR(9) COLLATE %s PRIMARY KEY, version INT)"
                        .formatted(mysql ? "utf8mb4_general_ci" : "\"und-x-icu\""),
                IntStream.range(0, BLOCKS * BLOCK_ROWS)
                        .mapToObj(row -> "('%s', 0)".formatted(key(row / BLOCK_ROWS, row % BLOCK_ROWS)))
                        .collect(joining(", ", "INSERT INTO t VALUES ", "")),
                mysql ? "ANALYZE TABLE t" : "ANALYZE t");
        connection = database.connect();
        connection.setAutoCommit(false);
    }

    /** Blocks alternate in case, so that their order is not Java's. The ends wrap around. */
    private static String key(int block, int row) {
        int wrapped = Math.floorMod(block, BLOCKS);
        return "%c%02d".formatted((wrapped % 2 == 0 ? 'a' : 'A') + wrapped, row);
    }

    /** Leaves the transaction open. */
    void write() throws SQLException {
        for (int block = 0; block < BLOCKS; block++) {
            // Row 0 is where a split may begin.
            change(key(block, 0), block % 2 == 0 ? null : key(block, 0));
            change(null, key(block, 1) + "new");
            change(key(block, 2), key(block, 2));
            change(key(block, 2), key(block, 2));
            change(key(block, 3), null);
            change(key(block, 4), key(block, 4) + "near");
            change(key(block, 5), key(block + 1, 5) + "up");
            change(key(block, 6), key(block - 1, 6) + "down");
            change(key(block, 7), null);
            change(null, key(block, 7));
            change(null, key(block, 8) + "brief");
            change(key(block, 8) + "brief", null);
            change(key(block, 9), key(block, 9).toUpperCase(Locale.ROOT));
            change(key(block, 10), key(block, 3));
        }
        change(null, "0first");
        change(null, "zlast");
    }

    void commit() throws SQLException {
        connection.commit();
    }

    List<Change> changes() {
        return changes;
    }

    private void change(String oldKey, String newKey) throws SQLException {
        int time = changes.size() + 1;
        String sql = oldKey == null
                ? "INSERT INTO t VALUES ('%s', %d)".formatted(newKey, time)
                : newKey == null
                        ? "DELETE FROM t WHERE id = '%s'".formatted(oldKey)
                        : "UPDATE t SET id = '%s', version = %d WHERE id = '%s'".formatted(newKey, time, oldKey);
        try (Statement statement = connection.createStatement()) {
            assertThat(statement.executeUpdate(sql)).as(sql).isEqualTo(1);
        }
        changes.add(new Change(oldKey, newKey, time));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
