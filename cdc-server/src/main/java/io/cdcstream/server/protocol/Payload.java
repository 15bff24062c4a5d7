package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** Builds one payload from the protocol's little-endian fields. */
final class Payload {
    private byte[] bytes = new byte[128];
    private int size;

    byte[] array() {
        return bytes;
    }

    int size() {
        return size;
    }

    Payload clear() {
        size = 0;
        return this;
    }

    Payload int1(int value) {
        return fixed(value, 1);
    }

    Payload int2(int value) {
        return fixed(value, 2);
    }

    Payload int4(long value) {
        return fixed(value, 4);
    }

    Payload fixed(long value, int width) {
        reserve(width);
        for (int i = 0; i < width; i++) {
            bytes[size++] = (byte) (value >>> (Byte.SIZE * i));
        }
        return this;
    }

    Payload lengthEncoded(long value) {
        if (value < 0xFB) {
            return fixed(value, 1);
        }
        if (value < 1 << 16) {
            return int1(0xFC).fixed(value, 2);
        }
        return value < 1 << 24 ? int1(0xFD).fixed(value, 3) : int1(0xFE).fixed(value, 8);
    }

    Payload bytes(byte[] content) {
        reserve(content.length);
        System.arraycopy(content, 0, bytes, size, content.length);
        size += content.length;
        return this;
    }

    Payload lengthPrefixed(byte[] content) {
        return lengthEncoded(content.length).bytes(content);
    }

    Payload terminated(String ascii) {
        return bytes(ascii.getBytes(US_ASCII)).int1(0);
    }

    private void reserve(int more) {
        int needed = Math.addExact(size, more);
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, size + (size >> 1)));
        }
    }
}
