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
    private static final int CURSOR_EXISTS = 1 << 6;
    private static final int LAST_ROW_SENT = 1 << 7;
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
        ok(OK, 0, 0);
    }

    void result(Result result, boolean binary, boolean moreResults) throws IOException {
        int flags = moreResults ? MORE_RESULTS : 0;
        if (result instanceof Result.Table table) {
            packets.write(new Payload().lengthEncoded(table.columns().size()));
            columns(table.columns(), flags);
            rows(table, binary);
            end(flags);
        } else {
            ok(OK, ((Result.Done) result).affectedRows(), flags);
        }
    }

    /** Sends the columns, and leaves the rows with the statement for {@link #fetch}. */
    void openCursor(Result.Table table, PreparedQuery owner) throws IOException {
        RowEncoder encoder =
                new RowEncoder(table.columns(), true, characterSet().charset());
        owner.keep(CursorSpool.of(table.cursor(), encoder));
        warnOfLostCharacters(encoder);
        packets.write(new Payload().lengthEncoded(table.columns().size()));
        definitions(table.columns());
        end(CURSOR_EXISTS);
    }

    void fetch(CursorSpool cursor, long rows) throws IOException {
        for (long sent = 0; sent < rows && cursor.hasNext(); sent++) {
            packets.write(cursor.next());
        }
        end(cursor.hasNext() ? CURSOR_EXISTS : LAST_ROW_SENT);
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
            columns(Collections.nCopies(parameters, new Column("?", DataType.STRING, true)), 0);
        }
        if (!columns.isEmpty()) {
            columns(columns, 0);
        }
    }

    void fieldList(String table, List<Column> columns) throws IOException {
        for (Column column : columns) {
            // This reply ends each definition with a default value, here an empty one.
            packets.write(WireColumn.definition(column, table, characterSet()).lengthEncoded(0));
        }
        end();
    }

    void text(String text) throws IOException {
        packets.write(new Payload().bytes(text.getBytes(US_ASCII)));
    }

    void end() throws IOException {
        end(0);
    }

    private void end(int flags) throws IOException {
        if (login.capabilities().has(Capabilities.DEPRECATE_EOF)) {
            ok(EOF, 0, flags);
        } else {
            packets.write(new Payload().int1(EOF).int2(warningCount()).int2(status(flags)));
        }
    }

    private void definitions(List<Column> columns) throws IOException {
        CharacterSet characterSet = characterSet();
        for (Column column : columns) {
            packets.write(WireColumn.definition(column, "", characterSet));
        }
    }

    private void columns(List<Column> columns, int flags) throws IOException {
        definitions(columns);
        if (!login.capabilities().has(Capabilities.DEPRECATE_EOF)) {
            end(flags);
        }
    }

    private void rows(Result.Table table, boolean binary) throws IOException {
        RowEncoder encoder =
                new RowEncoder(table.columns(), binary, characterSet().charset());
        Result.Cursor cursor = table.cursor();
        for (var row = cursor.next(); row != null; row = cursor.next()) {
            packets.write(encoder.encode(row));
        }
        warnOfLostCharacters(encoder);
    }

    private void warnOfLostCharacters(RowEncoder encoder) {
        if (encoder.lostCharacters()) {
            session.diagnostics()
                    .warn("Characters that %s lacks are shown as ?. To see them, run SET NAMES utf8mb4."
                            .formatted(characterSet().sqlName()));
        }
    }

    private void ok(int header, long affectedRows, int flags) throws IOException {
        packets.write(new Payload()
                .int1(header)
                .lengthEncoded(affectedRows)
                .lengthEncoded(0)
                .int2(status(flags))
                .int2(warningCount()));
    }

    private int status(int flags) {
        return (session.variables().autocommit() ? AUTOCOMMIT : 0)
                | (session.inTransaction() ? IN_TRANSACTION : 0)
                | flags;
    }

    private int warningCount() {
        return session.diagnostics().warnings().size();
    }

    private CharacterSet characterSet() {
        return session.variables().resultCharacterSet();
    }
}
