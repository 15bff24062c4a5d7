package io.cdcstream.testing.doris.wire;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A loopback port with a thread for each connection. While stopped it refuses connections, but keeps its number. */
public final class Listener implements AutoCloseable {
    public interface Handler {
        void serve(Socket socket) throws IOException;
    }

    private final Handler handler;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private int port;
    private @Nullable ServerSocket server;
    private @Nullable Thread acceptor;
    private @Nullable Socket placeholder;

    public Listener(Handler handler) {
        this.handler = handler;
    }

    public synchronized int port() {
        return port;
    }

    public synchronized boolean isUp() {
        return server != null;
    }

    public synchronized Listener start() {
        close();
        try {
            ServerSocket bound = new ServerSocket(port, 100, InetAddress.getLoopbackAddress());
            server = bound;
            port = bound.getLocalPort();
            acceptor = inBackground(() -> accept(bound));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public synchronized Listener stop() {
        close();
        try {
            Socket bound = new Socket();
            placeholder = bound;
            bound.setReuseAddress(true);
            bound.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            port = bound.getLocalPort();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept(ServerSocket bound) {
        try {
            while (true) {
                Socket socket = bound.accept();
                sockets.add(socket);
                inBackground(() -> serve(socket));
            }
        } catch (IOException e) {
            if (!bound.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            handler.serve(socket);
        } catch (IOException e) {
            // The client has gone, or a fault has cut it off.
        } finally {
            sockets.remove(socket);
        }
    }

    /** Takes the server's side of a TLS handshake on an open connection. */
    public static Socket secure(Socket socket, SSLContext tls) throws IOException {
        return tls.getSocketFactory().createSocket(socket, null, true);
    }

    private static Thread inBackground(Runnable work) {
        Thread thread = new Thread(work, "doris-stand-in");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public synchronized void close() {
        try {
            if (server != null) {
                server.close();
                // The port is free only once the thread has left accept().
                requireNonNull(acceptor).join();
                server = null;
            }
            if (placeholder != null) {
                placeholder.close();
            }
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
