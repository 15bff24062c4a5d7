package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.server.session.CharacterSet;
import io.cdcstream.server.session.Session;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;

/** Writes the answers to one client's commands. */
final class Replies {
    static final int AUTOCOMMIT = 1 << 1;

    private static final int IN_TRANSACTION = 1;
    private static final int MORE_RESULTS = 1 << 3;
    private static final int OK = 0;
    private static final int EOF = 0xFE;
    private static final int ERROR = 0xFF;
    private static final int LONGEST_WHOLE_MESSAGE = 511;
    private static final String LONG_MESSAGE_NOTE = "[Cut short here; SHOW ERRORS gives all of it] ";

    private final Packets packets;
    private final Session session;
    private final Handshake.Login login;

    Replies(Packets packets, Session session, Handshake.Login login) {
        this.packets = packets;
        this.session = session;
        this.login = login;
    }

    /** Has no SQLSTATE, since the client has not yet said that it understands one. */
    static Payload errorBeforeGreeting(SqlFailure failure) {
        return new Payload()
                .int1(ERROR)
                .int2(failure.number())
                .bytes(failure.getMessage().getBytes(UTF_8));
    }

    static Payload error(SqlFailure failure, byte[] message) {
        return new Payload()
                .int1(ERROR)
                .int2(failure.number())
                .bytes(("#" + failure.state()).getBytes(US_ASCII))
                .bytes(message);
    }

    void error(SqlFailure failure) throws IOException {
        Charset charset = characterSet().charset();
        byte[] message = failure.getMessage().getBytes(charset);
        if (login.cutsMessages() && message.length > LONGEST_WHOLE_MESSAGE) {
            message = (LONG_MESSAGE_NOTE + failure.getMessage()).getBytes(charset);
        }
        packets.write(error(failure, message));
    }

    void ok() throws IOException {
        ok(OK, 0, false);
    }

    void result(Result result, boolean binary, boolean moreResults) throws IOException {
        if (result instanceof Result.Table table) {
            packets.write(new Payload().lengthEncoded(table.columns().size()));
            columns(table.columns(), moreResults);
            rows(table, binary);
            end(moreResults);
        } else {
            ok(OK, ((Result.Done) result).affectedRows(), moreResults);
        }
    }

    void prepared(int id, int parameters, List<Column> columns) throws IOException {
        packets.write(new Payload()
                .int1(OK)
                .int4(id)
                .int2(columns.size())
                .int2(parameters)
                .int1(0)
                .int2(0));
        if (parameters > 0) {
            columns(Collections.nCopies(parameters, new Column("?", DataType.STRING, true)), false);
        }
        if (!columns.isEmpty()) {
            columns(columns, false);
        }
    }

    void fieldList(String table, List<Column> columns) throws IOException {
        for (Column column : columns) {
            // This reply ends each definition with a default value, here an empty one.
            packets.write(Field.definition(column, table, characterSet()).lengthEncoded(0));
        }
        end(false);
    }

    void text(String text) throws IOException {
        packets.write(new Payload().bytes(text.getBytes(US_ASCII)));
    }

    void end(boolean moreResults) throws IOException {
        if (login.capabilities().has(Capabilities.DEPRECATE_EOF)) {
            ok(EOF, 0, moreResults);
        } else {
            packets.write(new Payload().int1(EOF).int2(warningCount()).int2(status(moreResults)));
        }
    }

    private void columns(List<Column> columns, boolean moreResults) throws IOException {
        CharacterSet characterSet = characterSet();
        for (Column column : columns) {
            packets.write(Field.definition(column, "", characterSet));
        }
        if (!login.capabilities().has(Capabilities.DEPRECATE_EOF)) {
            end(moreResults);
        }
    }

    private void rows(Result.Table table, boolean binary) throws IOException {
        RowEncoder encoder =
                new RowEncoder(table.columns(), binary, characterSet().charset());
        Result.Cursor cursor = table.cursor();
        for (var row = cursor.next(); row != null; row = cursor.next()) {
            packets.write(encoder.encode(row));
        }
        if (encoder.lostCharacters()) {
            session.diagnostics()
                    .warn("Characters that %s lacks are shown as ?. To see them, run SET NAMES utf8mb4."
                            .formatted(characterSet().sqlName()));
        }
    }

    private void ok(int header, long affectedRows, boolean moreResults) throws IOException {
        packets.write(new Payload()
                .int1(header)
                .lengthEncoded(affectedRows)
                .lengthEncoded(0)
                .int2(status(moreResults))
                .int2(warningCount()));
    }

    private int status(boolean moreResults) {
        return (session.variables().autocommit() ? AUTOCOMMIT : 0)
                | (session.inTransaction() ? IN_TRANSACTION : 0)
                | (moreResults ? MORE_RESULTS : 0);
    }

    private int warningCount() {
        return session.diagnostics().warnings().size();
    }

    private CharacterSet characterSet() {
        return session.variables().resultCharacterSet();
    }
}
