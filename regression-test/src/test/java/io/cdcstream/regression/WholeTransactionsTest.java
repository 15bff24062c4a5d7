package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A reader of the embedded tables never sees a source transaction in one table and not yet in another. */
class WholeTransactionsTest {
    private static final int STATES_TO_SEE = 25;

    @Test
    void balanceAlwaysMatchesItsPayments() throws IOException, SQLException {
        try (TestDatabase source = TestDatabases.postgres().newDatabase();
                ServerProcess server = new ServerProcess(Build.launcher()).start()) {
            source.execute(
                    "CREATE TABLE accounts (id INT PRIMARY KEY, balance INT)",
                    "CREATE TABLE payments (id SERIAL PRIMARY KEY, amount INT)",
                    "INSERT INTO accounts VALUES (1, 0)");
            Map<String, String> keys = SourceParameters.of(source);
            keys.remove("type");
            keys.put("offset", "initial");
            server.execute(
                    "CREATE DATABASE d",
                    "CREATE JOB j ON STREAMING FROM POSTGRES (%s) TO DATABASE d"
                            .formatted(SourceParameters.asSql(keys)),
                    "WAIT JOB j TIMEOUT 90");

            AtomicBoolean paying = new AtomicBoolean(true);
            CompletableFuture<Void> payer = CompletableFuture.runAsync(
                    () -> {
                        while (paying.get()) {
                            source.execute(
                                    "BEGIN",
                                    "INSERT INTO payments (amount) VALUES (1), (2)",
                                    "UPDATE accounts SET balance = balance + 3",
                                    "COMMIT");
                        }
                    },
                    work -> new Thread(work).start());
            Set<Long> seen = new HashSet<>();
            try (Connection reader = server.in("d").connect();
                    Statement statement = reader.createStatement()) {
                await().pollInSameThread()
                        .pollInterval(Duration.ofMillis(1))
                        .atMost(Duration.ofSeconds(90))
                        .until(() -> seen.add(checkedBalance(statement)) && seen.size() == STATES_TO_SEE);
            } finally {
                paying.set(false);
                payer.join();
            }
        }
    }

    private static long checkedBalance(Statement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery(
                "SELECT (SELECT sum(balance) FROM accounts), (SELECT coalesce(sum(amount), 0) FROM payments)")) {
            row.next();
            assertThat(row.getLong(1)).isEqualTo(row.getLong(2));
            return row.getLong(1);
        }
    }
}
