package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.ConnectionImpl;
import com.mysql.cj.jdbc.ServerPreparedStatement;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.protocol.FullReadInputStream;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.result.Field;
import io.cdcstream.data.Rows;
import io.cdcstream.source.TableScanner.Outcome;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Decodes the rows of a streamed result straight from the bundled driver's connection, at a fraction of the cost of its
 * getters. The driver still sends the query, and reads the packet that ends the rows, be it an error.
 */
final class RowPackets {
    private static final int ROW = 0;
    /** The byte that marks a row, and two unused bits. */
    private static final int BITS_BEFORE_NULLS = 8 + 2;

    private final List<SentColumn> columns;

    RowPackets(List<SentColumn> columns) {
        this.columns = columns;
    }

    /** A driver from {@code driver_url} has classes of its own. A compressed stream cannot be read ahead. */
    static boolean suit(Connection connection) {
        return connection instanceof ConnectionImpl bundled
                && !bundled.getPropertySet()
                        .getBooleanProperty(PropertyKey.useCompression)
                        .getValue();
    }

    /** Where the server will not prepare a statement, the driver sends it as text, and gets text back. */
    static boolean suit(PreparedStatement statement) {
        return statement instanceof ServerPreparedStatement;
    }

    String selectList() {
        return columns.stream().map(SentColumn::expression).collect(joining(", "));
    }

    /** Unless the outcome is complete, the connection cannot be used again. */
    Outcome read(Connection connection, ResultSet result, Rows into, long byteLimit) throws SQLException {
        Field[] fields = ((ResultSetImpl) result).getColumnDefinition().getFields();
        ValueDecoder[] decoders = new ValueDecoder[columns.size()];
        for (int i = 0; i < decoders.length; i++) {
            Optional<ValueDecoder> decoder = columns.get(i).decoder().apply(fields[i]);
            if (decoder.isEmpty()) {
                return Outcome.SCHEMA_CHANGED;
            }
            decoders[i] = decoder.get();
        }
        SocketConnection socket =
                ((ConnectionImpl) connection).getSession().getProtocol().getSocketConnection();
        try {
            PacketPayload packets = new PacketPayload(socket.getMysqlInput());
            ByteReader end = readRows(packets, decoders, fields.length, into, byteLimit);
            if (isRow(end)) {
                return Outcome.TOO_LARGE;
            }
            giveBack(end, socket, result);
            return Outcome.COMPLETE;
        } catch (IOException e) {
            throw new SQLException("Communications link failure", "08S01", e);
        }
    }

    /** Gives the first packet that it did not decode. */
    private static ByteReader readRows(
            PacketPayload packets, ValueDecoder[] decoders, int fields, Rows into, long byteLimit) throws IOException {
        while (true) {
            packets.nextPacket();
            ByteReader packet = packets.rest();
            if (!isRow(packet) || into.byteSize() > byteLimit) {
                return packet;
            }
            ValueDecoder.readRow(decoders, packet, BITS_BEFORE_NULLS, BITS_BEFORE_NULLS + fields, into);
        }
    }

    private static boolean isRow(ByteReader packet) {
        return packet.peek() == ROW;
    }

    private static void giveBack(ByteReader end, SocketConnection socket, ResultSet result)
            throws IOException, SQLException {
        byte[] packet = ByteBuffer.allocate(PacketPayload.HEADER_BYTES + end.remaining())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(end.remaining())
                .put(end.array(), end.position(), end.remaining())
                .array();
        FullReadInputStream wire = socket.getMysqlInput();
        socket.setMysqlInput(new FullReadInputStream(new SequenceInputStream(new ByteArrayInputStream(packet), wire)));
        if (result.next()) {
            throw new SQLException("The server ended a result with a packet of an unknown kind", "08S01");
        }
        socket.setMysqlInput(wire);
    }
}
