package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.cdcstream.testing.TestDatabases;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServer.Shared.class)
class StockClientTest {
    @Test
    void runsAScriptWithComments() throws Exception {
        String script = """
                -- a comment; with a semicolon
                use test
                CREATE TABLE greetings (id INT, word STRING) UNIQUE KEY (id);
                INSERT INTO greetings VALUES (1, '你好'), (20, NULL); /* another */
                SELECT * FROM greetings ORDER BY id;
                """;
        assertThat(mysql(script, UTF_8, "--default-character-set=utf8mb4", "--comments"))
                .isEqualTo("id\tword\n1\t你好\n20\tNULL\n");
    }

    @Test
    void showsItsStatus() throws Exception {
        assertThat(mysql("status", UTF_8, "test"))
                .contains("cdc-stream", "Uptime")
                .containsPattern("database:\\s+test");
    }

    @Test
    void speaksGbk() throws Exception {
        assertThat(mysql("SELECT '中' AS `列`, hex('中') AS h", Charset.forName("GBK"), "--default-character-set=gbk"))
                .isEqualTo("列\th\n中\tE4B8AD\n");
    }

    @Test
    void utf8FromAClientThatAnnouncesLatin1IsNotGarbled() throws Exception {
        assertThat(mysql("SELECT '中' AS c, hex('中') AS h", UTF_8, "--default-character-set=latin1", "--show-warnings"))
                .contains("中\tE4B8AD", "announced latin1 but sent UTF-8");
    }

    @Test
    void aLongErrorSaysWhereItsEndIs() throws Exception {
        String name = "x".repeat(600) + "_end";
        String output = mysql("SET " + name + " = 1;\nSHOW ERRORS;", UTF_8, "--force");
        assertThat(output).contains("ERROR 1193 (HY000) at line 1: [Cut short here; SHOW ERRORS", name);
    }

    private static String mysql(String input, Charset encoding, String... options) throws Exception {
        return mysql(TestServer.shared(), input, encoding, options);
    }

    static String mysql(TestServer server, String input, Charset encoding, String... options) throws Exception {
        Path client = TestDatabases.mysqlClient().orElseGet(() -> abort("There is no mysql client"));
        // An option file carries the password in UTF-8, whatever the locale.
        Path account = Files.createTempFile("client", ".cnf");
        try {
            Files.writeString(account, "[client]\nuser=root\npassword=\"" + TestServer.PASSWORD + "\"\n");
            List<String> command = new ArrayList<>(
                    List.of(client.toString(), "--defaults-file=" + account, "-h127.0.0.1", "-P" + server.port()));
            command.addAll(List.of(options));
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(encoding));
            }
            return new String(process.getInputStream().readAllBytes(), encoding);
        } finally {
            Files.delete(account);
        }
    }
}
