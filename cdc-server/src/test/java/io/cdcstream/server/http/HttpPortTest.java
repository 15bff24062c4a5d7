package io.cdcstream.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.source.Secret;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.ServerTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The port by itself, without jobs. */
class HttpPortTest {
    private static final Duration DEADLINE = Duration.ofMinutes(1);
    private static final String ROOT = basic("root:pé:55");
    private static final String MONITOR = basic("monitor:looking");
    private static final Passwords PASSWORDS =
            new Passwords(Map.of(Account.ROOT, new Secret("pé:55"), Account.MONITOR, new Secret("looking")));

    @TempDir
    static Path dir;

    private static Rig rig;

    private record Rig(DataFolder folder, Engine engine, JobHistory history, Listener port) implements AutoCloseable {
        static Rig start(String name, Duration time, Passwords passwords, ServerCertificate certificate)
                throws IOException {
            DataFolder folder = DataFolder.open(dir.resolve(name));
            Engine engine = Engine.start(folder, 64 << 20, List.of(), new ServerLimits(1, time, 1024), null);
            Rig started = new Rig(
                    folder,
                    engine,
                    new JobHistory(engine::jobs),
                    Listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
            started.port.serve(new HttpProtocol(engine, started.history, passwords, certificate));
            return started;
        }

        Socket connect() throws IOException {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port.port());
            socket.setSoTimeout((int) DEADLINE.toMillis());
            return socket;
        }

        String ask(String request, String headers) throws IOException {
            return exchange(connect(), request, headers);
        }

        @Override
        public void close() {
            port.close();
            history.close();
            engine.close();
            folder.close();
        }
    }

    @BeforeAll
    static void start() throws IOException {
        rig = Rig.start("shared", DEADLINE.multipliedBy(5), PASSWORDS, null);
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/", "/metrics", "/metrics?type=json", "/status.json", "/page.js", "/page.css", "/icon.svg"})
    void eachPathNeedsThePasswordOfEitherAccount(String path) throws IOException {
        for (String wrong : List.of(
                "",
                basic("root:"),
                basic("root"),
                basic("root:looking"),
                basic("admin:pé:55"),
                "Authorization: Basic a\r\n",
                "Authorization: Bearer looking\r\n")) {
            assertThat(rig.ask("GET " + path, wrong))
                    .as(wrong)
                    .startsWith("HTTP/1.1 401")
                    .contains("WWW-Authenticate: Basic");
        }
        assertThat(rig.ask("GET " + path, ROOT))
                .startsWith("HTTP/1.1 200")
                .contains("Content-Security-Policy: default-src 'none'");
        assertThat(rig.ask("GET " + path, MONITOR)).startsWith("HTTP/1.1 200");
    }

    @Test
    void onlyTheHealthCheckAnswersAStranger() throws IOException {
        assertThat(rig.ask("GET /healthz", "")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\nok\n");
        assertThat(rig.ask("HEAD /healthz?probe", ""))
                .startsWith("HTTP/1.1 200")
                .endsWith("\r\n\r\n");
        for (String request : List.of(
                "GET /absent", "GET /healthz/../metrics", "GET /metrics?/healthz", "POST /", "OPTIONS *", "HEAD /")) {
            assertThat(rig.ask(request, "")).as(request).startsWith("HTTP/1.1 401");
        }
        assertThat(rig.ask("GET /../session/version.txt", ROOT)).startsWith("HTTP/1.1 404");
        assertThat(rig.ask("POST /", ROOT)).startsWith("HTTP/1.1 405");
    }

    @Test
    void aMalformedOrOversizedRequestIsRefusedAtOnce() throws IOException {
        assertThat(rig.ask("hello", "")).startsWith("HTTP/1.1 400");
        assertThat(rig.ask("GET /status.json?name=%", ROOT)).startsWith("HTTP/1.1 400");
        assertThat(rig.ask("GET /" + "x".repeat(100_000), "")).startsWith("HTTP/1.1 431");
        assertThat(rig.ask("GET /", "A: b\r\n".repeat(100))).startsWith("HTTP/1.1 431");
        assertThat(rig.ask("GET /", "A: b\r\n" + " more\r\n".repeat(10_000))).startsWith("HTTP/1.1 431");
    }

    @Test
    void connectionsAreLimitedAndFreedWhenClientsLeave() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try (Rig own = Rig.start("full", DEADLINE.multipliedBy(5), PASSWORDS, null)) {
            while (idle.size() < 64) {
                idle.add(own.connect());
            }
            try (Socket extra = own.connect()) {
                assertThat(new String(extra.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 503")
                        .contains("takes 64");
            }
            for (Socket socket : idle) {
                socket.close();
            }
            await().atMost(DEADLINE)
                    .ignoreExceptions()
                    .until(() -> own.ask("GET /healthz", "").startsWith("HTTP/1.1 200"));
        }
    }

    @Test
    void aClientThatTricklesItsRequestIsDropped() throws IOException {
        try (Rig own = Rig.start("slow", Duration.ofSeconds(1), PASSWORDS, null);
                Socket slow = own.connect()) {
            await().atMost(DEADLINE)
                    .untilAsserted(() -> assertThatThrownBy(
                                    () -> slow.getOutputStream().write('G'))
                            .isInstanceOf(IOException.class));
        }
    }

    @Test
    void withACertificateItSpeaksOnlyHttps() throws IOException {
        Path ca = ServerTls.load().caCertificate();
        Passwords rootOnly = new Passwords(Map.of(Account.ROOT, new Secret("pé:55")));
        try (Rig own = Rig.start(
                "tls",
                DEADLINE,
                rootOnly,
                new ServerCertificate(ca.resolveSibling("server.pem"), ca.resolveSibling("server.key")))) {
            SSLSocketFactory trusting =
                    new Tls(Tls.Mode.VERIFY_CA, Files.readString(ca)).context().getSocketFactory();

            assertThat(exchange(trusting.createSocket(own.connect(), "localhost", 0, true), "GET /metrics", ROOT))
                    .containsPattern("\ncdc_stream_certificate_expiry_timestamp_seconds [1-9]");
            assertThat(exchange(trusting.createSocket(own.connect(), "localhost", 0, true), "GET /", basic("monitor:")))
                    .startsWith("HTTP/1.1 401");
            assertThat(own.ask("GET /metrics", ROOT)).startsWith("HTTP/1.1 400").contains("https://");
        }
    }

    @Test
    void theManualListsEveryMetricAndTheAlertsNameNoOther() throws IOException {
        List<String> names =
                Metrics.of(rig.engine(), null).stream().map(Metric::name).toList();

        assertThat(metricsNamedIn("operations.md")).containsExactlyInAnyOrderElementsOf(names);
        assertThat(metricsNamedIn("alerts.yml")).isNotEmpty().isSubsetOf(names);
    }

    private static Set<String> metricsNamedIn(String page) throws IOException {
        return Pattern.compile("\\b(doris_fe|cdc_stream)_\\w+")
                .matcher(Files.readString(Path.of("../docs", page)))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }

    private static String exchange(Socket socket, String request, String headers) throws IOException {
        try (socket) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static String basic(String userAndPassword) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8)) + "\r\n";
    }
}
