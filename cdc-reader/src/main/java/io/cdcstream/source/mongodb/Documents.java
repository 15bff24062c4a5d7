package io.cdcstream.source.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Appends documents as rows of {@code _id} and {@code doc}. */
final class Documents {
    private Documents() {}

    /**
     * A value's text.
     *
     * @param exact false if it held bytes that are not UTF-8, which the server lets a client store
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Text(byte[] utf8, boolean exact) {
        String text() {
            return new String(utf8, UTF_8);
        }

        void appendTo(ColumnVector vector) {
            if (exact) {
                vector.appendText(utf8, 0, utf8.length);
            } else {
                vector.appendUnrepresentable(text());
            }
        }
    }

    /** Without a document, {@code doc} is absent. */
    static void append(Text id, @Nullable RawBsonDocument document, Rows into) {
        id.appendTo(into.vector(0));
        if (document == null) {
            into.vector(1).appendAbsent();
        } else {
            ExtendedJson.of(document).appendTo(into.vector(1));
        }
    }

    /** A row whose {@code doc} is NULL. */
    static void appendWithout(Text id, Rows into) {
        id.appendTo(into.vector(0));
        into.vector(1).appendNull();
    }
}
