package io.cdcstream.reader;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import org.jspecify.annotations.Nullable;

/**
 * A key range that one worker has claimed.
 *
 * @param epoch the table's when it was claimed; DDL or TRUNCATE since then makes what is read worthless
 */
record Split(TableCopy copy, KeyRange range, TableSchema schema, int epoch) {
    /**
     * A split that is read, and waits for its place in the stream.
     *
     * @param logEnd where the log ended after the read; null if there is no need to wait for it
     */
    record Read(Split split, Rows rows, @Nullable LogPoint logEnd) {}
}
