package io.cdcstream.regression.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.regression.TableDigest;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One UPDATE that logs more than the server's heap holds. The server is killed half way through it. */
class LargeTransactionTest {
    private static final String HEAP = "-Xmx64m";

    /** 80 MB of rows, which compress to more than an eighth of the heap. */
    @Test
    void aCompressedXaTransaction() throws IOException, SQLException {
        eachRowArrivesOnce(10_000, true, true);
    }

    /** 800 MB of rows, of which 100 MB do not compress. */
    @Tag("long")
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void ofAHundredThousandRows(boolean compressed, boolean xa) throws IOException, SQLException {
        eachRowArrivesOnce(100_000, compressed, xa);
    }

    private static void eachRowArrivesOnce(int rows, boolean compressed, boolean xa) throws IOException, SQLException {
        if (compressed) {
            TestDatabases.mysql().assume(Feature.MYSQL_8);
        }
        try (TestDatabase source = TestDatabases.mysql().newDatabase();
                ServerProcess server =
                        new ServerProcess(Build.launcher(Build.classPath(Build.CHECKOUT), HEAP)).start()) {
            source.execute(
                    "CREATE TABLE digit (n INT)",
                    "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, noise VARBINARY(1000), padding VARCHAR(3000))",
                    """
                    INSERT INTO t SELECT id, 0, RANDOM_BYTES(1000), REPEAT('x', 3000) FROM (
                      SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n AS id
                      FROM digit a, digit b, digit c, digit d, digit e) ids WHERE id < %d ORDER BY id
                    """.formatted(rows));
            server.execute("CREATE DATABASE db");
            SqlEndpoint target = server.in("db");
            target.execute(
                    "CREATE TABLE t (id INT, v INT) DUPLICATE KEY (id)",
                    "CREATE JOB j ON STREAMING DO INSERT INTO t SELECT id, v FROM "
                            + SourceParameters.call(source, "table", "t", "offset", "latest"));

            List<String> update =
                    new ArrayList<>(compressed ? List.of("SET binlog_transaction_compression = ON") : List.of());
            update.addAll(
                    xa
                            ? List.of(
                                    "XA START 'x'",
                                    "UPDATE t SET v = id + 1",
                                    "XA END 'x'",
                                    "XA PREPARE 'x'",
                                    "XA COMMIT 'x'")
                            : List.of("UPDATE t SET v = id + 1"));
            source.execute(update.toArray(String[]::new));
            long arrived = await().atMost(Duration.ofMinutes(5))
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> Long.parseLong(target.queryValue("SELECT count(*) FROM t")), count -> count > 0);
            server.kill();
            assertThat(arrived).as("killed half way").isLessThan(rows);

            SqlEndpoint restarted = server.start().in("db");
            restarted.execute("WAIT JOB j TIMEOUT 900");
            assertThat(TableDigest.of(restarted, "SELECT id, v FROM t"))
                    .isEqualTo(TableDigest.of(source, "SELECT id, v FROM t"));
            assertThat(server.log()).doesNotContain("OutOfMemoryError");
        }
    }
}
