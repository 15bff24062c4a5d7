package io.cdcstream.regression.verify;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A source table {@code t} that is written all the time. Its text key sorts otherwise at the source than in a target.
 * Rows whose {@code n} is a multiple of ten are never written, and lie between those that are.
 */
final class Churn implements AutoCloseable {
    static final int ROWS = 600;

    private final AtomicLong commits = new AtomicLong();
    private final CompletableFuture<Void> writer;
    private volatile boolean stopped;

    Churn(TestDatabase source, long seed) {
        writer = CompletableFuture.runAsync(
                () -> write(source, new Random(seed)), work -> new Thread(work, "churn").start());
    }

    static void createTable(TestDatabase source) {
        source.execute(
                "CREATE TABLE t (k VARCHAR(20) PRIMARY KEY, n INT, v INT)",
                IntStream.range(0, ROWS)
                        .mapToObj(n -> "('%s', %d, 1)".formatted(key(n), n))
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        // Progress is shown only of a table whose size the source can guess.
        source.execute(source.server().engine() == Engine.POSTGRES ? "ANALYZE t" : "ANALYZE TABLE t");
    }

    static String key(int n) {
        return "aBcDé".charAt(n / 10 % 5) + Integer.toString(n);
    }

    long commits() {
        return commits.get();
    }

    private void write(TestDatabase source, Random random) {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!stopped) {
                statement.execute("UPDATE t SET v = v + 1 WHERE n = 1");
                int n = random.nextInt(ROWS / 10) * 10 + 2 + random.nextInt(8);
                switch (random.nextInt(4)) {
                    case 0 -> statement.execute("UPDATE t SET v = -v WHERE n = " + n);
                    case 1 -> statement.execute("UPDATE t SET k = 'Z%d' WHERE n = %d".formatted(n, n));
                    case 2 -> statement.execute("DELETE FROM t WHERE n = " + n);
                    default -> {
                        statement.execute("DELETE FROM t WHERE n = " + n);
                        statement.execute("INSERT INTO t (k, n, v) VALUES ('%s', %d, 2)".formatted(key(n), n));
                    }
                }
                connection.commit();
                commits.incrementAndGet();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        stopped = true;
        writer.join();
    }
}
