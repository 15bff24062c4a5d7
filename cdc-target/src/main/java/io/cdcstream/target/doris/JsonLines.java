package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcstream.data.Ascii;
import io.cdcstream.data.ColumnVector;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Writes flat JSON objects, one on each line. Values go from their vectors into the buffer, with no object between. */
final class JsonLines {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final byte[] NULL = "null".getBytes(UTF_8);

    /** By character, up to the last that needs one. */
    private static final byte[][] ESCAPES = new byte['\\' + 1][];

    static {
        for (char c = 0; c < ESCAPES.length; c++) {
            ESCAPES[c] = JsonStringEncoder.getInstance().quoteAsUTF8(String.valueOf(c));
        }
    }

    private final OutputStream out;
    private final byte[] buffer = new byte[BUFFER_BYTES];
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
        put(beforeName);
        beforeName = ',';
        put(name.encoded, 0, name.encoded.length);
        return this;
    }

    /** Writes a value unchanged. All but whole numbers go as text, which keeps every digit. */
    void value(ColumnVector vector, int row) throws IOException {
        if (!vector.hasValue(row)) {
            string(null);
            return;
        }
        switch (vector.type().kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> number(vector.getLong(row));
            case FLOAT, DOUBLE -> string(vector.format(row));
            default -> {
                if (vector.hasText(row)) {
                    text(vector.textBytes(), vector.textOffset(row), vector.textLength(row));
                } else {
                    makeRoom(Ascii.LONGEST + 2);
                    buffer[size] = '"';
                    size = Ascii.put(buffer, size + 1, vector.type(), vector.getLong(row));
                    buffer[size++] = '"';
                }
            }
        }
    }

    void number(long value) throws IOException {
        makeRoom(Ascii.LONGEST);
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

    /** After at least one field. */
    void endLine() throws IOException {
        put((byte) '}');
        put((byte) '\n');
        beforeName = '{';
    }

    void flush() throws IOException {
        out.write(buffer, 0, size);
        size = 0;
    }

    private void text(byte[] utf8, int offset, int length) throws IOException {
        put((byte) '"');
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
        put((byte) '"');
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

    private void put(byte value) throws IOException {
        makeRoom(1);
        buffer[size++] = value;
    }

    private void put(byte[] bytes, int offset, int length) throws IOException {
        if (length > buffer.length - size) {
            putInPieces(bytes, offset, length);
        } else {
            System.arraycopy(bytes, offset, buffer, size, length);
            size += length;
        }
    }

    private void putInPieces(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += size) {
            flush();
            size = Math.min(length - done, buffer.length);
            System.arraycopy(bytes, offset + done, buffer, 0, size);
        }
    }

    private void makeRoom(int bytes) throws IOException {
        if (bytes > buffer.length - size) {
            flush();
        }
    }
}
