package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcstream.data.Ascii;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Writes flat JSON objects, one on each line. Values go from their vectors into the buffer, with no object between. */
final class JsonLines {
    /** Linux takes whole, aligned blocks into its cache at about half the cost of ragged ones. */
    private static final int BLOCK_BYTES = 128 << 10;

    /** For what is written between two calls of {@link #put} without a look at the room: a number and punctuation. */
    private static final int SLACK_BYTES = Ascii.LONGEST + 8;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final byte[] OPENING = {'{'};
    private static final byte[] NULL = "null".getBytes(UTF_8);

    /** By character, up to the last that needs one. */
    private static final byte[][] ESCAPES = new byte['\\' + 1][];

    static {
        for (char c = 0; c < ESCAPES.length; c++) {
            ESCAPES[c] = JsonStringEncoder.getInstance().quoteAsUTF8(String.valueOf(c));
        }
    }

    private final OutputStream out;
    private final byte[] buffer = new byte[BLOCK_BYTES + SLACK_BYTES];
    private int size;
    private byte beforeName = '{';

    /** A field's name, encoded once for all lines. */
    static final class Name {
        private final String text;
        private final byte[] encoded;

        Name(String text) {
            this.text = text;
            this.encoded =
                    ("\"" + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + "\":").getBytes(UTF_8);
        }

        String text() {
            return text;
        }
    }

    JsonLines(OutputStream out) {
        this.out = out;
    }

    /** Begins a field, whose value comes next. */
    JsonLines name(Name name) throws IOException {
        buffer[size++] = beforeName;
        beforeName = ',';
        put(name.encoded, 0, name.encoded.length);
        return this;
    }

    /** Writes a value unchanged. All but whole numbers go as text, which keeps every digit. */
    void value(ColumnVector vector, int row) throws IOException {
        if (!vector.hasValue(row)) {
            string(null);
        } else if (vector.hasText(row)) {
            text(vector.textBytes(), vector.textOffset(row), vector.textLength(row));
        } else {
            switch (vector.type().kind()) {
                case FLOAT, DOUBLE -> string(vector.format(row));
                case DECIMAL, DATE, DATETIME -> quoted(vector.type(), vector.getLong(row));
                default -> number(vector.getLong(row));
            }
        }
    }

    void number(long value) {
        size = Ascii.putInteger(buffer, size, value);
    }

    void string(@Nullable String value) throws IOException {
        if (value == null) {
            put(NULL, 0, NULL.length);
        } else {
            byte[] utf8 = value.getBytes(UTF_8);
            text(utf8, 0, utf8.length);
        }
    }

    void endLine() throws IOException {
        if (beforeName == '{') {
            put(OPENING, 0, OPENING.length);
        }
        buffer[size++] = '}';
        buffer[size++] = '\n';
        beforeName = '{';
    }

    void flush() throws IOException {
        out.write(buffer, 0, size);
        size = 0;
    }

    private void quoted(DataType type, long value) {
        buffer[size] = '"';
        size = Ascii.put(buffer, size + 1, type, value);
        buffer[size++] = '"';
    }

    private void text(byte[] utf8, int offset, int length) throws IOException {
        buffer[size++] = '"';
        int end = offset + length;
        for (int from = offset; from < end; ) {
            int special = nextToEscape(utf8, from, end);
            put(utf8, from, special - from);
            if (special < end) {
                byte[] escape = ESCAPES[utf8[special]];
                put(escape, 0, escape.length);
            }
            from = special + 1;
        }
        buffer[size++] = '"';
    }

    /** The first control character, quote or backslash, or else {@code end}. Looks at eight bytes at a time. */
    private static int nextToEscape(byte[] utf8, int from, int end) {
        int at = from;
        for (; at < end && at <= utf8.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(utf8, at);
            // A byte that is too small for the subtraction gets its high bit. The borrow misleads only about later
            // ones.
            long borrowed = (word - EACH_BYTE * ' ')
                    | ((word ^ (EACH_BYTE * '"')) - EACH_BYTE)
                    | ((word ^ (EACH_BYTE * '\\')) - EACH_BYTE);
            long found = borrowed & ~word & (EACH_BYTE << 7);
            if (found != 0) {
                return Math.min(end, at + Long.numberOfTrailingZeros(found) / Byte.SIZE);
            }
        }
        while (at < end && (utf8[at] & 0xFF) >= ' ' && utf8[at] != '"' && utf8[at] != '\\') {
            at++;
        }
        return Math.min(at, end);
    }

    private void put(byte[] bytes, int offset, int length) throws IOException {
        if (length > BLOCK_BYTES - size) {
            putInPieces(bytes, offset, length);
        } else {
            System.arraycopy(bytes, offset, buffer, size, length);
            size += length;
        }
    }

    private void putInPieces(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length || size >= BLOCK_BYTES; ) {
            if (size >= BLOCK_BYTES) {
                out.write(buffer, 0, BLOCK_BYTES);
                size -= BLOCK_BYTES;
                System.arraycopy(buffer, BLOCK_BYTES, buffer, 0, size);
            }
            int piece = Math.min(length - done, BLOCK_BYTES - size);
            System.arraycopy(bytes, offset + done, buffer, size, piece);
            size += piece;
            done += piece;
        }
    }
}
