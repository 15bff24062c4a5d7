package io.cdcstream.server.protocol;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Session;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.Script;
import java.io.IOException;
import java.util.List;

/** Carries out the commands of a client that has logged in. */
final class Commands implements AutoCloseable {
    static final int QUIT = 0x01;

    private static final int INIT_DB = 0x02;
    private static final int QUERY = 0x03;
    private static final int FIELD_LIST = 0x04;
    private static final int STATISTICS = 0x09;
    private static final int PROCESS_KILL = 0x0C;
    private static final int PING = 0x0E;
    private static final int STMT_PREPARE = 0x16;
    private static final int STMT_EXECUTE = 0x17;
    private static final int STMT_SEND_LONG_DATA = 0x18;
    private static final int STMT_CLOSE = 0x19;
    private static final int STMT_RESET = 0x1A;
    private static final int SET_OPTION = 0x1B;
    private static final int STMT_FETCH = 0x1C;
    private static final int RESET_CONNECTION = 0x1F;

    private static final int CURSOR_REQUESTED = 1;

    private final Engine engine;
    private final Session session;
    private final Replies replies;
    private final PreparedQueries prepared;
    private boolean multiStatements;

    Commands(Engine engine, Session session, Replies replies, Capabilities capabilities) {
        this.engine = engine;
        this.session = session;
        this.replies = replies;
        this.prepared = new PreparedQueries(session.statementBytes());
        this.multiStatements = capabilities.has(Capabilities.MULTI_STATEMENTS);
    }

    void answer(Packets.Request request) throws IOException {
        int command = -1;
        session.diagnostics().beginCommand();
        try {
            byte[] payload = request.payload();
            if (payload == null) {
                throw new SqlFailure(
                        SqlError.PACKET_TOO_LARGE,
                        "The statement is longer than max_allowed_packet, %d bytes. Split it."
                                .formatted(session.statementBytes()));
            }
            PayloadReader in = new PayloadReader(payload);
            command = in.int1();
            dispatch(command, in);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
            SqlFailure failure = SqlFailure.from(e);
            session.diagnostics().fail(failure);
            // The client reads no reply to these two, and would take it for that of its next command.
            if (command != STMT_SEND_LONG_DATA && command != STMT_CLOSE) {
                replies.error(failure);
            }
        }
    }

    private void dispatch(int command, PayloadReader in) throws IOException {
        switch (command) {
            case QUERY -> query(in.rest());
            case STMT_PREPARE -> prepare(session.decode(in.rest()));
            case STMT_EXECUTE -> execute(in);
            case STMT_FETCH -> replies.fetch(prepared.get(in.int4()).cursor(), in.unsigned(4));
            case STMT_SEND_LONG_DATA -> prepared.appendLongData(in.int4(), in.int2(), in.rest());
            case STMT_CLOSE -> prepared.remove(in.int4());
            case FIELD_LIST -> {
                String table = session.decode(in.terminated());
                replies.fieldList(table, session.describe("SELECT * FROM " + Quoting.name(table)));
            }
            case STATISTICS -> {
                Engine.Statistics now = engine.statistics();
                replies.text("Uptime: %s  Threads: %s  Questions: %s"
                        .formatted(now.uptime().toSeconds(), now.sessions(), now.statements()));
            }
            case SET_OPTION -> {
                multiStatements = in.int2() == 0;
                replies.end();
            }
            default -> {
                perform(command, in);
                replies.ok();
            }
        }
    }

    /** The commands whose whole reply is OK. */
    private void perform(int command, PayloadReader in) {
        switch (command) {
            case PING -> {}
            case INIT_DB -> {
                byte[] name = in.rest();
                session.noticeUtf8(name);
                session.use(session.decode(name));
            }
            case STMT_RESET -> prepared.get(in.int4()).reset();
            case PROCESS_KILL -> engine.kill(session.client(), in.unsigned(4), false);
            case RESET_CONNECTION -> {
                prepared.clear();
                session.reset();
            }
            default ->
                throw new SqlFailure(
                        SqlError.UNKNOWN_COMMAND, "The protocol command 0x%02X is not supported.".formatted(command));
        }
    }

    private void query(byte[] bytes) throws IOException {
        session.noticeUtf8(bytes);
        String text = session.decode(bytes);
        List<Script.Statement> statements = split(text, multiStatements);
        if (statements.isEmpty()) {
            if (text.contains("/*!")) {
                session.diagnostics().warn("Nothing ran: /*! ... */ is an ordinary comment here, as in Doris.");
            }
            replies.ok();
        }
        for (int i = 0; i < statements.size(); i++) {
            boolean more = i + 1 < statements.size();
            session.execute(statements.get(i).sql(), result -> replies.result(result, false, more));
            session.diagnostics().beginCommand();
        }
    }

    private static List<Script.Statement> split(String text, boolean severalAllowed) {
        if (text.isBlank()) {
            throw emptyQuery();
        }
        List<Script.Statement> statements = Script.split(text);
        if (statements.size() > 1 && !severalAllowed) {
            throw new SqlFailure(
                    SqlError.SYNTAX,
                    ("A second statement begins on line %d. Send one at a time, or allow several (in JDBC:"
                                    + " allowMultiQueries=true, and no prepared statement).")
                            .formatted(statements.get(1).line()));
        }
        return statements;
    }

    private static SqlFailure emptyQuery() {
        return new SqlFailure(SqlError.EMPTY_QUERY, "Query was empty.");
    }

    private void prepare(String text) throws IOException {
        PreparedQuery query = new PreparedQuery(split(text, false).stream()
                .findFirst()
                .orElseThrow(Commands::emptyQuery)
                .sql());
        List<Column> columns;
        try {
            columns = query.withNulls().map(session::describe).orElse(List.of());
        } catch (CdcException e) {
            if (query.parameterCount() == 0 || e.code() == ErrorCode.UNKNOWN_TABLE) {
                throw e;
            }
            // NULL does not fit every place, such as LIMIT ?. Each execution sends its columns anyway.
            columns = List.of();
        }
        replies.prepared(prepared.add(query), query.parameterCount(), columns);
    }

    private void execute(PayloadReader in) throws IOException {
        PreparedQuery query = prepared.get(in.int4());
        boolean cursor = (in.int1() & CURSOR_REQUESTED) != 0;
        in.int4(); // the iteration count, always 1
        session.execute(query.bind(in, session::decode), result -> {
            if (cursor && result instanceof Result.Table table) {
                replies.openCursor(table, query);
            } else {
                replies.result(result, true, false);
            }
        });
    }

    @Override
    public void close() {
        prepared.clear();
    }
}
