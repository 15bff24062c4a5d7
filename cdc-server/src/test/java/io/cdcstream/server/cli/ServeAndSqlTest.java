package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.server.session.Account;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServeAndSqlTest {
    @TempDir
    Path dir;

    @Test
    void sqlFindsTheServerThroughItsDataFolder() throws Exception {
        try (Cli server = Cli.start(dir, "serve", "--port", "0").prints("ready")) {
            assertThat(server.out())
                    .matches(
                            "cdc-stream is ready on 127\\.0\\.0\\.1:\\d+\nIts status page is at http://127\\.0\\.0\\.1:\\d+/\n");
            String port = server.out().split("[:\n]")[1];
            Path passwordFile = dir.resolve("data/password");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(passwordFile)))
                    .isEqualTo("rw-------");

            Cli piped = Cli.start(dir, "sql")
                    .input(
                            "create database d; use d;\nselect '中' as a, 1e100 as b;\n\nselect * from missing;\nselect 2")
                    .exitsWith(1);
            assertThat(piped.out()).isEqualTo("a\tb\n中\t1e+100\n");
            assertThat(piped.err()).startsWith("cdc-stream: stdin:4: ").contains("missing");
            assertThat(Cli.start(dir, "sql", "-D", "d", "-t", "-e", "select database() as db")
                            .exitsWith(0)
                            .out())
                    .contains("| d  |");

            assertThat(Cli.start(dir, "serve", "--port", "0").exitsWith(1).err())
                    .contains("data", "in use")
                    .hasLineCount(1);
            assertThat(Cli.start(dir, "serve", "--port", port, "--data-dir", "other")
                            .exitsWith(1)
                            .err())
                    .contains("Cannot listen on 127.0.0.1:" + port, "--port")
                    .hasLineCount(1);

            assertThat(Cli.start(dir, "serve", "--port", "0", "--http-port", port, "--data-dir", "other")
                            .exitsWith(1)
                            .err())
                    .contains("Cannot listen on 127.0.0.1:" + port, "--http-port")
                    .hasLineCount(1);

            server.terminate().exitsWith(0);
            assertThat(server.out() + server.err())
                    .doesNotContain(Files.readString(passwordFile).strip());
            assertThat(dir.resolve("data/address")).doesNotExist();
        }
    }

    @Test
    void aPasswordFromTheEnvironmentIsNotStored() throws Exception {
        Map<String, String> secret = Map.of(Account.ROOT.passwordVariable(), "s3cret");
        try (Cli server = new Cli(dir, secret, "serve", "--port", "0").prints("ready")) {
            assertThat(dir.resolve("data/password")).doesNotExist();
            assertThat(new Cli(dir, secret, "sql", "-e", "select 1 as a")
                            .exitsWith(0)
                            .out())
                    .isEqualTo("a\n1\n");
            assertThat(Cli.start(dir, "sql", "-e", "select 1").exitsWith(1).err())
                    .contains(Account.ROOT.passwordVariable());
            server.terminate().exitsWith(0);
        }
    }

    @Test
    void aNewerDataFolderIsRefused() throws Exception {
        Files.createDirectory(dir.resolve("data"));
        Files.writeString(dir.resolve("data/format"), "999\n");
        assertThat(Cli.start(dir, "serve", "--port", "0").exitsWith(1).err())
                .contains("999", "newer")
                .hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "serve --port 70000",
                "serve --memory-limit 512",
                "serve --tls-key a.key",
                "run",
                "sql -e a b.sql"
            })
    void wrongUsageExitsWithTwo(String arguments) throws Exception {
        assertThat(Cli.start(dir, arguments.split(" ")).exitsWith(2).err()).contains("Usage:");
        assertThat(dir.resolve("data")).doesNotExist();
    }
}
