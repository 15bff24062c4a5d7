package io.cdcstream.server.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.session.ServerLimits;
import java.io.EOFException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServer.Shared.class)
class LoginTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "defaultAuthenticationPlugin=mysql_native_password&disabledAuthenticationPlugins=caching_sha2_password"
            })
    void onlyRootWithItsPasswordGetsIn(String options) throws SQLException {
        String url = TestServer.shared().url("", options);
        try (Connection connection = DriverManager.getConnection(url, "root", TestServer.PASSWORD)) {
            assertThat(connection.isValid(0)).isTrue();
        }
        for (String[] account : new String[][] {{"root", "wrong"}, {"root", ""}, {"admin", TestServer.PASSWORD}}) {
            assertThatThrownBy(() -> DriverManager.getConnection(url, account[0], account[1]))
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("28000"))
                    .hasMessageContaining("Access denied for user '" + account[0] + "'")
                    .hasMessageNotContaining(TestServer.PASSWORD);
        }
    }

    @Test
    void anUnknownDatabaseIsRefused() {
        assertThatThrownBy(() -> TestServer.shared().connect("nowhere", ""))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(1049));
    }

    @Test
    void aCommandInPlaceOfTheLoginIsRefused() throws IOException {
        try (RawClient client = new RawClient(TestServer.shared())) {
            client.read();
            client.write(RawClient.command(3, "SELECT 1"));
            assertThat(client.status()).isGreaterThan(1000);
            assertThatThrownBy(client::read).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aClientThatNeverLogsInIsDropped() throws IOException {
        try (TestServer server = new TestServer(new ServerLimits(10, Duration.ofMillis(200), 1 << 20));
                RawClient silent = new RawClient(server)) {
            assertThatThrownBy(() -> {
                        silent.read();
                        silent.read();
                    })
                    .isInstanceOf(EOFException.class);
        }
    }

    @Test
    void connectionsAndStatementsHaveLimits() throws Exception {
        try (TestServer server = new TestServer(new ServerLimits(1, Duration.ofMinutes(1), 1024))) {
            try (RawClient first = RawClient.loggedIn(server)) {
                assertThatThrownBy(() -> server.connect("", "")).hasMessageContaining("Too many connections");
                assertThat(first.ask(RawClient.command(3, "COMMIT" + " ".repeat(1017))))
                        .isEqualTo(RawClient.OK);
                assertThat(first.ask(RawClient.command(3, "COMMIT" + " ".repeat(1018))))
                        .isEqualTo(1153);
                assertThat(first.ask(RawClient.command(3, "COMMIT"))).isEqualTo(RawClient.OK);

                String statement = "SET sql_mode = '" + " ".repeat(600) + "'";
                assertThat(first.ask(RawClient.command(0x16, statement))).isEqualTo(RawClient.OK);
                assertThat(first.ask(RawClient.command(0x16, statement))).isEqualTo(1461);
            }
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .untilAsserted(() -> server.connect("", "").close());
        }
    }
}
