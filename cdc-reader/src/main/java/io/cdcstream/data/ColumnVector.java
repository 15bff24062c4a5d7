package io.cdcstream.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column, held as {@link DataType#storage()} says, with no object for each value.
 *
 * <p>One thread fills a vector, and then any may read it. The typed getters are for rows whose state is {@link
 * State#VALUE}.
 */
public final class ColumnVector {
    /** What a row holds in this column. */
    public enum State {
        VALUE,
        NULL,
        /** The source did not log the value. It is unknown, which is not the same as NULL. */
        ABSENT,
        /** The Doris type has no such value (a zero date, a numeric NaN). It reads as NULL, and keeps the source's text. */
        UNREPRESENTABLE
    }

    private static final State[] STATES = State.values();
    private static final byte VALUE = 0;
    private static final byte NULL = 1;
    private static final byte ABSENT = 2;
    private static final byte UNREPRESENTABLE = 3;
    private static final byte STATE_BITS = 3;
    private static final byte AMBIGUOUS = 4;
    private static final int BYTES_PER_ROW = Long.BYTES + 1;

    private final DataType type;
    private final boolean textual;
    private byte[] states = new byte[8];
    /** The value itself, or for text its offset in the high half and its length in the low half. */
    private long[] slots = new long[8];

    private byte[] text = new byte[0];
    private int textSize;
    private int size;

    public ColumnVector(DataType type) {
        this.type = type;
        this.textual = type.storage() == DataType.Storage.TEXT;
    }

    public DataType type() {
        return type;
    }

    public int size() {
        return size;
    }

    public long byteSize() {
        return (long) size * BYTES_PER_ROW + textSize;
    }

    /** Makes room for this many rows and bytes of text in all. */
    public void reserve(int rows, int textBytes) {
        if (rows > slots.length) {
            slots = Arrays.copyOf(slots, rows);
            states = Arrays.copyOf(states, rows);
        }
        if (textBytes > text.length) {
            text = Arrays.copyOf(text, textBytes);
        }
    }

    int textSize() {
        return textSize;
    }

    public void appendLong(long value) {
        append(VALUE, value);
    }

    /** Appends the same value for {@code count} rows. */
    public void appendLongs(long value, int count) {
        makeRoom(size + count);
        Arrays.fill(states, size, size + count, VALUE);
        Arrays.fill(slots, size, size + count, value);
        size += count;
    }

    public void appendDouble(double value) {
        append(VALUE, Double.doubleToLongBits(value));
    }

    public void appendText(byte[] utf8, int offset, int length) {
        append(VALUE, store(utf8, offset, length));
    }

    public void appendText(String value) {
        byte[] utf8 = value.getBytes(UTF_8);
        appendText(utf8, 0, utf8.length);
    }

    public void appendNull() {
        append(NULL, 0);
    }

    public void appendAbsent() {
        append(ABSENT, 0);
    }

    public void appendUnrepresentable(String sourceText) {
        byte[] utf8 = sourceText.getBytes(UTF_8);
        append(UNREPRESENTABLE, store(utf8, 0, utf8.length));
    }

    /**
     * Notes that the value just appended also stands for another value of the source, as a time in a repeated hour does.
     * That matters in a key, so sources need not do it for other columns.
     */
    public void markAmbiguous() {
        states[size - 1] |= AMBIGUOUS;
    }

    /** Copies one row of a vector of the same storage, which may be this one. */
    public void appendFrom(ColumnVector other, int row) {
        append(
                other.states[row],
                other.hasText(row)
                        ? store(other.text, other.textOffset(row), other.textLength(row))
                        : other.slots[row]);
    }

    /** Copies the rows from {@code from} up to {@code to} of another vector of the same storage. */
    public void appendFrom(ColumnVector other, int from, int to) {
        int count = to - from;
        makeRoom(size + count);
        System.arraycopy(other.states, from, states, size, count);
        System.arraycopy(other.slots, from, slots, size, count);
        int first = size;
        size += count;
        // Texts lie one after the other in the order of their rows, so they move as one piece.
        int start = -1;
        int end = 0;
        for (int row = first; row < size; row++) {
            if (hasText(row)) {
                start = start < 0 ? textOffset(row) : start;
                end = textOffset(row) + textLength(row);
                slots[row] += (long) (textSize - start) << 32;
            }
        }
        if (start >= 0) {
            store(other.text, start, end - start);
        }
    }

    /** Forgets the rows from {@code newSize} on. */
    public void truncate(int newSize) {
        while (size > newSize) {
            size--;
            if (hasText(size)) {
                textSize = textOffset(size);
            }
        }
    }

    public State state(int row) {
        return STATES[states[row] & STATE_BITS];
    }

    public boolean hasValue(int row) {
        return (states[row] & STATE_BITS) == VALUE;
    }

    public boolean hasAbsent() {
        for (int row = 0; row < size; row++) {
            if ((states[row] & STATE_BITS) == ABSENT) {
                return true;
            }
        }
        return false;
    }

    public boolean isAmbiguous(int row) {
        return (states[row] & AMBIGUOUS) != 0;
    }

    public long getLong(int row) {
        return slots[row];
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(slots[row]);
    }

    /** The text of a TEXT value, or the source's text of an unrepresentable one. */
    public String getText(int row) {
        return new String(text, textOffset(row), textLength(row), UTF_8);
    }

    /** The array that {@link #textOffset} points into, for readers that avoid a copy. They must not change it. */
    public byte[] textBytes() {
        return text;
    }

    public int textOffset(int row) {
        return (int) (slots[row] >>> 32);
    }

    public int textLength(int row) {
        return (int) slots[row];
    }

    /** Whether the row's content is in {@link #textBytes}. */
    public boolean hasText(int row) {
        return (states[row] & STATE_BITS) == UNREPRESENTABLE || (textual && hasValue(row));
    }

    /** The value as Doris prints it, or null if the row has none. */
    public @Nullable String format(int row) {
        if (!hasValue(row)) {
            return null;
        }
        return switch (type.storage()) {
            case LONG -> ValueText.ofLong(type, getLong(row));
            case DOUBLE ->
                type.kind() == DataType.Kind.FLOAT
                        ? ValueText.ofFloat((float) getDouble(row))
                        : ValueText.ofDouble(getDouble(row));
            case TEXT -> getText(row);
        };
    }

    private void append(byte state, long slot) {
        int row = size;
        makeRoom(row + 1);
        states[row] = state;
        slots[row] = slot;
        size = row + 1;
    }

    private void makeRoom(int rows) {
        if (rows > slots.length) {
            reserve(Math.max(rows, slots.length * 2), 0);
        }
    }

    private long store(byte[] utf8, int offset, int length) {
        int needed = Math.addExact(textSize, length);
        if (needed > text.length) {
            reserve(0, Math.max(needed, text.length + (text.length >> 1) + 64));
        }
        System.arraycopy(utf8, offset, text, textSize, length);
        long slot = (long) textSize << 32 | length;
        textSize = needed;
        return slot;
    }
}
