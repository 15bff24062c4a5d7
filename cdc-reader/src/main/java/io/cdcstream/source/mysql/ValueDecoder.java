package io.cdcstream.source.mysql;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;

/** Reads one column's values from rows as the server sends them, in the binlog or in a result. */
interface ValueDecoder {
    ValueDecoder DOUBLE = (in, out) -> out.appendDouble(Double.longBitsToDouble(in.littleEndian(8)));

    /** Appends the value at the cursor, which is not NULL. */
    void read(ByteReader in, ColumnVector out);

    /** Appends a row that has every column: a bitmap of NULLs, from {@code firstBit} to {@code bits}, and the values. */
    static void readRow(ValueDecoder[] columns, ByteReader in, int firstBit, int bits, Rows out) {
        int nulls = in.take((bits + 7) / 8);
        for (int i = 0; i < columns.length; i++) {
            if (in.bit(nulls, firstBit + i)) {
                out.vector(i).appendNull();
            } else {
                columns[i].read(in, out.vector(i));
            }
        }
    }

    static ValueDecoder integer(int bytes, boolean unsigned, DataType to) {
        int aboveSign = unsigned ? 0 : Long.SIZE - 8 * bytes;
        return Values.keepsIntegers(to)
                ? (in, out) -> out.appendLong(in.littleEndian(bytes) << aboveSign >> aboveSign)
                : (in, out) -> Values.integer(out, in.littleEndian(bytes) << aboveSign >> aboveSign);
    }
}
