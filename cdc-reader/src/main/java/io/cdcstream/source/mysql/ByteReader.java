package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.Arrays;

/** A cursor over part of a binlog event or a packet. Reading past the end is an error, never stale bytes. */
final class ByteReader {
    private final byte[] bytes;
    private final int end;
    private int position;

    ByteReader(byte[] bytes, int start, int end) {
        if (start < 0 || start > end || end > bytes.length) {
            throw damaged();
        }
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    ByteReader(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    /**
     * For bytes that are known to be there. It reads four or eight and drops some, which is faster than a loop, and than a
     * {@code VarHandle} at the depth from which it is called.
     */
    static long littleEndian(byte[] bytes, int at, int length) {
        if (length < 1 || length > Long.BYTES || at > bytes.length - Long.BYTES) {
            return byteByByte(bytes, at, length);
        }
        long word = length > Integer.BYTES ? (long) fourBytes(bytes, at + Integer.BYTES) << Integer.SIZE : 0;
        return (word | (fourBytes(bytes, at) & 0xFFFFFFFFL)) & (-1L >>> (Long.SIZE - 8 * length));
    }

    private static int fourBytes(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24;
    }

    private static long byteByByte(byte[] bytes, int offset, int length) {
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = value << 8 | (bytes[offset + i] & 0xFF);
        }
        return value;
    }

    static CdcException damaged() {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "A binlog event is damaged, or has a form that this release does not know.",
                "Check the file with mysqlbinlog. If it is whole, please report this.");
    }

    byte[] array() {
        return bytes;
    }

    int position() {
        return position;
    }

    int remaining() {
        return end - position;
    }

    /** Steps over {@code length} bytes, and gives their offset in {@link #array}. */
    int take(long length) {
        require(length);
        int start = position;
        position = start + (int) length;
        return start;
    }

    private void require(long length) {
        if ((length | end - position - length) < 0) {
            throw damaged();
        }
    }

    ByteReader slice(long length) {
        int start = take(length);
        return new ByteReader(bytes, start, position);
    }

    /** The bytes from an offset relative to this cursor to its end, leaving the cursor where it is. */
    ByteReader from(long offset) {
        ByteReader rest = new ByteReader(bytes, position, end);
        rest.take(offset);
        return rest;
    }

    int u8() {
        return bytes[take(1)] & 0xFF;
    }

    /** The next byte, leaving the cursor where it is. */
    int peek() {
        require(1);
        return bytes[position] & 0xFF;
    }

    long littleEndian(int length) {
        return littleEndian(bytes, take(length), length);
    }

    long signedLittleEndian(int length) {
        int unused = Long.SIZE - 8 * length;
        return littleEndian(length) << unused >> unused;
    }

    long bigEndian(int length) {
        return Long.reverseBytes(littleEndian(length)) >>> (Long.SIZE - 8 * length);
    }

    /** MySQL's length-encoded integer. */
    long packed() {
        int first = u8();
        return first < 251 ? first : longPacked(first);
    }

    private long longPacked(int first) {
        return switch (first) {
            case 252 -> littleEndian(2);
            case 253 -> littleEndian(3);
            case 254 -> littleEndian(8);
            default -> throw damaged();
        };
    }

    /** The integer of MySQL's newer events: the first byte ends with a set bit for each byte that follows. */
    long varying() {
        int following = Integer.numberOfTrailingZeros(~peek());
        if (following < 8) {
            return littleEndian(following + 1) >>> (following + 1);
        }
        take(1);
        return littleEndian(8);
    }

    byte[] bytes(long length) {
        int start = take(length);
        return Arrays.copyOfRange(bytes, start, position);
    }

    String text(long length) {
        int start = take(length);
        return new String(bytes, start, (int) length, UTF_8);
    }

    /** Whether the remaining bytes are these. */
    boolean holds(byte[] other) {
        return Arrays.equals(bytes, position, end, other, 0, other.length);
    }

    /** Tests a bit of the bitmap that starts at {@code offset} in {@link #array}. */
    boolean bit(int offset, int index) {
        return (bytes[offset + (index >> 3)] >> (index & 7) & 1) != 0;
    }
}
