package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.sql.Script;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UdtfSqlCommandTest {
    @TempDir
    Path directory;

    @Test
    void printsTheFunctionsAlone() throws Exception {
        String sql = Cli.start(directory, "udtf-sql", "--jar", "/opt/it's.jar")
                .exitsWith(0)
                .out();

        assertThat(Script.split(sql))
                .hasSize(3)
                .allSatisfy(statement -> assertThat(statement.sql())
                        .contains("CREATE TABLES FUNCTION", "RETURNS array<string>", "'file:///opt/it''s.jar'"));
        Cli.start(directory, "udtf-sql", "--only", "copy").exitsWith(2).prints("PROPERTIES.json");
    }

    @Test
    void printsATablesStatementsWithoutItsPassword() throws Exception {
        SourceServer server = TestDatabases.postgres().assume(Feature.TLS);
        try (TestDatabase database = server.newDatabase()) {
            database.execute(
                    "CREATE TABLE orders (id INT PRIMARY KEY, tags TEXT[])",
                    "CREATE PUBLICATION orders FOR TABLE orders",
                    "SELECT pg_create_logical_replication_slot('printed', 'pgoutput')");
            Files.writeString(directory.resolve("orders.json"), """
                    \uFEFF{"type": "postgres", "jdbc_url": "%s", "user": "%s", "password": "%s",\r
                     "schema": "public", "table": "orders", "slot_name": "printed", "publication_name": "orders"}
                    """.formatted(
                            database.jdbcUrl(), server.user(), server.password()));

            Cli cli = Cli.start(
                            directory,
                            "udtf-sql",
                            "orders.json",
                            "--into",
                            "copy",
                            "--root-certificate",
                            server.caCertificate().toString())
                    .exitsWith(0);

            assertThat(cli.out())
                    .contains(
                            "CREATE TABLE `copy`",
                            "array_map(",
                            "verify-ca",
                            "BEGIN CERTIFICATE-----\\\\n",
                            "keeps all WAL")
                    .doesNotContain(server.password());
            assertThat(cli.err()).contains("Export CDC_SECRET_SOURCE", "REPLICA IDENTITY FULL");
        }
    }
}
