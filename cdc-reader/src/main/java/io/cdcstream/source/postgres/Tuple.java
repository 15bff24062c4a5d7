package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.ColumnVector;
import java.nio.ByteBuffer;

/** Where the values of one row image lie in the current message. Reused for every row. */
final class Tuple {
    private static final int NULL = -1;
    private static final int UNCHANGED = -2;

    private byte[] bytes = new byte[0];
    private int[] offsets = new int[0];
    private int[] lengths = new int[0];
    private boolean whole;

    void read(ByteBuffer message, int columns) {
        Damage.unless(message.getShort() == columns, "its row has other columns than its table");
        if (offsets.length != columns) {
            offsets = new int[columns];
            lengths = new int[columns];
        }
        int arrayOffset = message.arrayOffset();
        bytes = message.array();
        whole = true;
        for (int i = 0; i < columns; i++) {
            byte kind = message.get();
            switch (kind) {
                case 't' -> {
                    lengths[i] = message.getInt();
                    Damage.unless(
                            lengths[i] >= 0 && lengths[i] <= message.remaining(), "a value is longer than its row");
                    offsets[i] = arrayOffset + message.position();
                    message.position(message.position() + lengths[i]);
                }
                case 'n' -> lengths[i] = NULL;
                case 'u' -> {
                    lengths[i] = UNCHANGED;
                    whole = false;
                }
                default -> throw new IllegalArgumentException("a value is of the unknown kind '" + (char) kind + "'");
            }
        }
    }

    boolean hasValue(int column) {
        return lengths[column] >= 0;
    }

    boolean isNull(int column) {
        return lengths[column] == NULL;
    }

    /** Whether the server left out a value that is stored out of line, because the update did not change it. */
    boolean isLeftOut(int column) {
        return lengths[column] == UNCHANGED;
    }

    boolean isWhole() {
        return whole;
    }

    /** Takes what was left out from the old image in the same message, where that has it. */
    void fillFrom(Tuple old) {
        whole = true;
        for (int i = 0; i < lengths.length; i++) {
            if (isLeftOut(i) && old.hasValue(i)) {
                offsets[i] = old.offsets[i];
                lengths[i] = old.lengths[i];
            }
            whole &= !isLeftOut(i);
        }
    }

    String text(int column) {
        return new String(bytes, offsets[column], lengths[column], UTF_8);
    }

    void append(int column, ColumnDecoder decoder, ColumnVector into) {
        if (hasValue(column)) {
            decoder.decode(bytes, offsets[column], lengths[column], into);
        } else if (isLeftOut(column)) {
            into.appendAbsent();
        } else {
            into.appendNull();
        }
    }
}
