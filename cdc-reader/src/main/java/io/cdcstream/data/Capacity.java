package io.cdcstream.data;

import java.util.Arrays;

/**
 * The room that some rows took, to be given at once to the next, which are probably like them. Growing step by step
 * copies each value several times.
 */
public final class Capacity {
    public static final Capacity NONE = new Capacity(0, new int[0]);

    private final int rows;
    private final int[] textBytes;

    private Capacity(int rows, int[] textBytes) {
        this.rows = rows;
        this.textBytes = textBytes;
    }

    public static Capacity like(Rows model) {
        int[] textBytes = new int[model.columns().size()];
        Arrays.setAll(textBytes, column -> withSlack(model.vector(column).textSize()));
        return new Capacity(withSlack(model.size()), textBytes);
    }

    /** Does nothing for rows with another number of columns. */
    public Rows reserveIn(Rows empty) {
        if (empty.columns().size() == textBytes.length) {
            for (int column = 0; column < textBytes.length; column++) {
                empty.vector(column).reserve(rows, textBytes[column]);
            }
        }
        return empty;
    }

    private static int withSlack(int size) {
        return size + size / 16;
    }
}
