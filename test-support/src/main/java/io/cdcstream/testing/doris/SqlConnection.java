package io.cdcstream.testing.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.testing.Ports;
import io.cdcstream.testing.doris.sql.Result;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.wire.MysqlChannel;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** Serves one client of a frontend's SQL port. */
final class SqlConnection {
    private static final AtomicInteger IDS = new AtomicInteger();
    private static final int QUIT = 1;
    private static final int USE = 2;
    private static final int QUERY = 3;
    private static final int PING = 14;

    private final Cluster cluster;
    private final Socket socket;
    private final Optional<SSLContext> tls;
    private final MysqlChannel channel;
    private final Session session;

    SqlConnection(Cluster cluster, Socket socket, Optional<SSLContext> tls) {
        this.cluster = cluster;
        this.socket = socket;
        this.tls = tls;
        this.channel = new MysqlChannel(socket);
        this.session = new Session(cluster);
    }

    void serve() throws IOException {
        MysqlChannel.Login login = channel.greet(IDS.incrementAndGet(), cluster.password, tls);
        if (!login.user().equals(Cluster.USER) || !login.passwordMatches()) {
            channel.error(
                    1045,
                    "28000",
                    "Access denied for user '%s@%s' (using password: YES)".formatted(login.user(), Ports.LOOPBACK));
            return;
        }
        if (!answer(login.database().isEmpty() ? PING : USE, login.database())) {
            return;
        }
        for (ByteBuffer packet = channel.read(); packet.get(0) != QUIT; packet = channel.read()) {
            answer(packet.get(), UTF_8.decode(packet).toString());
        }
    }

    /** Gives whether the command succeeded. */
    private boolean answer(int command, String argument) throws IOException {
        try {
            Reply reply = switch (command) {
                case PING -> Reply.OK;
                case USE -> execute("USE `" + argument.replace("`", "``") + "`");
                case QUERY -> execute(argument);
                default -> throw DorisError.unknown("the MySQL command " + command);
            };
            if (reply instanceof Reply.Rows rows) {
                channel.rows(rows.result());
            } else if (reply instanceof Reply.Done done) {
                channel.ok(done.affectedRows(), done.warnings(), done.info());
            }
            return true;
        } catch (DorisError e) {
            channel.error(1105, "HY000", cluster.noted(e, argument).detail());
            return false;
        }
    }

    private Reply execute(String sql) throws IOException {
        cluster.statements.add(sql);
        cluster.faults.pass(Step.BEFORE_STATEMENT, sql, socket);
        DorisError.require(!cluster.faults.denies(sql), "Access denied; you need a privilege for this operation");
        Tokens tokens = new Tokens(sql);
        Reply reply = tokens.accept("INSERT INTO")
                ? new Insert(session, tokens).run(socket)
                : cluster.locked(() -> executeAtOnce(tokens));
        cluster.faults.pass(Step.AFTER_STATEMENT, sql, socket);
        return reply;
    }

    private Reply executeAtOnce(Tokens tokens) {
        Reply reply = Reply.OK;
        if (tokens.at("SELECT") || tokens.at("WITH") || tokens.at("(")) {
            long limit = tokens.hasAhead("LIMIT")
                    ? Long.MAX_VALUE
                    : Long.parseLong(session.variables.get("sql_select_limit"));
            Result result = cluster.engine.query(tokens, session);
            reply = new Reply.Rows(new Result(
                    result.fields(), result.rows().stream().limit(limit).toList()));
        } else if (tokens.at("SHOW") || tokens.at("DESC") || tokens.at("DESCRIBE")) {
            reply = new Reply.Rows(new ShowStatements(session, tokens).run());
        } else if (tokens.accept("USE")) {
            session.use(tokens.name());
        } else if (tokens.accept("SET")) {
            session.variables.set(tokens);
        } else if (tokens.accept("DELETE FROM")) {
            Table table = session.table(tokens);
            tokens.expect("WHERE");
            table.delete(cluster.engine.matching(table, tokens, session));
        } else if (Stream.of("SYNC", "COMMIT", "ROLLBACK").noneMatch(tokens::accept)) {
            new SchemaStatements(session, tokens).run();
        }
        tokens.expectEnd();
        return reply;
    }
}
