package io.cdcstream.source.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.regex.Pattern;
import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonType;
import org.bson.RawBsonDocument;

/**
 * The column {@code _id}. Ids that MongoDB tells apart get different texts, and those that it holds equal in any
 * collation, as it does 1 and 1.0, get one. The text is a key of the target, so these rules are a stored format.
 */
final class IdText {
    /** A string that could pass for an id of another type, or be lost to trimming, is put in quotes. */
    private static final Pattern NEEDS_QUOTES = Pattern.compile(
            "(?s)|[0-9a-f]{24}|-?[0-9]+(\\.[0-9]+(E-?[0-9]+)?)?|true|false|null|[{\" ].*|.* |.*[\\x00-\\x1f].*");

    private IdText() {}

    /** Of a whole document, or of an event's {@code documentKey}. */
    static Documents.Text of(RawBsonDocument document) {
        CheckedInput input = new CheckedInput(document);
        BsonReader reader = new BsonBinaryReader(input);
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            if (reader.readName().equals(Catalog.ID)) {
                return new Documents.Text(value(reader), input.isExact());
            }
            reader.skipValue();
        }
        throw new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE, "MongoDB sent a document that has no _id.", "Give each document an _id.");
    }

    private static byte[] value(BsonReader reader) {
        return switch (reader.getCurrentBsonType()) {
            case OBJECT_ID -> reader.readObjectId().toHexString().getBytes(UTF_8);
            case STRING -> string(reader.readString());
            case SYMBOL -> string(reader.readSymbol());
            default -> ExtendedJson.write(reader, true);
        };
    }

    private static byte[] string(String text) {
        return (NEEDS_QUOTES.matcher(text).matches() ? ExtendedJson.quote(text) : text).getBytes(UTF_8);
    }
}
