package io.cdcstream.change;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A row's primary key as stored bytes. Keys are only ever tested for equality: their order is the server's business. */
public final class RowKey {
    private final byte[] bytes;

    private RowKey(byte[] bytes) {
        this.bytes = bytes;
    }

    public static RowKey of(Rows rows, int row, List<Integer> keyColumns) {
        int length = 0;
        for (int column : keyColumns) {
            ColumnVector vector = rows.vector(column);
            length += 1 + (vector.hasText(row) ? Integer.BYTES + vector.textLength(row) : Long.BYTES);
        }
        ByteBuffer key = ByteBuffer.allocate(length);
        for (int column : keyColumns) {
            ColumnVector vector = rows.vector(column);
            key.put((byte) (vector.hasValue(row) ? 0 : 1));
            if (vector.hasText(row)) {
                key.putInt(vector.textLength(row))
                        .put(vector.textBytes(), vector.textOffset(row), vector.textLength(row));
            } else {
                key.putLong(vector.getLong(row));
            }
        }
        return new RowKey(key.array());
    }

    /** The key for a message, such as {@code (tenant=7, id=abc)}. */
    public static String describe(Rows rows, int row, List<Integer> keyColumns) {
        StringJoiner text = new StringJoiner(", ", "(", ")");
        for (int column : keyColumns) {
            ColumnVector vector = rows.vector(column);
            text.add(rows.columns().get(column).name() + "="
                    + (vector.hasText(row) ? vector.getText(row) : vector.format(row)));
        }
        return text.toString();
    }

    public byte[] digest(MessageDigest digest) {
        return digest.digest(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        // Arrays.hashCode collides heavily on consecutive integers, which most keys are.
        int hash = 0;
        for (byte b : bytes) {
            hash = (hash + b) * 0x9E3779B1;
        }
        return hash;
    }
}
