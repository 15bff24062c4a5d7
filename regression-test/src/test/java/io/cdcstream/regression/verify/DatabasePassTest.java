package io.cdcstream.regression.verify;

import static io.cdcstream.regression.verify.PassTestBase.until;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.regression.TableDigest;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passes over the tables of a database job, while the source changes those tables. */
@Tag("long")
@Timeout(600)
class DatabasePassTest {
    private static final List<String> TABLES = List.of("altered", "dropped", "quiet", "swapped");

    private TestDatabase source;
    private SqlEndpoint sql;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ddlDuringAPassRaisesNoAlarmAndCostsNoRow(boolean doris) throws Exception {
        try (TestDatabase database = TestDatabases.mysql().newDatabase();
                DorisStandIn standIn = doris ? DorisStandIn.start() : null;
                ServerProcess server = new ServerProcess(Build.launcher())) {
            source = database;
            (doris ? server.inFrontOf(standIn) : server).start().execute("CREATE DATABASE db1");
            sql = server.in("db1");
            createJob();

            throttle(50);
            CompletableFuture<List<List<String>>> verdicts = CompletableFuture.supplyAsync(this::verify);
            until("the VERIFY is under way", () -> hasProgress("verify"));
            source.execute(
                    "ALTER TABLE altered ADD COLUMN w INT DEFAULT 7",
                    "DROP TABLE dropped",
                    "CREATE TABLE _swapped_gho LIKE swapped",
                    "INSERT INTO _swapped_gho SELECT k, v + 1 FROM swapped WHERE v < 40",
                    "RENAME TABLE swapped TO _swapped_del, _swapped_gho TO swapped");
            assertThat(verdicts.get())
                    .containsExactly(
                            List.of("db1.altered", "100", "0", "0", "0", ""),
                            List.of("db1.quiet", "100", "0", "0", "0", ""),
                            List.of("db1.swapped", "40", "0", "0", "0", ""));

            throttle(2);
            sql.execute("INSERT INTO quiet VALUES ('gone', 0)", "RESYNC JOB j TABLE quiet NOWAIT");
            until("the RESYNC is under way", () -> hasProgress("resync"));
            source.execute(
                    "ALTER TABLE quiet MODIFY k VARCHAR(20), MODIFY v BIGINT",
                    "INSERT INTO quiet VALUES ('longer than before', 5000000000)",
                    "UPDATE altered SET v = -1");
            until(
                    "the log of other tables flows",
                    () -> sql.queryValue("SELECT max(v) FROM altered").equals("-1"));
            server.kill();
            server.start();
            assertThat(sql.queryValue("SELECT Health FROM jobs('type' = 'insert')"))
                    .isNotEqualTo("ok");
            throttle(0);
            sql.execute("WAIT JOB j TIMEOUT 120");

            for (String table : List.of("altered", "quiet", "swapped")) {
                String all = "SELECT * FROM " + table;
                assertThat(TableDigest.of(sql, all)).as(table).isEqualTo(TableDigest.of(source, all));
            }
            assertThat(sql.queryValue("SELECT Warnings FROM jobs('type' = 'insert')"))
                    .isEmpty();
        }
    }

    private void createJob() {
        String rows =
                IntStream.range(0, 100).mapToObj("('k%d', %<d)"::formatted).collect(joining(", "));
        TABLES.forEach(table -> source.execute(
                "CREATE TABLE %s (k VARCHAR(10) PRIMARY KEY, v INT)".formatted(table),
                "INSERT INTO %s VALUES %s".formatted(table, rows)));
        Map<String, String> keys = SourceParameters.of(source);
        keys.remove("type");
        sql.execute(
                "CREATE JOB j ON STREAMING FROM MYSQL (%s, 'offset' = 'initial') TO DATABASE db1"
                        .formatted(SourceParameters.asSql(keys)),
                "WAIT JOB j TIMEOUT 120");
    }

    private void throttle(int rowsPerSecond) {
        sql.execute(
                "PAUSE JOB j",
                "ALTER JOB j PROPERTIES ('max_rows_per_second' = '%d')".formatted(rowsPerSecond),
                "RESUME JOB j");
    }

    private boolean hasProgress(String phase) {
        return sql.queryValue("SELECT concat(Phase, ' ', Progress) FROM jobs('type' = 'insert')")
                .matches(phase + " .*[1-9].*");
    }

    private List<List<String>> verify() {
        try (Connection connection = sql.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("VERIFY JOB j");
            return SqlEndpoint.rows(statement.getResultSet());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
