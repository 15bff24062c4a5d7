package io.cdcstream.source;

import io.cdcstream.change.KeyRange;
import io.cdcstream.data.Rows;
import java.util.List;

/** Reads one table by key range. Each call sees the table as it is then, and holds no lock once it has returned. */
public interface TableScanner extends AutoCloseable {
    /**
     * The key of the row that follows the first {@code rows} rows of the range; empty if the range has no more. In a
     * table without a key, all rows with the value at which the range begins count as one.
     */
    List<String> keyAfter(KeyRange range, int rows);

    /** How a {@link #read} ended. Only a complete one leaves rows worth keeping. */
    enum Outcome {
        COMPLETE,
        /** The rows outgrew the byte limit and more were to come. A range of one row is never too large. */
        TOO_LARGE,
        /** The table no longer has the columns of the scanner's schema. */
        SCHEMA_CHANGED
    }

    /** Appends the rows of the range, in any order, with exactly the values that the log would give for them. */
    Outcome read(KeyRange range, Rows into, long byteLimit);

    @Override
    void close();
}
