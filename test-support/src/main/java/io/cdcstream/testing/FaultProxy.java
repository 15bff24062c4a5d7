package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A loopback port that leads to a server over a link that a test can slow down, cut or silence. */
public final class FaultProxy implements AutoCloseable {
    /** What can befall a connection. */
    public enum Harm {
        /** Both ends are closed. */
        CUT,
        /** Nothing passes any more, and neither end learns that the other has closed. */
        SILENCE
    }

    private record Ambush(Harm harm, double shareThatPasses) {}

    private record Fuse(Harm harm, long bytes) {
        static final Fuse NONE = new Fuse(Harm.CUT, Long.MAX_VALUE);
    }

    private record Brake(String text, Duration delay) {}

    private volatile InetSocketAddress server;
    private final ServerSocket listener;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Ambush> ambush = new AtomicReference<>();
    private final AtomicInteger harmed = new AtomicInteger();
    private volatile Duration latency = Duration.ZERO;
    private volatile Brake brake = new Brake("", Duration.ZERO);
    private volatile Fuse fuse = Fuse.NONE;

    public FaultProxy(SourceServer server) throws IOException {
        this(new InetSocketAddress(server.host(), server.port()));
    }

    public FaultProxy(MongoServer server) throws IOException {
        this(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
    }

    private FaultProxy(InetSocketAddress server) throws IOException {
        this.server = server;
        this.listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
        inBackground(this::accept);
    }

    public String jdbcUrl(TestDatabase database) {
        return database.server().engine().jdbcUrl(Ports.LOOPBACK, port(), database.name());
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Leads new connections to another server, as a failover does. */
    public void leadTo(SourceServer other) {
        server = new InetSocketAddress(other.host(), other.port());
    }

    /** Holds back every answer of the server for this long, on open connections too. */
    public void setLatency(Duration latency) {
        this.latency = latency;
    }

    /** Holds back each request with this text in it for this long, in place of any earlier such rule. */
    public void delayRequests(String text, Duration delay) {
        brake = new Brake(text, delay);
    }

    public void harmAll(Harm harm) {
        links.forEach(link -> link.suffer(harm));
    }

    /** Befalls the next connection on which the server sends, after this share (below 1) of what it sent. */
    public void harmNextAnswer(Harm harm, double shareThatPasses) {
        ambush.set(new Ambush(harm, shareThatPasses));
    }

    /** Befalls each connection that is made from now on, once the server has sent this many bytes on it. */
    public void harmNewConnections(Harm harm, long afterBytes) {
        fuse = new Fuse(harm, afterBytes);
    }

    /** Until {@link #heal}, a new connection is accepted and then hears nothing. */
    public void silenceNewConnections() {
        harmNewConnections(Harm.SILENCE, 0);
    }

    /** How many connections have been cut or silenced so far. */
    public int harmed() {
        return harmed.get();
    }

    /** How many silenced connections their client has yet to give up. */
    public long unnoticed() {
        return links.stream()
                .filter(link -> link.silent && !link.client.isClosed())
                .count();
    }

    /** Harms no more connections. Those that are silent stay so. */
    public void disarm() {
        ambush.set(null);
        fuse = Fuse.NONE;
    }

    /** Harms no more connections, and closes the silent ones. */
    public void heal() {
        disarm();
        links.stream().filter(link -> link.silent).forEach(Link::close);
    }

    private void accept() {
        try {
            while (true) {
                Link link = new Link(listener.accept());
                links.add(link);
                inBackground(link::run);
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "fault-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        links.forEach(Link::close);
    }

    private final class Link {
        final Socket client;
        final Socket upstream = new Socket();
        final Fuse ownFuse = fuse;
        volatile boolean silent;
        long answered;

        Link(Socket client) {
            this.client = client;
        }

        void run() {
            try {
                upstream.connect(server);
                client.setTcpNoDelay(true);
                upstream.setTcpNoDelay(true);
            } catch (IOException e) {
                close();
                return;
            }
            inBackground(() -> pump(upstream, client, true));
            pump(client, upstream, false);
        }

        private void pump(Socket from, Socket to, boolean answers) {
            byte[] buffer = new byte[1 << 16];
            try (from) {
                InputStream input = from.getInputStream();
                for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
                    if (answers) {
                        TimeUnit.NANOSECONDS.sleep(latency.toNanos());
                    } else if (new String(buffer, 0, length, ISO_8859_1).contains(brake.text())) {
                        TimeUnit.NANOSECONDS.sleep(brake.delay().toNanos());
                    }
                    if (silent) {
                        continue;
                    }
                    if (answers) {
                        answer(buffer, length);
                    } else {
                        to.getOutputStream().write(buffer, 0, length);
                    }
                }
            } catch (IOException | InterruptedException e) {
                // One end has gone, and closing the other passes that on.
            } finally {
                if (!silent) {
                    close();
                }
            }
        }

        private void answer(byte[] buffer, int length) throws IOException {
            Ambush met = ambush.getAndSet(null);
            int allowed = met == null ? length : (int) (length * met.shareThatPasses());
            int passing = (int) Math.min(allowed, ownFuse.bytes() - answered);
            client.getOutputStream().write(buffer, 0, passing);
            answered += passing;
            if (passing < length) {
                suffer(met == null ? ownFuse.harm() : met.harm());
            }
        }

        void suffer(Harm harm) {
            if (harm == Harm.CUT) {
                close();
            } else {
                silent = true;
            }
            harmed.incrementAndGet();
        }

        void close() {
            try (client;
                    upstream) {
                links.remove(this);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
