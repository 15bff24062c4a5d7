package io.cdcstream.server.net;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's connection, which its {@link Listener} closes once a time limit has passed. One thread may read while another writes. */
public final class Link implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final int BUFFER_BYTES = 32 << 10;
    private static final long NEVER = Long.MAX_VALUE;

    private final Socket plain;
    private final long openedNanos = System.nanoTime();
    private Socket socket;
    private InputStream in;
    private OutputStream out;
    private volatile long deadline = NEVER;
    private volatile long writeDeadline = NEVER;
    private volatile Duration writeTime = Duration.ofMinutes(1);

    Link(Socket plain) throws IOException {
        this.plain = plain;
        this.socket = plain;
        plain.setTcpNoDelay(true);
        probeWhenSilent(plain);
        this.in = new BufferedInputStream(plain.getInputStream());
        this.out = new BufferedOutputStream(new Watched(plain.getOutputStream()), BUFFER_BYTES);
    }

    /** Finds a machine that went away without a word in two minutes. The system's default is over two hours. */
    private static void probeWhenSilent(Socket socket) throws IOException {
        socket.setKeepAlive(true);
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 60);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 6);
        }
    }

    /** Takes the server's side of a TLS handshake. The streams are new ones afterwards. */
    public void secure(ServerCertificate certificate) throws IOException {
        InputStream readAhead = new ByteArrayInputStream(in.readNBytes(in.available()));
        SSLSocket secured = (SSLSocket) certificate.context().getSocketFactory().createSocket(plain, readAhead, true);
        secured.startHandshake();
        socket = secured;
        in = new BufferedInputStream(secured.getInputStream());
        out = new BufferedOutputStream(new Watched(secured.getOutputStream()), BUFFER_BYTES);
    }

    /** Empty without TLS. */
    public String cipher() {
        return socket instanceof SSLSocket secured ? secured.getSession().getCipherSuite() : "";
    }

    public InputStream in() {
        return in;
    }

    public OutputStream out() {
        return out;
    }

    public String host() {
        return plain.getInetAddress().getHostAddress();
    }

    public String address() {
        return host() + ":" + plain.getPort();
    }

    /**
     * Waits for a request to begin, and gives its first byte without consuming it.
     *
     * @param readTime how long the client may then fall silent before a read fails
     */
    public int awaitRequest(Duration readTime) throws IOException {
        socket.setSoTimeout(0);
        in.mark(1);
        int first = in.read();
        if (first < 0) {
            throw new EOFException();
        }
        in.reset();
        socket.setSoTimeout(Math.toIntExact(readTime.toMillis()));
        return first;
    }

    /** However busy it is, unless {@link #keepOpen} comes first. */
    public void closeAfter(Duration time) {
        deadline = age() + time.toNanos();
    }

    public void keepOpen() {
        deadline = NEVER;
    }

    /** How long the client may leave what is sent to it unread. */
    public void limitWrites(Duration time) {
        writeTime = time;
    }

    /** Waits for the client to hang up first, since closing on unread input can take the last reply away from it. */
    public void sayGoodbye(Duration time) throws IOException {
        closeAfter(time);
        out.flush();
        socket.shutdownOutput();
        in.transferTo(OutputStream.nullOutputStream());
    }

    void closeIfOverdue() {
        if (age() > writeDeadline && !isClosed()) {
            LOG.warn("Dropping {}, which has not read its reply for {} s", address(), writeTime.toSeconds());
        }
        if (age() > Math.min(deadline, writeDeadline)) {
            close();
        }
    }

    public boolean isClosed() {
        return plain.isClosed();
    }

    /** From any thread. It closes beneath TLS, whose own close would wait for a blocked write. */
    @Override
    public void close() {
        try {
            plain.close();
        } catch (IOException e) {
            LOG.debug("The connection of {} did not close cleanly", address(), e);
        }
    }

    private long age() {
        return System.nanoTime() - openedNanos;
    }

    /** Sockets have no time limit for writes. Pieces are timed apart, so that a slow but steady reader stays. */
    private final class Watched extends FilterOutputStream {
        Watched(OutputStream stream) {
            super(stream);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                for (int done = 0; done < length; done += BUFFER_BYTES) {
                    writeDeadline = age() + writeTime.toNanos();
                    this.out.write(bytes, offset + done, Math.min(BUFFER_BYTES, length - done));
                }
            } finally {
                writeDeadline = NEVER;
            }
        }
    }
}
