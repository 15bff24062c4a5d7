package io.cdcstream.regression.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FullDiskTest {
    /** More than DuckDB keeps in its log, so that the next commit starts a checkpoint. */
    private static final String LARGE_INSERT =
            "INSERT INTO filler SELECT 1, repeat(concat('0123456', a.id, b.id, c.id), 14000) FROM t a, t b, t c";

    @Test
    void aCheckpointThatFindsNoRoomStopsNothingForGood() throws Exception {
        Optional<Disk> found = Disk.find();
        assumeTrue(found.isPresent(), "Filling a disk takes Linux");
        try (Disk disk = found.get();
                TestDatabase source = TestDatabases.postgres().newDatabase();
                ServerProcess server = disk.host(Build.launcher()).start()) {
            source.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t SELECT generate_series(0, 9)");
            SqlEndpoint target = server.in("db1");
            server.execute("CREATE DATABASE db1");
            target.execute(
                    "CREATE TABLE t (id INT) DUPLICATE KEY (id)",
                    "CREATE TABLE filler (id INT, text STRING) DUPLICATE KEY (id)",
                    createJob("j", source),
                    "WAIT JOB j TIMEOUT 120",
                    LARGE_INSERT);

            try (Connection lasting = target.connect()) {
                disk.fill(server);
                if (disk instanceof Disk.Tmpfs tmpfs) {
                    // Room for the commit, and none for the checkpoint after it.
                    tmpfs.leave(server, 32 << 10);
                    target.execute("INSERT INTO filler VALUES (2, 'stored')");
                    assertThat(server.log()).contains("the autocheckpoint failed");
                    disk.fill(server);
                }
                assertThatThrownBy(() -> target.execute("INSERT INTO filler VALUES (3, repeat('x', 9000))"))
                        .hasMessageFindingMatch("disk .* is full");
                assertThatThrownBy(() -> target.execute(createJob("refused", source)))
                        .hasMessageFindingMatch("disk .* is full");
                source.execute("INSERT INTO t SELECT generate_series(10, 9999)");
                await().atMost(Duration.ofMinutes(2))
                        .ignoreException(IllegalStateException.class)
                        .untilAsserted(() -> assertThat(target.queryValue(
                                        "SELECT concat(Health, ErrorMsg) FROM jobs('type' = 'insert')"))
                                .containsPattern("retrying.*disk .* is full"));

                disk.free(server);
                target.execute("WAIT JOB j TIMEOUT 120");
                String counts = "SELECT count(*), count(DISTINCT id), (SELECT count(*) FROM filler) FROM t";
                List<List<String>> expected =
                        List.of(List.of("10000", "10000", disk instanceof Disk.Tmpfs ? "1001" : "1000"));
                assertThat(SqlEndpoint.rows(lasting.createStatement().executeQuery(counts)))
                        .isEqualTo(expected);
                server.kill();
                assertThat(server.start().in("db1").query(counts)).isEqualTo(expected);
            }
            assertThat(source.query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                    .hasSize(1);
            server.kill();
        }
    }

    private static String createJob(String name, TestDatabase source) {
        return "CREATE JOB %s PROPERTIES ('max_interval' = '3600') ON STREAMING DO INSERT INTO t SELECT id FROM %s"
                .formatted(name, SourceParameters.call(source, "table", "t", "offset", "initial"));
    }
}
