package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.RawClient.EOF;
import static io.cdcstream.server.protocol.RawClient.OK;
import static io.cdcstream.server.protocol.RawClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServer.Shared.class)
class CommandsTest {
    private RawClient client;

    @BeforeEach
    void logIn() throws Exception {
        client = RawClient.loggedIn(TestServer.shared());
    }

    @AfterEach
    void leave() throws IOException {
        client.close();
    }

    @Test
    void listsTheFieldsOfATableInTheChosenDatabase() throws IOException {
        assertThat(client.ask(command(0x02, "nowhere"))).isEqualTo(1049);
        assertThat(client.ask(command(0x02, "test"))).isEqualTo(OK);
        client.send(command(0x04, "numbers\0"));
        assertThat(client.readToEof()).singleElement().asString().contains("\7numbers\1n\1n");
        assertThat(client.ask(command(0x04, "numbers` UNION SELECT 1 -- \0"))).isEqualTo(1146);
    }

    @Test
    void givesStatistics() throws IOException {
        client.send(command(0x09, ""));
        assertThat(new String(client.read(), UTF_8)).matches("Uptime: \\d+  Threads: [1-9]\\d*  Questions: \\d+");
    }

    @Test
    void severalStatementsNeedTheOption() throws IOException {
        assertThat(client.ask(command(0x03, "COMMIT; COMMIT"))).isEqualTo(1064);
        assertThat(client.ask(command(0x1B, "\0\0"))).isEqualTo(EOF);
        assertThat(client.ask(command(0x03, "COMMIT; SET nothing = 1; COMMIT"))).isEqualTo(OK);
        assertThat(client.status()).isEqualTo(1193);
        assertThat(client.ask(command(0x1B, "\1\0"))).isEqualTo(EOF);
        assertThat(client.ask(command(0x03, "COMMIT; COMMIT"))).isEqualTo(1064);
    }

    @Test
    void resetForgetsVariablesAndPreparedStatements() throws IOException {
        assertThat(client.ask(command(0x03, "SET sql_select_limit = 0"))).isEqualTo(OK);
        assertThat(client.ask(command(0x16, "COMMIT"))).isEqualTo(OK);
        Payload execute = new Payload().int1(0x17).int4(1).int1(0).int4(1);
        assertThat(client.ask(execute)).isEqualTo(OK);

        assertThat(client.ask(command(0x1F, ""))).isEqualTo(OK);

        assertThat(client.ask(execute)).isEqualTo(1243);
        assertThat(client.ask(command(0x03, "SELECT 'back' AS a"))).isEqualTo(1);
        assertThat(client.readToEof()).hasSize(1);
        assertThat(client.readToEof()).containsExactly("\4back");
    }

    @Test
    void aCursorIsNeverDeclined() throws IOException {
        assertThat(client.ask(command(0x16, "SELECT n FROM test.numbers LIMIT 3")))
                .isEqualTo(OK);
        client.readToEof();
        Payload fetch = new Payload().int1(0x1C).int4(1).int4(2);
        assertThat(client.ask(fetch)).isEqualTo(1421);
        assertThat(client.ask(new Payload().int1(0x17).int4(1).int1(1).int4(1))).isEqualTo(1);
        client.readToEof();
        for (int rows : new int[] {2, 1, 0}) {
            client.send(fetch);
            assertThat(client.readToEof()).hasSize(rows);
        }
    }

    @Test
    void badRequestsGetAnErrorAndLeaveTheConnectionUsable() throws IOException {
        assertThat(client.ask(command(0x12, ""))).isEqualTo(1047);
        assertThat(client.ask(new Payload())).isEqualTo(1835);
        assertThat(client.ask(command(0x17, "\1"))).isEqualTo(1835);
        assertThat(client.ask(command(0x03, " "))).isEqualTo(1065);
        assertThat(client.ask(command(0x03, "SELECT '").int1(0xD6).int1(0xD0).int1('\'')))
                .isEqualTo(1300);
        client.send(new Payload().int1(0x18).int4(99).int2(0));
        client.send(new Payload().int1(0x19).int4(99));
        assertThat(client.ask(command(0x0E, ""))).isEqualTo(OK);
    }
}
