package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.protocol.Security;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Speaks the protocol packet by packet, for what no driver sends. It does not ask for DEPRECATE_EOF. */
final class RawClient implements AutoCloseable {
    static final int OK = 0;
    static final int EOF = 0xFE;

    private final Socket socket;
    private final Packets packets;

    RawClient(TestServer server) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
        socket.setSoTimeout(60_000);
        packets = new Packets(
                new BufferedInputStream(socket.getInputStream()), new BufferedOutputStream(socket.getOutputStream()));
    }

    static RawClient loggedIn(TestServer server) throws Exception {
        return loggedIn(server, "root", TestServer.PASSWORD);
    }

    static RawClient loggedIn(TestServer server, String user, String password) throws Exception {
        RawClient client = new RawClient(server);
        PayloadReader greeting = new PayloadReader(client.read());
        greeting.int1();
        greeting.terminated();
        greeting.int4();
        Payload nonce = new Payload().bytes(greeting.bytes(8));
        greeting.bytes(19);
        nonce.bytes(greeting.bytes(12));
        byte[] proof = Security.scramble411(password.getBytes(UTF_8), Arrays.copyOf(nonce.array(), nonce.size()));
        client.write(new Payload()
                .int4(Capabilities.PROTOCOL_41 | Capabilities.SECURE_CONNECTION)
                .int4(0)
                .int1(45)
                .bytes(new byte[23])
                .terminated(user)
                .lengthPrefixed(proof));
        assertThat(client.read()[0]).isZero();
        return client;
    }

    static Payload command(int code, String text) {
        return new Payload().int1(code).bytes(text.getBytes(UTF_8));
    }

    void send(Payload command) throws IOException {
        packets.replyTo(new Packets.Request(null, -1));
        write(command);
    }

    /** Bytes that need not make a packet. */
    void sendRaw(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    void stopSending() throws IOException {
        socket.shutdownOutput();
    }

    /** The first byte of the reply, or an error's number. */
    int ask(Payload command) throws IOException {
        send(command);
        return status();
    }

    int status() throws IOException {
        PayloadReader reply = new PayloadReader(read());
        int header = reply.int1();
        return header == 0xFF ? reply.int2() : header;
    }

    /** The packets up to the next EOF, as text. */
    List<String> readToEof() throws IOException {
        List<String> texts = new ArrayList<>();
        for (byte[] packet = read(); packet[0] != (byte) EOF; packet = read()) {
            texts.add(new String(packet, UTF_8));
        }
        return texts;
    }

    byte[] read() throws IOException {
        Packets.Request packet = packets.read(Integer.MAX_VALUE);
        packets.replyTo(packet);
        return packet.payload();
    }

    void write(Payload payload) throws IOException {
        packets.write(payload);
        packets.flush();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
