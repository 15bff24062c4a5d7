package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.testing.ServerTls;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static TestServer server;
    private static Path files;

    @BeforeAll
    static void start() throws IOException {
        files = ServerTls.load().caCertificate().getParent();
        server = new TestServer(
                ServerLimits.forHeap(Long.MAX_VALUE),
                null,
                new ServerCertificate(files.resolve("server.pem"), files.resolve("server.key")));
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "tlsVersions=TLSv1.2",
                "defaultAuthenticationPlugin=mysql_native_password&disabledAuthenticationPlugins=caching_sha2_password"
            })
    void jdbcUsesIt(String options) throws SQLException {
        try (Connection connection = server.connect("", options)) {
            assertThat(query(connection, "SHOW STATUS LIKE 'Ssl_cipher'"))
                    .singleElement()
                    .asString()
                    .startsWith("Ssl_cipher|TLS_");
            String large = "x".repeat(300_000);
            assertThat(query(connection, "SELECT '" + large + "', @@have_ssl")).containsExactly(large + "|YES");
        }
    }

    @Test
    void aClientWithoutItOrWithAWrongPasswordIsToldWhy() {
        assertThatThrownBy(() -> server.connect("", "sslMode=DISABLED"))
                .hasMessageContaining("takes only connections with TLS");
        assertThatThrownBy(() -> DriverManager.getConnection(server.url("", ""), "root", "wrong"))
                .hasMessageContaining("Access denied");
    }

    @Test
    void theStockClientVerifiesIt() throws Exception {
        String verifying = "--ssl-mode=VERIFY_IDENTITY";
        assertThat(StockClientTest.mysql(server, "status", UTF_8, verifying, "--ssl-ca=" + files.resolve("ca.pem")))
                .contains("Cipher in use is");
        assertThat(StockClientTest.mysql(
                        server, "status", UTF_8, verifying, "--ssl-ca=" + files.resolve("wrong-ca.pem")))
                .contains("SSL connection error");
    }

    @Test
    void aClientWhoseReplyIsStuckCanBeKilled() throws Exception {
        try (Connection victim = server.connect("", "");
                Connection killer = server.connect("", "")) {
            String id = query(victim, "SELECT connection_id()").get(0);
            Statement statement = victim.createStatement();
            statement.setFetchSize(Integer.MIN_VALUE);
            statement.executeQuery(String.join(" UNION ALL ", Collections.nCopies(40, "SELECT repeat('x', 1000000)")));

            execute(killer, "KILL " + id);

            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            query(killer, "SHOW PROCESSLIST WHERE Id = " + id).isEmpty());
            victim.abort(Runnable::run);
        }
    }
}
