package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunTest {
    private static final String JOB = """
            CREATE DATABASE db;
            USE db;
            CREATE TABLE copy (id INT, name VARCHAR(4)) UNIQUE KEY (id);
            CREATE JOB j ON STREAMING DO INSERT INTO copy SELECT id, name FROM cdc_stream(
                "type" = "mysql", "jdbc_url" = "%s",
                "driver_url" = "absent.jar", "driver_class" = "com.mysql.cj.jdbc.Driver",
                "user" = "%s", "password" = "%s", "database" = "%s", "table" = "t", "offset" = "%s");
            """;

    @TempDir
    Path dir;

    @Test
    void aFaultInTheTextStopsTheFileBeforeAnythingHasRun() throws Exception {
        write("CREATE DATABASE db;\nSELECT ‘a’;");
        assertThat(run().exitsWith(1).err())
                .startsWith("cdc-stream: job.sql:2: ")
                .contains("curly");
        write("-- nothing");
        assertThat(run().exitsWith(1).err()).contains("job.sql holds no statements");
        assertThat(dir.resolve("data")).doesNotExist();
    }

    @Test
    void endsWithItsJobsAndAcceptsOnlyTheSameStatementsAgain() throws Exception {
        try (TestDatabase source = source()) {
            String job = job(source, "snapshot");
            write(job);
            Cli first = run().exitsWith(0);
            assertThat(first.err()).contains("absent.jar", "j: finished, 2 rows");

            write("-- laid out anew\n" + job.replace(", ", " ,  ") + "SELECT count(*) AS n FROM copy");
            assertThat(run().exitsWith(0).out()).isEqualTo("n\n2\n");

            write(job.replace("SELECT id, name", "SELECT id, upper(name)"));
            Cli changed = run().exitsWith(1);
            assertThat(changed.err()).contains("job.sql:4: The job j exists already", "different statement");

            String password = source.server().password();
            assertThat(first.err() + changed.err()).doesNotContain(password);
            try (Stream<Path> records = Files.list(dir.resolve("data/statements"))) {
                assertThat(records)
                        .hasSize(3)
                        .allSatisfy(file -> assertThat(file).content().matches("[0-9a-f]{64}"));
            }
        }
    }

    @Test
    void reportsAPausedJobAndResumesItOnTheNextRun() throws Exception {
        try (TestDatabase source = source()) {
            String job = job(source, "initial");
            write(job);
            try (Cli first = run().prints("j: following")) {
                source.execute("INSERT INTO t VALUES (3, 'too long')");
                assertThat(first.exitsWith(1).err()).contains("j is paused: ", "name", "run the same file again");
            }

            write(job.replace("CREATE JOB", "ALTER TABLE copy MODIFY COLUMN name VARCHAR(40);\nCREATE JOB")
                    + "WAIT JOB j; SELECT name FROM copy ORDER BY id");
            try (Cli second = run().prints("name\na\nb\ntoo long\n")) {
                second.terminate().exitsWith(0);
            }
        }
    }

    @Test
    void answersTheClientThatDropsItsLastJob() throws Exception {
        try (TestDatabase source = source()) {
            String job = job(source, "latest");
            write(job);
            String slowQuery = "SELECT count(*) AS n FROM "
                    + job.substring(job.indexOf("cdc_stream")).replace(");", ", 'max_wait' = '2')");
            try (Cli run = run().prints("j: following")) {
                assertThat(Cli.start(dir, "sql", "-e", "DROP JOB j; " + slowQuery)
                                .exitsWith(0)
                                .out())
                        .isEqualTo("n\n0\n");
                run.exitsWith(0);
            }
        }
    }

    private static TestDatabase source() throws Exception {
        TestDatabase source = TestDatabases.mysql().newDatabase();
        source.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(10))", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        return source;
    }

    private static String job(TestDatabase source, String offset) {
        SourceServer server = source.server();
        return JOB.formatted(source.jdbcUrl(), server.user(), server.password(), source.name(), offset);
    }

    private void write(String sql) throws IOException {
        Files.writeString(dir.resolve("job.sql"), sql);
    }

    private Cli run() throws IOException {
        return Cli.start(dir, "run", "job.sql", "--port", "0");
    }
}
