package io.cdcstream.server.protocol;

import io.cdcstream.server.net.Link;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the SQL port speaks. With a certificate, it takes only clients that use TLS. */
public record MySqlProtocol(
        Engine engine, Passwords passwords, @Nullable ServerCertificate certificate) implements Listener.Protocol {
    @Override
    public String name() {
        return "sql";
    }

    @Override
    public int mostConnections() {
        return engine.limits().connections();
    }

    @Override
    public void serve(Link link) throws IOException {
        new ClientConnection(link, this).run();
    }

    @Override
    public void refuse(Link link) throws IOException {
        Packets packets = new Packets(link.in(), link.out());
        packets.write(Replies.errorBeforeGreeting(new SqlFailure(
                SqlError.TOO_MANY_CONNECTIONS,
                "Too many connections: the server takes %d. Close some.".formatted(mostConnections()))));
        packets.flush();
    }
}
