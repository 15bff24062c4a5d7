package io.cdcstream.source.postgres;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.DateTimeException;

/** Decodes one column's values, and turns whatever malformed bytes cause into an error that names the column. */
record ColumnDecoder(SourceColumn column, ValueDecoder values) {
    void decode(byte[] bytes, int from, int length, ColumnVector into) {
        try {
            values.decode(bytes, from, length, into);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException | DateTimeException e) {
            throw malformed(e);
        }
    }

    private CdcException malformed(RuntimeException origin) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "PostgreSQL sent a value for the column %s that is not a %s as this release knows it."
                        .formatted(column.name(), column.sourceType()),
                "Please report it with the PostgreSQL version.",
                origin);
    }
}
