package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.source.TableScanner.Outcome;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.StringJoiner;

/** Decodes the answer to a binary COPY: one row in each message, the first after a header, and then a trailer. */
final class CopyRows {
    /** The signature, no flags and an empty extension. */
    private static final ByteBuffer HEADER = ByteBuffer.wrap("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1));

    private static final int TRAILER = -1;
    private static final int NULL = -1;

    private final ColumnDecoder[] decoders;
    private final StringJoiner selectList = new StringJoiner(", ");

    CopyRows(TableSchema table, ZoneId zone) {
        decoders = new ColumnDecoder[table.columns().size()];
        for (int i = 0; i < decoders.length; i++) {
            SourceColumn column = table.columns().get(i);
            ColumnDecoder binary = ColumnTypes.binaryDecoder(column, zone);
            decoders[i] = binary != null ? binary : ColumnTypes.textDecoder(column, zone);
            selectList.add(binary != null ? Sql.name(column.name()) : Sql.outputText(column.name()));
        }
    }

    /** What the COPY must select. */
    String selectList() {
        return selectList.toString();
    }

    Outcome receive(Wire wire, Rows into, long byteLimit) throws SQLException {
        try {
            return receiveRows(wire, into, byteLimit);
        } catch (RuntimeException e) {
            throw Damage.of("a copied row", e);
        }
    }

    private Outcome receiveRows(Wire wire, Rows into, long byteLimit) throws SQLException {
        boolean first = true;
        boolean ended = false;
        for (int type = wire.nextInTime(); type != Wire.READY; type = wire.nextInTime()) {
            if (type != Wire.COPY_DATA) {
                Damage.unless(
                        Wire.isIncidental(type) || (first ? type == Wire.COPY_OUT : ended), "its type is unknown");
                continue;
            }
            ByteBuffer row = wire.body();
            Damage.unless(!ended, "it follows the last row");
            if (first) {
                Damage.unless(HEADER.equals(row.slice(row.position(), HEADER.limit())), "its header is unknown");
                row.position(row.position() + HEADER.limit());
            }
            int fields = row.getShort();
            if (fields == TRAILER) {
                ended = true;
            } else if (!first && into.byteSize() > byteLimit) {
                return Outcome.TOO_LARGE;
            } else {
                Damage.unless(fields == decoders.length, "it has other columns than were asked for");
                decode(row, into);
            }
            Damage.unless(!row.hasRemaining(), "it is longer than its values");
            first = false;
        }
        Damage.unless(ended, "the rows end without their trailer");
        return Outcome.COMPLETE;
    }

    private void decode(ByteBuffer row, Rows into) {
        int arrayOffset = row.arrayOffset();
        byte[] bytes = row.array();
        int limit = row.limit();
        int at = row.position();
        for (int column = 0; column < decoders.length; column++) {
            int length = row.getInt(at);
            at += Integer.BYTES;
            if (length == NULL) {
                into.vector(column).appendNull();
            } else {
                Damage.unless(length >= 0 && length <= limit - at, "a value is longer than its row");
                decoders[column].decode(bytes, arrayOffset + at, length, into.vector(column));
                at += length;
            }
        }
        row.position(at);
    }
}
