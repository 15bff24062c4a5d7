package io.cdcstream.server.protocol;

import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import java.util.Arrays;

/** Reads the protocol's little-endian fields from one payload. */
final class PayloadReader {
    private final byte[] bytes;
    private int at;

    PayloadReader(byte[] bytes) {
        this.bytes = bytes;
    }

    boolean hasMore() {
        return at < bytes.length;
    }

    int int1() {
        return (int) unsigned(1);
    }

    int int2() {
        return (int) unsigned(2);
    }

    int int4() {
        return (int) unsigned(4);
    }

    long unsigned(int width) {
        require(width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes[at++] & 0xFFL) << (Byte.SIZE * i);
        }
        return value;
    }

    byte[] bytes(long length) {
        require(length);
        at += (int) length;
        return Arrays.copyOfRange(bytes, at - (int) length, at);
    }

    byte[] lengthPrefixed() {
        int first = int1();
        return bytes(
                switch (first) {
                    case 0xFC -> unsigned(2);
                    case 0xFD -> unsigned(3);
                    case 0xFE -> unsigned(8);
                    default -> first;
                });
    }

    /** Up to a zero byte or the end. */
    byte[] terminated() {
        int start = at;
        while (hasMore() && bytes[at] != 0) {
            at++;
        }
        byte[] text = Arrays.copyOfRange(bytes, start, at);
        at = Math.min(at + 1, bytes.length);
        return text;
    }

    byte[] rest() {
        return bytes(bytes.length - at);
    }

    private void require(long length) {
        if (length < 0 || length > bytes.length - at) {
            throw new SqlFailure(SqlError.MALFORMED_PACKET, "Malformed communication packet.");
        }
    }
}
