package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.DateTimeException;
import java.util.function.UnaryOperator;

/** Appends one value that is not NULL. A decoder may keep scratch space, so each thread has its own. */
interface ValueDecoder {
    ValueDecoder VERBATIM = (bytes, from, length, into) -> into.appendText(bytes, from, length);

    void decode(byte[] bytes, int from, int length, ColumnVector into);

    /** For a decoder that finds bytes which the server would not send. {@link #naming} explains it. */
    static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("malformed value");
        }
    }

    /** Turns whatever malformed bytes cause into an error that names the column. */
    default ValueDecoder naming(SourceColumn column) {
        return (bytes, from, length, into) -> {
            try {
                decode(bytes, from, length, into);
            } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException | DateTimeException e) {
                throw new CdcException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "PostgreSQL sent a value for the column %s that is not a %s as this release knows it."
                                .formatted(column.name(), column.sourceType()),
                        "Please report it with the PostgreSQL version.",
                        e);
            }
        };
    }

    /** For rarer types, where a string for each value costs little. */
    static ValueDecoder rewriting(UnaryOperator<String> rewrite) {
        return (bytes, from, length, into) -> into.appendText(rewrite.apply(new String(bytes, from, length, UTF_8)));
    }
}
