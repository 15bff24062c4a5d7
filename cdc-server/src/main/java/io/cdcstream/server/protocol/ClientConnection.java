package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.server.session.Client;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Session;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client, from greeting to goodbye.
 *
 * <p>Commands run on a second thread while this one keeps reading, so that a client that vanishes is noticed at once
 * and its statement cancelled.
 */
final class ClientConnection implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    private final Socket socket;
    private final Engine engine;
    private final Secret password;
    private final long id;
    private final Semaphore idle = new Semaphore(1);
    private volatile @Nullable Session session;

    ClientConnection(Socket socket, Engine engine, Secret password) {
        this.socket = socket;
        this.engine = engine;
        this.password = password;
        this.id = engine.nextClientId();
    }

    String threadName() {
        return "cdc-client-" + id;
    }

    @Override
    public void run() {
        try {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            Packets packets = new Packets(socket);
            try {
                serve(packets, logIn(packets));
            } catch (RuntimeException e) {
                SqlFailure failure = SqlFailure.from(e);
                packets.write(Replies.error(failure, failure.getMessage().getBytes(UTF_8)));
                packets.flush();
            }
        } catch (IOException e) {
            LOG.debug("Connection {} ended", id, e);
        } finally {
            closeSocket();
        }
    }

    /** Drops the connection and cancels its statement, from any thread. */
    void disconnect() {
        closeSocket();
        Session current = session;
        if (current != null) {
            current.abandon();
        }
    }

    private Handshake.Login logIn(Packets packets) throws IOException {
        Future<?> deadline = engine.timer()
                .schedule(this::closeSocket, engine.limits().loginTime().toMillis(), TimeUnit.MILLISECONDS);
        try {
            return new Handshake(packets).perform(id, password, host());
        } finally {
            deadline.cancel(false);
        }
    }

    private void serve(Packets packets, Handshake.Login login) throws IOException {
        Client client = new Client(id, host() + ":" + socket.getPort(), login.characterSet(), this::closeSocket);
        try (Session opened = engine.newSession(client)) {
            session = opened;
            if (!login.database().isEmpty()) {
                opened.use(login.database());
            }
            Replies replies = new Replies(packets, opened, login);
            replies.ok();
            packets.flush();
            try (Commands commands = new Commands(engine, opened, replies, login.capabilities())) {
                readCommands(packets, commands);
            }
        }
    }

    private void readCommands(Packets packets, Commands commands) throws IOException {
        ExecutorService worker = Executors.newSingleThreadExecutor(task -> new Thread(task, threadName() + "-work"));
        try {
            while (true) {
                Packets.Request request = packets.read(engine.limits().statementBytes());
                if (Arrays.equals(request.payload(), new byte[] {Commands.QUIT})) {
                    return;
                }
                idle.acquireUninterruptibly();
                worker.execute(() -> answer(packets, commands, request));
            }
        } catch (IOException e) {
            disconnect();
            throw e;
        } finally {
            idle.acquireUninterruptibly();
            worker.shutdown();
        }
    }

    private void answer(Packets packets, Commands commands, Packets.Request request) {
        boolean answered = false;
        try {
            packets.replyTo(request);
            commands.answer(request);
            packets.flush();
            answered = true;
        } catch (IOException e) {
            LOG.debug("Connection {} cannot be written to", id, e);
        } finally {
            if (!answered) {
                closeSocket();
            }
            idle.release();
        }
    }

    private String host() {
        return socket.getInetAddress().getHostAddress();
    }

    private void closeSocket() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Connection {} did not close cleanly", id, e);
        }
    }
}
