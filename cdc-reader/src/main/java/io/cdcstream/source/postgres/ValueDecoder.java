package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.ColumnVector;
import java.util.function.UnaryOperator;

/** Appends one value that is not NULL. A decoder may keep scratch space, so each thread has its own. */
interface ValueDecoder {
    ValueDecoder VERBATIM = (bytes, from, length, into) -> into.appendText(bytes, from, length);

    void decode(byte[] bytes, int from, int length, ColumnVector into);

    /** For a decoder that finds bytes which the server would not send. {@link ColumnDecoder} explains it. */
    static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("malformed value");
        }
    }

    /** For rarer types, where a string for each value costs little. */
    static ValueDecoder rewriting(UnaryOperator<String> rewrite) {
        return (bytes, from, length, into) -> into.appendText(rewrite.apply(new String(bytes, from, length, UTF_8)));
    }
}
