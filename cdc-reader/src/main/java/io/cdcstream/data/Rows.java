package io.cdcstream.data;

import java.util.Arrays;
import java.util.List;

/** Rows held as one vector for each column. A row is whole once every vector has had a value appended. */
public final class Rows {
    private final List<Column> columns;
    private final ColumnVector[] vectors;

    public Rows(List<Column> columns) {
        this.columns = columns;
        this.vectors = new ColumnVector[columns.size()];
        Arrays.setAll(vectors, i -> new ColumnVector(columns.get(i).type()));
    }

    /** Shares the vectors, which are all of one size. */
    public Rows(List<Column> columns, List<ColumnVector> vectors) {
        this.columns = columns;
        this.vectors = vectors.toArray(ColumnVector[]::new);
    }

    public List<Column> columns() {
        return columns;
    }

    public ColumnVector vector(int column) {
        return vectors[column];
    }

    public int size() {
        return vectors[vectors.length - 1].size();
    }

    public long byteSize() {
        long bytes = 0;
        for (ColumnVector vector : vectors) {
            bytes += vector.byteSize();
        }
        return bytes;
    }

    /** Copies one row of rows that have the same columns. */
    public void appendFrom(Rows other, int row) {
        for (int i = 0; i < vectors.length; i++) {
            vectors[i].appendFrom(other.vectors[i], row);
        }
    }

    /** The same for the rows from {@code from} up to {@code to}. */
    public void appendFrom(Rows other, int from, int to) {
        for (int i = 0; i < vectors.length; i++) {
            vectors[i].appendFrom(other.vectors[i], from, to);
        }
    }

    /** Forgets the rows from {@code size} on, and any part of a row. */
    public void truncate(int size) {
        for (ColumnVector vector : vectors) {
            vector.truncate(size);
        }
    }
}
