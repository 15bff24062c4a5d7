package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.TableId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A table's shape as pgoutput announces it: before its first change on a connection, and again after DDL.
 *
 * @param fullIdentity whether old rows are logged whole
 */
record Relation(long oid, TableId id, boolean fullIdentity, List<Relation.Field> fields) {
    /** @param inIdentity whether old rows hold it */
    record Field(boolean inIdentity, String name, ColumnTypes.Use type) {}

    static Relation read(ByteBuffer message) {
        long oid = Integer.toUnsignedLong(message.getInt());
        TableId id = new TableId(string(message), string(message));
        boolean fullIdentity = message.get() == 'f';
        List<Field> fields = new ArrayList<>();
        for (int left = message.getShort(); left > 0; left--) {
            fields.add(new Field(
                    (message.get() & 1) != 0,
                    string(message),
                    new ColumnTypes.Use(Integer.toUnsignedLong(message.getInt()), message.getInt())));
        }
        return new Relation(oid, id, fullIdentity, fields);
    }

    /** Passes over names, as other messages hold them too. */
    static void names(ByteBuffer message, int count) {
        for (int i = 0; i < count; i++) {
            string(message);
        }
    }

    private static String string(ByteBuffer message) {
        int from = message.position();
        int length = 0;
        while (message.get() != 0) {
            length++;
        }
        return new String(message.array(), message.arrayOffset() + from, length, UTF_8);
    }
}
