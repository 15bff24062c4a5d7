package io.cdcstream.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A loopback port that leads to a server over a link that a test can make slow. */
public final class FaultProxy implements AutoCloseable {
    private final SourceServer server;
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile Duration latency = Duration.ZERO;

    public FaultProxy(SourceServer server) throws IOException {
        this.server = server;
        this.listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
        inBackground(this::accept);
    }

    public String jdbcUrl(TestDatabase database) {
        return server.engine().jdbcUrl(Ports.LOOPBACK, listener.getLocalPort(), database.name());
    }

    /** Holds back every answer of the server for this long, on open connections too. */
    public void setLatency(Duration latency) {
        this.latency = latency;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = track(listener.accept());
                Socket upstream = track(new Socket(server.host(), server.port()));
                inBackground(() -> pump(client, upstream, () -> Duration.ZERO));
                inBackground(() -> pump(upstream, client, () -> latency));
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Socket track(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        sockets.add(socket);
        return socket;
    }

    private void pump(Socket from, Socket to, Supplier<Duration> delay) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            InputStream input = from.getInputStream();
            for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
                TimeUnit.NANOSECONDS.sleep(delay.get().toNanos());
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException | InterruptedException e) {
            // One end has gone, and closing the other passes that on.
        } finally {
            sockets.remove(from);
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
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
