package io.cdcstream.server.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.session.Account;
import io.cdcstream.testing.ServerTls;
import io.cdcstream.testing.SqlEndpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** TLS, the monitor account and Ctrl-C, as they are used from the command line. */
class SecuredServerTest {
    private static final Map<String, String> MONITOR = Map.of(Account.MONITOR.passwordVariable(), "looking");

    @TempDir
    Path dir;

    @Test
    void sqlVerifiesTheServerLogsInAsMonitorAndCancelsOnCtrlC() throws Exception {
        Path files = ServerTls.load().caCertificate().getParent();
        try (Cli server = new Cli(
                        dir,
                        MONITOR,
                        "serve",
                        "--port",
                        "0",
                        "--tls-cert",
                        files + "/server.pem",
                        "--tls-key",
                        files + "/server.key")
                .prints("status page is at https://")) {
            String jobs = "SELECT current_user() AS u, count(*) AS n FROM jobs('type' = 'insert')";
            assertThat(new Cli(dir, MONITOR, "sql", "-u", "monitor", "--tls-ca", files + "/ca.pem", "-e", jobs)
                            .exitsWith(0)
                            .out())
                    .isEqualTo("u\tn\nmonitor\t0\n");
            assertThat(Cli.start(dir, "sql", "--tls-ca", files + "/wrong-ca.pem", "-e", jobs)
                            .exitsWith(1)
                            .err())
                    .contains("TLS with 127.0.0.1", "--tls-ca");

            String url = "jdbc:mysql://"
                    + Files.readString(dir.resolve("data/address")).strip();
            String password = Files.readString(dir.resolve("data/password")).strip();
            SqlEndpoint root = () -> DriverManager.getConnection(url, "root", password);
            String running = "SHOW PROCESSLIST WHERE Info LIKE 'WITH t AS%'";
            String numbers = IntStream.range(0, 100)
                    .mapToObj(n -> "SELECT " + n + " AS n")
                    .collect(joining(" UNION ALL "));
            String endless = "WITH t AS (" + numbers
                    + ") SELECT sum(a.n * b.n + c.n * d.n + e.n * f.n) FROM t a, t b, t c, t d, t e, t f";
            try (Cli client = Cli.start(dir, "sql", "-e", endless)) {
                await().atMost(Cli.DEADLINE).until(() -> !root.query(running).isEmpty());
                client.interrupt();
                await().atMost(Cli.DEADLINE).until(() -> root.query(running).isEmpty());
            }
            server.terminate().exitsWith(0);
        }
    }

    @Test
    void theAccountsMayNotShareAPassword() throws Exception {
        Map<String, String> same =
                Map.of(Account.MONITOR.passwordVariable(), "s3cret", Account.ROOT.passwordVariable(), "s3cret");

        assertThat(new Cli(dir, same, "serve", "--port", "0").exitsWith(1).err())
                .contains("CDC_STREAM_MONITOR_PASSWORD is also the password of root")
                .doesNotContain("s3cret");
    }

    /** Nothing is bound here, as tests listen on loopback only. */
    @Test
    void bindingBeyondLoopbackWithoutTlsWarns() {
        assertThat(warningFor("--bind", "0.0.0.0")).get().asString().contains("0.0.0.0", "--tls-cert");
        assertThat(warningFor("--bind", "0.0.0.0", "--tls-cert", "a.pem")).isEmpty();
        assertThat(warningFor("--bind", "::1")).isEmpty();
        assertThat(warningFor()).isEmpty();
    }

    private static Optional<String> warningFor(String... arguments) {
        return Server.exposureWarning(CommandLine.populateCommand(new ServerOptions(), arguments));
    }
}
