package io.cdcstream.source.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.bson.ByteBuf;
import org.bson.RawBsonDocument;
import org.bson.io.ByteBufferBsonInput;

/** The bytes of a document, read by the driver, with a note of any text that it could not decode exactly. */
final class CheckedInput extends ByteBufferBsonInput {
    private static final char REPLACEMENT = 0xFFFD;

    private final byte[] bytes;
    private boolean exact = true;

    CheckedInput(RawBsonDocument document) {
        this(document.getByteBuffer());
    }

    private CheckedInput(ByteBuf buffer) {
        super(buffer);
        this.bytes = buffer.array();
    }

    boolean isExact() {
        return exact;
    }

    @Override
    public String readString() {
        int start = getPosition() + Integer.BYTES;
        return checked(super.readString(), start);
    }

    @Override
    public String readCString() {
        int start = getPosition();
        return checked(super.readCString(), start);
    }

    private String checked(String text, int start) {
        if (text.indexOf(REPLACEMENT) >= 0) {
            byte[] again = text.getBytes(UTF_8);
            exact &= Arrays.equals(again, 0, again.length, bytes, start, getPosition() - 1);
        }
        return text;
    }
}
