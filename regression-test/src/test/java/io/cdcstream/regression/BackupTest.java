package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the steps of docs/operations.md. */
@Tag("long")
class BackupTest {
    private static final String ROWS = "SELECT id, v FROM t ORDER BY id";

    @Test
    void aRestoredServerCatchesUpWithMySqlAndIsResyncedWithPostgres(@TempDir Path dir) throws IOException {
        try (TestDatabase mysql = TestDatabases.mysql().newDatabase();
                TestDatabase postgres = TestDatabases.postgres().newDatabase();
                ServerProcess first = new ServerProcess(Build.launcher()).start();
                ServerProcess restored = new ServerProcess(Build.launcher())) {
            Map<String, TestDatabase> sources = Map.of("my", mysql, "pg", postgres);
            sources.forEach((name, source) -> {
                source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
                first.execute(
                        "CREATE DATABASE " + name,
                        "USE " + name,
                        "CREATE TABLE t (id INT, v INT) UNIQUE KEY (id)",
                        "CREATE JOB %s ON STREAMING DO INSERT INTO t (id, v, __DORIS_DELETE_SIGN__) SELECT * FROM %s"
                                .formatted(
                                        name,
                                        SourceParameters.call(
                                                source,
                                                "table",
                                                "t",
                                                "offset",
                                                "initial",
                                                "include_delete_sign",
                                                "true")),
                        "WAIT JOB " + name);
            });
            assertThat(first.stop()).isZero();
            String archive = dir.resolve("backup.tar.gz").toString();
            Tools.run(
                    "tar", "-czf", archive, "-C", first.dataFolder().getParent().toString(), "data");

            first.start();
            sources.forEach((name, source) -> {
                source.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 20", "INSERT INTO t VALUES (3, 3)");
                first.execute("WAIT JOB " + name);
            });
            String written = postgres.queryValue("SELECT pg_current_wal_lsn()");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !postgres.query(
                                    "SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                                            .formatted(written))
                            .isEmpty());
            first.kill();

            Tools.run(
                    "tar",
                    "-xzf",
                    archive,
                    "-C",
                    restored.dataFolder().getParent().toString());
            restored.start().execute("WAIT JOB my");
            assertThat(restored.in("my").query(ROWS)).isEqualTo(mysql.query(ROWS));
            // The slot has moved on, so the changes since the backup are gone from it.
            assertThatThrownBy(() -> restored.execute("WAIT JOB pg")).hasMessageContainingAll("PAUSED", "RESYNC JOB");
            restored.execute("RESYNC JOB pg");
            postgres.execute("INSERT INTO t VALUES (4, 4)");
            restored.execute("WAIT JOB pg");
            assertThat(restored.in("pg").query(ROWS)).isEqualTo(postgres.query(ROWS));
            assertThat(restored.query("SELECT DISTINCT Health FROM jobs('type' = 'insert')"))
                    .containsExactly(List.of("ok"));
        }
    }
}
