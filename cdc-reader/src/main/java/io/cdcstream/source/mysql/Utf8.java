package io.cdcstream.source.mysql;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** UTF-8 in byte arrays, without the objects that the JDK's coders make for each value. */
final class Utf8 {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Utf8() {}

    static boolean isAscii(byte[] bytes, int offset, int length) {
        if (length < Long.BYTES) {
            return (ByteReader.littleEndian(bytes, offset, length) & HIGH_BITS) == 0;
        }
        int last = offset + length - Long.BYTES;
        long bits = (long) LONGS.get(bytes, last);
        for (int at = offset; at < last && (bits & HIGH_BITS) == 0; at += Long.BYTES) {
            bits = (long) LONGS.get(bytes, at);
        }
        return (bits & HIGH_BITS) == 0;
    }

    static boolean isWellFormed(byte[] bytes, int offset, int length) {
        int end = offset + length;
        int at = isAscii(bytes, offset, length) ? end : offset;
        while (at < end) {
            int first = bytes[at++] & 0xFF;
            if (first < 0x80) {
                continue;
            }
            int next = at + (first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3);
            if (first < 0xC2 || first > 0xF4 || next > end) {
                return false;
            }
            // These limits rule out overlong forms, surrogates, and what lies past Unicode's end.
            int second = bytes[at] & 0xFF;
            if (second < (first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80)
                    || second > (first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF)) {
                return false;
            }
            while (++at < next) {
                if ((bytes[at] & 0xC0) != 0x80) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Writes a code point, or a surrogate as if it were one, and gives the index after it. */
    static int put(int codePoint, byte[] into, int at) {
        if (codePoint < 0x80) {
            into[at] = (byte) codePoint;
            return at + 1;
        }
        int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        into[at] = (byte) (0xFF80 >> following | codePoint >> (6 * following));
        for (int i = 1; i <= following; i++) {
            into[at + i] = (byte) (0x80 | (codePoint >> (6 * (following - i)) & 0x3F));
        }
        return at + 1 + following;
    }
}
