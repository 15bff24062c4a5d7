package io.cdcstream.server.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts a limited number of clients on one port, gives each a thread, and drops those that overstay a time limit. */
public final class Listener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    private static final int BACKLOG = 256;
    private static final int CHECK_MILLIS = 500;
    private static final Duration CLOSING_TIME = Duration.ofSeconds(20);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private final ServerSocket port;
    private final Map<Link, Thread> links = new ConcurrentHashMap<>();
    private @Nullable Thread acceptor;

    /** What is spoken on a port. The listener closes the link after either call. */
    public interface Protocol {
        /** For the names of threads. */
        String name();

        int mostConnections();

        /** Returns soon after the link is closed. */
        void serve(Link link) throws IOException;

        /** Tells a client that there are too many. Must not wait for it. */
        void refuse(Link link) throws IOException;
    }

    private Listener(ServerSocket port) {
        this.port = port;
    }

    /** Takes the port, so that a clash shows before anything else starts. Clients wait until {@link #serve}. */
    public static Listener bind(InetSocketAddress address) throws IOException {
        ServerSocket port = new ServerSocket(address.getPort(), BACKLOG, address.getAddress());
        port.setSoTimeout(CHECK_MILLIS);
        return new Listener(port);
    }

    public int port() {
        return port.getLocalPort();
    }

    public void serve(Protocol protocol) {
        acceptor = new Thread(() -> acceptAll(protocol), "cdc-" + protocol.name() + "-listener");
        acceptor.start();
    }

    private void acceptAll(Protocol protocol) {
        while (!port.isClosed()) {
            links.keySet().forEach(Link::closeIfOverdue);
            try {
                admit(port.accept(), protocol);
            } catch (SocketTimeoutException quiet) {
                // Only a chance to check the time limits.
            } catch (IOException e) {
                if (!port.isClosed()) {
                    LOG.warn("Cannot accept a connection: {}", e.getMessage());
                    LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
                }
            }
        }
    }

    private void admit(Socket socket, Protocol protocol) throws IOException {
        boolean admitted = false;
        try {
            Link link = new Link(socket);
            if (links.size() >= protocol.mostConnections()) {
                protocol.refuse(link);
                return;
            }
            Thread thread = new Thread(() -> converse(link, protocol), "cdc-" + protocol.name() + "-client");
            thread.setDaemon(true);
            links.put(link, thread);
            thread.start();
            admitted = true;
        } catch (IOException e) {
            LOG.debug("A client left before it was answered", e);
        } finally {
            if (!admitted) {
                socket.close();
            }
        }
    }

    private void converse(Link link, Protocol protocol) {
        try (link) {
            protocol.serve(link);
        } catch (IOException e) {
            LOG.debug("The connection of {} ended: {}", link.address(), e.toString());
        } finally {
            links.remove(link);
        }
    }

    /** Stops accepting, drops all clients and waits for their threads to end. */
    @Override
    public void close() {
        try {
            port.close();
            if (acceptor != null) {
                acceptor.join();
            }
            links.keySet().forEach(Link::close);
            long deadline = System.nanoTime() + CLOSING_TIME.toNanos();
            for (Thread thread : links.values()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (IOException e) {
            LOG.warn("Cannot close the port: {}", e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
