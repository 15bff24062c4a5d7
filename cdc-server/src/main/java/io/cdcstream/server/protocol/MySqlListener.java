package io.cdcstream.server.protocol;

import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts MySQL clients on one port. */
public final class MySqlListener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlListener.class);
    private static final int BACKLOG = 256;
    private static final Duration CLOSING_TIME = Duration.ofSeconds(20);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private final ServerSocket listener;
    private final Map<ClientConnection, Thread> connections = new ConcurrentHashMap<>();
    private @Nullable Thread acceptor;

    private MySqlListener(ServerSocket listener) {
        this.listener = listener;
    }

    /** Takes the port, so that a clash shows before anything else starts. Clients wait until {@link #serve}. */
    public static MySqlListener bind(InetSocketAddress address) throws IOException {
        return new MySqlListener(new ServerSocket(address.getPort(), BACKLOG, address.getAddress()));
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void serve(Engine engine, Secret password) {
        acceptor = new Thread(() -> acceptAll(engine, password), "cdc-listener");
        acceptor.start();
    }

    private void acceptAll(Engine engine, Secret password) {
        while (!listener.isClosed()) {
            try {
                admit(listener.accept(), engine, password);
            } catch (IOException e) {
                if (!listener.isClosed()) {
                    LOG.warn("Cannot accept a connection: {}", e.getMessage());
                    LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
                }
            }
        }
    }

    private void admit(Socket socket, Engine engine, Secret password) {
        if (connections.size() >= engine.limits().connections()) {
            refuse(socket, engine.limits().connections());
            return;
        }
        ClientConnection connection = new ClientConnection(socket, engine, password);
        Thread thread = new Thread(
                () -> {
                    try {
                        connection.run();
                    } finally {
                        connections.remove(connection);
                    }
                },
                connection.threadName());
        thread.setDaemon(true);
        connections.put(connection, thread);
        thread.start();
    }

    private static void refuse(Socket socket, int limit) {
        try (socket) {
            Packets packets = new Packets(socket);
            packets.write(Replies.errorBeforeGreeting(new SqlFailure(
                    SqlError.TOO_MANY_CONNECTIONS,
                    "Too many connections: the server takes %d. Close some.".formatted(limit))));
            packets.flush();
        } catch (IOException e) {
            LOG.debug("A refused client left first", e);
        }
    }

    /** Stops accepting, cancels all statements and waits for their connections to end. */
    @Override
    public void close() {
        try {
            listener.close();
            if (acceptor != null) {
                acceptor.join();
            }
            connections.keySet().forEach(ClientConnection::disconnect);
            long deadline = System.nanoTime() + CLOSING_TIME.toNanos();
            for (Thread thread : connections.values()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (IOException e) {
            LOG.warn("Cannot close the port: {}", e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
