package io.cdcstream.testing.doris.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.testing.doris.sql.Result;
import io.cdcstream.testing.doris.storage.ColumnType;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The server's side of a MySQL connection, with the text protocol and {@code mysql_native_password} alone. */
public final class MysqlChannel {
    public static final String SERVER_VERSION = "5.7.99";
    private static final String PLUGIN = "mysql_native_password";
    private static final int LONG_FLAG = 4;
    private static final int WITH_DATABASE = 8;
    private static final int PROTOCOL_41 = 0x200;
    private static final int TLS = 0x800;
    private static final int SECURE_CONNECTION = 0x8000;
    private static final int PLUGIN_AUTH = 0x80000;
    private static final int AUTO_COMMIT = 2;
    private static final int UTF8 = 33;
    private static final int LARGEST_PACKET = 0xFFFFFF;

    private final byte[] challenge =
            UUID.randomUUID().toString().substring(0, 20).getBytes(UTF_8);
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private Socket socket;
    private int sequence;

    /** The database is empty if the client named none. */
    public record Login(String user, boolean passwordMatches, String database) {}

    public MysqlChannel(Socket socket) {
        this.socket = socket;
    }

    public Login greet(int connectionId, String password, Optional<SSLContext> tls) throws IOException {
        int capabilities =
                LONG_FLAG | WITH_DATABASE | PROTOCOL_41 | SECURE_CONNECTION | PLUGIN_AUTH | (tls.isPresent() ? TLS : 0);
        add(new Packet()
                .number(10, 1)
                .terminated(SERVER_VERSION)
                .number(connectionId, 4)
                .bytes(Arrays.copyOf(challenge, 8))
                .number(0, 1)
                .number(capabilities, 2)
                .number(UTF8, 1)
                .number(AUTO_COMMIT, 2)
                .number(capabilities >> 16, 2)
                .number(21, 1)
                .bytes(new byte[10])
                .bytes(Arrays.copyOfRange(challenge, 8, 21))
                .terminated(PLUGIN));
        flush();
        ByteBuffer answer = read();
        if ((answer.getInt(0) & TLS) != 0) {
            socket = Listener.secure(socket, tls.orElseThrow(EOFException::new));
            answer = read();
        }
        String user = terminated(answer.position(32));
        byte[] proof = new byte[answer.get() & 0xFF];
        answer.get(proof);
        String database = (answer.getInt(0) & WITH_DATABASE) != 0 ? terminated(answer) : "";
        if (!terminated(answer).equals(PLUGIN)) {
            add(new Packet().number(0xFE, 1).terminated(PLUGIN).bytes(challenge).number(0, 1));
            flush();
            proof = read().array();
        }
        return new Login(user, Arrays.equals(proof, proofOf(password)), database);
    }

    private byte[] proofOf(String password) {
        try {
            MessageDigest sha = MessageDigest.getInstance("SHA-1");
            byte[] proof = sha.digest(password.getBytes(UTF_8));
            byte[] stored = sha.digest(proof);
            sha.update(challenge);
            byte[] mask = sha.digest(stored);
            for (int i = 0; i < proof.length; i++) {
                proof[i] ^= mask[i];
            }
            return password.isEmpty() ? new byte[0] : proof;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String terminated(ByteBuffer packet) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        while (packet.hasRemaining()) {
            byte next = packet.get();
            if (next == 0) {
                break;
            }
            text.write(next);
        }
        return text.toString(UTF_8);
    }

    /** Unbuffered, so that nothing of a TLS handshake is taken too early. */
    public ByteBuffer read() throws IOException {
        DataInputStream input = new DataInputStream(socket.getInputStream());
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        byte[] part;
        do {
            int header = Integer.reverseBytes(input.readInt());
            sequence = (header >>> 24) + 1;
            part = new byte[header & LARGEST_PACKET];
            input.readFully(part);
            payload.write(part);
        } while (part.length == LARGEST_PACKET);
        return ByteBuffer.wrap(payload.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    }

    public void ok(long affectedRows, int warnings, String info) throws IOException {
        Packet packet = new Packet()
                .number(0, 1)
                .length(affectedRows)
                .length(0)
                .number(AUTO_COMMIT, 2)
                .number(warnings, 2);
        add(info.isEmpty() ? packet : packet.text(info));
        flush();
    }

    public void error(int code, String state, String message) throws IOException {
        add(new Packet().number(0xFF, 1).number(code, 2).bytes(("#" + state + message).getBytes(UTF_8)));
        flush();
    }

    public void rows(Result result) throws IOException {
        Packet end = new Packet().number(0xFE, 1).number(0, 2).number(AUTO_COMMIT, 2);
        add(new Packet().length(result.fields().size()));
        result.fields().forEach(field -> add(describe(field)));
        add(end);
        for (List<@Nullable String> row : result.rows()) {
            Packet packet = new Packet();
            row.forEach(packet::text);
            add(packet);
        }
        add(end);
        flush();
    }

    private static Packet describe(Result.Field field) {
        ColumnType type = field.type();
        int code = switch (type.kind()) {
            case BOOLEAN, TINYINT -> 1;
            case SMALLINT -> 2;
            case INT -> 3;
            case FLOAT -> 4;
            case DOUBLE -> 5;
            case BIGINT -> 8;
            case DATE -> 10;
            case DATETIME -> 12;
            case DECIMAL -> 246;
            default -> 254;
        };
        int width = switch (type.kind()) {
            case BOOLEAN -> 1;
            case DECIMAL -> type.size() + (type.scale() > 0 ? 2 : 1);
            case DATE -> 10;
            case DATETIME -> 19;
            default -> 255;
        };
        return new Packet()
                .text("def")
                .text("")
                .text("")
                .text("")
                .text(field.name())
                .text(field.name())
                .length(12)
                .number(UTF8, 2)
                .number(width, 4)
                .number(code, 1)
                .number(0, 2)
                .number(type.scale(), 1)
                .number(0, 2);
    }

    private void add(Packet packet) {
        byte[] payload = packet.toBytes();
        for (int start = 0; start <= payload.length; start += LARGEST_PACKET) {
            int length = Math.min(LARGEST_PACKET, payload.length - start);
            pending.writeBytes(
                    new Packet().number(length, 3).number(sequence++, 1).toBytes());
            pending.write(payload, start, length);
        }
    }

    private void flush() throws IOException {
        pending.writeTo(socket.getOutputStream());
        pending.reset();
    }
}
