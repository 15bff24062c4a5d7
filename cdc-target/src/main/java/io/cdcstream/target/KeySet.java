package io.cdcstream.target;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import java.util.Arrays;
import java.util.List;

/** A set of keys that stay in their rows, so that it needs no object for each. Keys are compared as stored. */
final class KeySet {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** Open addressing. A place holds a member's hash above its number from 1, or 0. */
    private final long[] places;

    private final Keys[] owners;
    private final int[] rows;
    private int size;

    /** The keys of some rows. */
    static final class Keys {
        private final ColumnVector[] parts;

        Keys(Rows rows, List<Integer> keyColumns) {
            this.parts = keyColumns.stream().map(rows::vector).toArray(ColumnVector[]::new);
        }

        boolean same(int row, Keys other, int otherRow) {
            for (int i = 0; i < parts.length; i++) {
                if (!same(parts[i], row, other.parts[i], otherRow)) {
                    return false;
                }
            }
            return true;
        }

        private static boolean same(ColumnVector a, int rowA, ColumnVector b, int rowB) {
            if (a.hasValue(rowA) != b.hasValue(rowB) || a.hasText(rowA) != b.hasText(rowB)) {
                return false;
            }
            if (!a.hasText(rowA)) {
                return a.getLong(rowA) == b.getLong(rowB);
            }
            int fromA = a.textOffset(rowA);
            int fromB = b.textOffset(rowB);
            return Arrays.equals(
                    a.textBytes(), fromA, fromA + a.textLength(rowA), b.textBytes(), fromB, fromB + b.textLength(rowB));
        }

        private int hash(int row) {
            long hash = 0;
            for (ColumnVector part : parts) {
                hash = (hash ^ (part.hasText(row) ? hashText(part, row) : part.getLong(row))) * GOLDEN_RATIO;
                hash ^= hash >>> 32;
            }
            return (int) ((hash * GOLDEN_RATIO) >>> 32);
        }

        private static long hashText(ColumnVector part, int row) {
            byte[] text = part.textBytes();
            long hash = 0;
            for (int i = part.textOffset(row), end = i + part.textLength(row); i < end; i++) {
                hash = (hash + text[i]) * GOLDEN_RATIO;
            }
            return hash;
        }
    }

    /** With room for this many keys, and no more. */
    KeySet(int capacity) {
        this.places = new long[Integer.highestOneBit(capacity + capacity / 2 + 1) * 2];
        this.owners = new Keys[capacity];
        this.rows = new int[capacity];
    }

    /** Whether the key is new. */
    boolean add(Keys keys, int row) {
        int hash = keys.hash(row);
        int place = find(keys, row, hash);
        if (places[place] != 0) {
            return false;
        }
        owners[size] = keys;
        rows[size] = row;
        places[place] = (long) hash << 32 | ++size;
        return true;
    }

    boolean contains(Keys keys, int row) {
        return size > 0 && places[find(keys, row, keys.hash(row))] != 0;
    }

    /** The key's place, or else the free one that it would get. */
    private int find(Keys keys, int row, int hash) {
        int mask = places.length - 1;
        for (int place = hash & mask; ; place = (place + 1) & mask) {
            long entry = places[place];
            int member = (int) entry - 1;
            if (entry == 0 || ((int) (entry >>> 32) == hash && keys.same(row, owners[member], rows[member]))) {
                return place;
            }
        }
    }
}
