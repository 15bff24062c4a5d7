package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.testing.Vandal;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Whatever a client sends, it gets an answer or is hung up on, and never hears of a defect. */
class DamagedPacketsTest {
    private static final int ERROR = 0xFF;
    private static final String MARKER = "SELECT 'the next answer'";
    private static final List<String> SESSION_STATEMENTS = List.of(
            "SET NAMES utf8mb4 COLLATE utf8mb4_bin, @@session.time_zone = '+08:00', @a = 1, autocommit = ON",
            "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
            "SHOW SESSION VARIABLES WHERE Variable_name IN ('time_zone', 'a')",
            "SHOW WARNINGS LIMIT 1, 2",
            "SELECT @@version_comment, database() LIMIT 1",
            "SELECT Name FROM jobs('type' = 'insert') WHERE Name LIKE 'j%'",
            "WAIT JOB j TIMEOUT 1");

    private static TestServer server;
    private final Vandal vandal = new Vandal(4);

    @BeforeAll
    static void start() throws IOException {
        server = new TestServer(ServerLimits.forHeap(64 << 20));
    }

    @AfterAll
    static void stop() throws Exception {
        try (Connection connection = server.connect("", "")) {
            await("no session is left")
                    .atMost(Duration.ofMinutes(1))
                    .until(() ->
                            TestServer.query(connection, "SHOW PROCESSLIST").size() == 1);
        } finally {
            server.close();
        }
    }

    @Test
    void commands() throws Exception {
        Set<Integer> errors = new HashSet<>();
        for (int i = 0; i < 15 * Vandal.ROUNDS; i++) {
            try (RawClient client = RawClient.loggedIn(server)) {
                exchange(client, bytes(RawClient.command(0x16, "SELECT ?, ?, ?, ?, ?, ?")));
                for (int j = 0; j < 60; j++) {
                    byte[] command = vandal.damage(vandal.oneOf(soundCommands()));
                    if (command.length == 0 || (command[0] != Commands.QUIT && command[0] != 0x0C)) {
                        errors.addAll(exchange(client, command));
                    }
                }
            }
        }
        assertThat(errors).contains(SqlError.MALFORMED_PACKET.number(), SqlError.UNKNOWN_COMMAND.number());
    }

    @Test
    void statementsThatTheSessionAnswersItself() throws Exception {
        Set<Integer> errors = new HashSet<>();
        try (RawClient client = RawClient.loggedIn(server)) {
            for (int i = 0; i < 600 * Vandal.ROUNDS; i++) {
                errors.addAll(
                        exchange(client, bytes(RawClient.command(3, vandal.damage(vandal.oneOf(SESSION_STATEMENTS))))));
            }
        }
        assertThat(errors).contains(SqlError.SYNTAX.number());
    }

    /** The header is damaged too, and the client then stops sending. */
    @Test
    void loginsAndFrames() throws Exception {
        byte[] login = framed(new Payload()
                .int4(Capabilities.OFFERED)
                .int4(0)
                .int1(45)
                .bytes(new byte[23])
                .terminated("nobody")
                .lengthPrefixed(new byte[20])
                .terminated("db")
                .terminated("mysql_native_password")
                .lengthPrefixed(new byte[9]));
        for (int i = 0; i < 60 * Vandal.ROUNDS; i++) {
            try (RawClient client = RawClient.loggedIn(server)) {
                sendAndDrain(client, vandal.damage(framed(RawClient.command(0x0E, ""))));
            }
        }
        for (int i = 0; i < 200 * Vandal.ROUNDS; i++) {
            try (RawClient client = new RawClient(server)) {
                client.read();
                assertThat(sendAndDrain(client, vandal.damage(login)))
                        .as("OK packets")
                        .isZero();
            }
        }
    }

    private static List<byte[]> soundCommands() {
        Payload execute =
                new Payload().int1(0x17).int4(1).int1(1).int4(1).int1(0).int1(1);
        // LONGLONG, DOUBLE, DATETIME, TIME, NEWDECIMAL and VAR_STRING, and then a value of each.
        List.of(0x08, 0x05, 0x0C, 0x0B, 0xF6, 0xFD).forEach(execute::int2);
        execute.bytes(HexFormat.of().parseHex("0700000000000000" + "000000000000f83f"))
                .lengthPrefixed(HexFormat.of().parseHex("e807021d173b3b01000000"))
                .lengthPrefixed(HexFormat.of().parseHex("0102000000173b3b01000000"))
                .lengthPrefixed("-1.5".getBytes(UTF_8))
                .lengthPrefixed("text".getBytes(UTF_8));
        return List.of(
                bytes(execute),
                bytes(execute),
                bytes(execute),
                bytes(new Payload().int1(0x1C).int4(1).int4(10)),
                bytes(new Payload().int1(0x18).int4(1).int2(5).terminated("long data")),
                bytes(new Payload().int1(0x1A).int4(1)),
                bytes(new Payload().int1(0x1B).int2(0)),
                bytes(RawClient.command(0x16, "SELECT ? + 1")),
                bytes(RawClient.command(0x04, "tables\0%")),
                bytes(RawClient.command(0x02, "information_schema")),
                bytes(RawClient.command(0x03, "SELECT 'é', 1")));
    }

    /** Reads whatever the command's answer is, up to that of a query sent after it. Gives the errors' numbers. */
    private static List<Integer> exchange(RawClient client, byte[] command) throws IOException {
        client.send(new Payload().bytes(command));
        client.send(RawClient.command(3, MARKER + " AS marker"));
        List<Integer> errors = new ArrayList<>();
        for (byte[] packet = client.read();
                !new String(packet, UTF_8).endsWith("the next answer");
                packet = client.read()) {
            checkError(packet, command, errors);
        }
        client.read();
        return errors;
    }

    /** Gives how many OK packets came before the server hung up. */
    private static int sendAndDrain(RawClient client, byte[] bytes) throws IOException {
        int oks = 0;
        try {
            client.sendRaw(bytes);
            client.stopSending();
            while (true) {
                byte[] packet = client.read();
                checkError(packet, bytes, new ArrayList<>());
                oks += packet[0] == RawClient.OK ? 1 : 0;
            }
        } catch (EOFException | SocketException e) {
            return oks;
        }
    }

    private static void checkError(byte[] packet, byte[] request, List<Integer> errors) {
        PayloadReader in = new PayloadReader(packet);
        if (in.hasMore() && in.int1() == ERROR) {
            int number = in.int2();
            errors.add(number);
            byte[] start = Arrays.copyOf(request, Math.min(request.length, 200));
            assertThat(number)
                    .as(
                            "%s after %s (%s)",
                            new String(in.rest(), UTF_8),
                            new String(start, UTF_8),
                            HexFormat.of().formatHex(start))
                    .isNotIn(SqlError.INTERNAL.number(), SqlError.OUT_OF_MEMORY.number());
        }
    }

    private static byte[] framed(Payload payload) {
        return bytes(new Payload().int4(payload.size() | 1 << 24).bytes(bytes(payload)));
    }

    private static byte[] bytes(Payload payload) {
        return Arrays.copyOf(payload.array(), payload.size());
    }
}
