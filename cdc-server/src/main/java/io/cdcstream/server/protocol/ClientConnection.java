package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.server.net.Link;
import io.cdcstream.server.session.Client;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Session;
import io.cdcstream.server.session.SqlFailure;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client, from greeting to goodbye.
 *
 * <p>Commands run on a second thread while this one keeps reading, so that a client that vanishes is noticed at once
 * and its statement cancelled.
 */
final class ClientConnection {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    /** How far reading runs ahead of answering, in kilobytes; a request counts as at least one and at most half. */
    private static final int READ_AHEAD = 256;

    private final Link link;
    private final MySqlProtocol protocol;
    private final Engine engine;
    private final Packets packets;
    private final long id;
    private final Semaphore room = new Semaphore(READ_AHEAD);

    ClientConnection(Link link, MySqlProtocol protocol) {
        this.link = link;
        this.protocol = protocol;
        this.engine = protocol.engine();
        this.packets = new Packets(link.in(), link.out());
        this.id = engine.nextClientId();
    }

    void run() throws IOException {
        try {
            link.closeAfter(engine.limits().loginTime());
            Handshake.Login login = new Handshake(link, packets, protocol).perform(id);
            link.keepOpen();
            serve(login);
        } catch (RuntimeException e) {
            SqlFailure failure = SqlFailure.from(e);
            packets.write(Replies.error(failure, failure.getMessage().getBytes(UTF_8)));
            packets.flush();
        }
    }

    private void serve(Handshake.Login login) throws IOException {
        Client client =
                new Client(id, login.account(), link.address(), link.cipher(), login.characterSet(), link::close);
        try (Session session = engine.newSession(client)) {
            if (!login.database().isEmpty()) {
                session.use(login.database());
            }
            Replies replies = new Replies(packets, session, login);
            replies.ok();
            packets.flush();
            try (Commands commands = new Commands(engine, session, replies, login.capabilities())) {
                readCommands(session, commands);
            }
        }
    }

    private void readCommands(Session session, Commands commands) throws IOException {
        ExecutorService worker = Executors.newSingleThreadExecutor(task -> new Thread(task, "cdc-client-" + id));
        try {
            while (true) {
                link.awaitRequest(session.variables().readTime());
                Packets.Request request = packets.read(session.statementBytes());
                byte[] payload = request.payload();
                if (Arrays.equals(payload, new byte[] {Commands.QUIT})) {
                    return;
                }
                int share = payload == null ? 1 : Math.min(1 + payload.length / 1024, READ_AHEAD / 2);
                awaitRoom(share);
                worker.execute(() -> answer(session, commands, request, share));
            }
        } finally {
            link.close();
            try {
                session.abandon();
            } finally {
                room.acquireUninterruptibly(READ_AHEAD);
                worker.shutdown();
            }
        }
    }

    private void awaitRoom(int share) throws IOException {
        try {
            while (!room.tryAcquire(share, 1, TimeUnit.SECONDS)) {
                if (link.isClosed()) {
                    throw new IOException("The connection was closed");
                }
            }
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    private void answer(Session session, Commands commands, Packets.Request request, int share) {
        boolean answered = false;
        try {
            link.limitWrites(session.variables().writeTime());
            packets.replyTo(request);
            commands.answer(request);
            packets.flush();
            answered = true;
        } catch (IOException e) {
            LOG.debug("Connection {} cannot be written to: {}", id, e.toString());
        } finally {
            if (!answered) {
                link.close();
            }
            room.release(share);
        }
    }
}
