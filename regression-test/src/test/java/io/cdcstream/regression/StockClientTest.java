package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdcstream.testing.Ports;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's first session, typed into the {@code mysql} client. */
class StockClientTest {
    @Test
    void jobIsCreatedAndWatched(@TempDir Path folder) throws Exception {
        Optional<Path> client = TestDatabases.mysqlClient();
        assumeTrue(client.isPresent(), "This machine has no mysql client");
        try (TestDatabase source = TestDatabases.mysql().newDatabase();
                ServerProcess server = new ServerProcess(Build.launcher()).start()) {
            source.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))",
                    "INSERT INTO t VALUES (1, '李雷'), (2, NULL)");
            Path input = Files.writeString(folder.resolve("input.sql"), """
                    CREATE DATABASE db1;
                    USE db1
                    CREATE TABLE t (id INT, name VARCHAR(80)) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1;
                    -- The client sends this comment along.
                    CREATE JOB j ON STREAMING DO INSERT INTO t SELECT * FROM %s;
                    WAIT JOB j TIMEOUT 60;
                    SELECT * FROM t ORDER BY id;
                    SELECT Name, Status FROM jobs("type" = "insert")\\G
                    PAUSE JOB absent;
                    """.formatted(
                            SourceParameters.call(source, "table", "t", "offset", "initial")));
            ProcessBuilder command = new ProcessBuilder(
                            client.get().toString(),
                            "--no-defaults",
                            "--host=" + Ports.LOOPBACK,
                            "--port=" + server.port(),
                            "--user=root",
                            "--default-character-set=utf8mb4",
                            "--show-warnings",
                            "--comments")
                    .redirectInput(input.toFile())
                    .redirectErrorStream(true);
            command.environment().put("MYSQL_PWD", ServerProcess.PASSWORD);
            Process process = command.start();

            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .containsPattern("Warning .*include_delete_sign")
                    .contains("id\tname\n1\t李雷\n2\tNULL\n", "  Name: j\nStatus: RUNNING\n")
                    .containsPattern("ERROR \\d+ .* at line 9: .*job not exist");
            assertThat(process.waitFor()).isEqualTo(1);
        }
    }
}
