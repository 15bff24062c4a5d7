package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Protocol messages on the socket of an idle connection that the bundled pgjdbc has logged in and encrypted.
 *
 * <p>The driver's own copy API cannot wait for a message with a timeout that is safe in mid-message, cannot send while
 * it waits, and allocates each row whatever its size. One thread reads, and any may send.
 */
final class Wire {
    static final int TIMED_OUT = -1;
    static final int COPY_DATA = 'd';
    static final int COPY_OUT = 'H';
    static final int COPY_BOTH = 'W';
    static final int COPY_DONE = 'c';
    static final int COMMAND_COMPLETE = 'C';
    static final int NOTICE = 'N';
    static final int READY = 'Z';

    private static final int ERROR = 'E';
    private static final int SETTING = 'S';
    private static final int HEADER_BYTES = 1 + Integer.BYTES;
    private static final int BUFFER_BYTES = 128 << 10;
    private static final long GATHER_NANOS = Duration.ofMillis(4).toNanos();
    private static final long MAX_MESSAGE_BYTES =
            Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

    private final Socket socket;
    private byte[] bytes = new byte[BUFFER_BYTES];
    private ByteBuffer buffer = ByteBuffer.wrap(bytes);

    /** The bytes from {@code start} to {@code end} have arrived and follow the current message. */
    private int start;

    private int end;
    private boolean gathering;
    private boolean drained;

    /** The time spent in reads that timed out since the last byte came. */
    private Duration silence = Duration.ZERO;

    Wire(Socket socket) {
        this.socket = socket;
    }

    static Wire of(Connection connection) throws SQLException {
        try {
            Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
            stream.setAccessible(true);
            return new Wire(((PGStream)
                            stream.get(connection.unwrap(BaseConnection.class).getQueryExecutor()))
                    .getSocket());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The bundled pgjdbc keeps its socket elsewhere", e);
        }
    }

    /** Whether the server may send such a message at any time. */
    static boolean isIncidental(int type) {
        return type == NOTICE || type == SETTING;
    }

    void setTimeout(Duration timeout) throws SQLException {
        try {
            socket.setSoTimeout((int) timeout.toMillis());
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /**
     * Pauses briefly once a read has taken all that had come. A WAL sender writes each message by itself, and waking us
     * for every one costs both sides more than decoding it. Under TLS a read gives one message however many wait, so
     * its size says nothing.
     */
    void gatherSmallMessages() {
        gathering = !(socket instanceof SSLSocket);
    }

    void query(String sql) throws SQLException {
        send('Q', (sql + '\0').getBytes(UTF_8));
    }

    synchronized void send(int type, byte[] body) throws SQLException {
        ByteBuffer message = ByteBuffer.allocate(HEADER_BYTES + body.length)
                .put((byte) type)
                .putInt(Integer.BYTES + body.length)
                .put(body);
        try {
            socket.getOutputStream().write(message.array());
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** The type of the next message, or {@link #TIMED_OUT}, after which reading can go on. Throws the server's errors. */
    int next() throws SQLException {
        if (!fill(HEADER_BYTES)) {
            return TIMED_OUT;
        }
        int size = 1 + buffer.clear().getInt(start + 1);
        if (size < HEADER_BYTES) {
            throw Damage.of("a message", new IllegalArgumentException("its length is impossible"));
        }
        if (size > MAX_MESSAGE_BYTES) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "PostgreSQL sent a row of %d bytes, and the limit is %d.".formatted(size, MAX_MESSAGE_BYTES),
                    "Start the server with a heap (-Xmx) of at least eight times the largest row.");
        }
        if (!fill(size)) {
            return TIMED_OUT;
        }
        int type = Byte.toUnsignedInt(buffer.get(start));
        buffer.limit(start + size).position(start + HEADER_BYTES);
        start += size;
        if (type == ERROR) {
            throw report();
        }
        return type;
    }

    /** Like {@link #next}, where a timeout means that the connection is lost. */
    int nextInTime() throws SQLException {
        int type = next();
        if (type == TIMED_OUT) {
            throw silent();
        }
        return type;
    }

    /** The current message, valid until the next is read. */
    ByteBuffer body() {
        return buffer;
    }

    /** The current error or notice. */
    SQLException report() {
        return new PSQLException(
                new ServerErrorMessage(new String(bytes, buffer.position(), buffer.remaining(), UTF_8)));
    }

    Duration silence() {
        return silence;
    }

    SQLException silent() {
        return new SQLException("it has been silent for %d seconds".formatted(silence.toSeconds()), "08006");
    }

    private boolean fill(int needed) throws SQLException {
        if (end - start >= needed) {
            return true;
        }
        compact(needed <= BUFFER_BYTES ? BUFFER_BYTES : bytes.length);
        long began = 0;
        try {
            while (end < needed) {
                if (gathering && drained && needed <= BUFFER_BYTES) {
                    LockSupport.parkNanos(GATHER_NANOS);
                }
                if (end == bytes.length) {
                    // In steps, so that only bytes that really come can take memory.
                    compact((int) Math.min(needed, 4L * bytes.length));
                }
                began = System.nanoTime();
                int room = Math.min(bytes.length, Math.max(needed, BUFFER_BYTES)) - end;
                int count = socket.getInputStream().read(bytes, end, room);
                if (count < 0) {
                    throw new EOFException("the server closed it");
                }
                end += count;
                drained = count < room;
                silence = Duration.ZERO;
            }
            return true;
        } catch (SocketTimeoutException e) {
            silence = silence.plusNanos(System.nanoTime() - began);
            return false;
        } catch (IOException e) {
            throw lost(e);
        }
    }

    /** Moves what has arrived to the front of a buffer of this size. */
    private void compact(int capacity) {
        byte[] from = bytes;
        if (capacity != bytes.length) {
            bytes = new byte[capacity];
            buffer = ByteBuffer.wrap(bytes);
        }
        System.arraycopy(from, start, bytes, 0, end - start);
        end -= start;
        start = 0;
    }

    private static SQLException lost(IOException origin) {
        return new SQLException("the connection was lost: " + origin.getMessage(), "08006", origin);
    }
}
