package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.stream.IntStream;

/** Prints MariaDB's INET4, INET6 and UUID values as the server does. */
final class Addresses {
    private static final int GROUPS = 8;

    private Addresses() {}

    static String inet4(byte[] bytes, int from) {
        return IntStream.range(from, from + 4)
                .mapToObj(i -> Integer.toString(bytes[i] & 0xFF))
                .collect(joining("."));
    }

    /** The first of the longest runs of zero groups is left out, even if it is a single group. */
    static String inet6(byte[] bytes) {
        ByteBuffer groups = ByteBuffer.wrap(bytes);
        int gapEnd = 0;
        int gapLength = 0;
        int run = 0;
        for (int i = 0; i < GROUPS; i++) {
            run = groups.getChar(2 * i) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gapEnd = i + 1;
            }
        }
        if (gapLength == 0) {
            return hex(groups, 0, GROUPS);
        }
        if (gapEnd == gapLength && (gapLength == 6 || (gapLength == 5 && groups.getChar(10) == 0xFFFF))) {
            return (gapLength == 6 ? "::" : "::ffff:") + inet4(bytes, 12);
        }
        return hex(groups, 0, gapEnd - gapLength) + "::" + hex(groups, gapEnd, GROUPS);
    }

    static String uuid(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(), halves.getLong()).toString();
    }

    private static String hex(ByteBuffer groups, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> Integer.toHexString(groups.getChar(2 * i)))
                .collect(joining(":"));
    }
}
