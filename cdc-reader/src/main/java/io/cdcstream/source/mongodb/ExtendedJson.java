package io.cdcstream.source.mongodb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HexFormat;
import org.bson.BsonBinary;
import org.bson.BsonBinaryReader;
import org.bson.BsonDbPointer;
import org.bson.BsonReader;
import org.bson.BsonRegularExpression;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.types.Decimal128;

/**
 * Writes BSON as relaxed Extended JSON. The driver's writer does not serve, since its doubles and its escapes depend on
 * the release of Java, and a key must never change its text.
 */
final class ExtendedJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .build();
    private static final long YEAR_10000_MILLIS = 253_402_300_800_000L;

    private final BsonReader in;
    private final JsonGenerator out;
    private final boolean asKey;

    private ExtendedJson(BsonReader in, JsonGenerator out, boolean asKey) {
        this.in = in;
        this.out = out;
        this.asKey = asKey;
    }

    static Documents.Text of(RawBsonDocument document) {
        CheckedInput input = new CheckedInput(document);
        BsonReader reader = new BsonBinaryReader(input);
        reader.readBsonType();
        return new Documents.Text(write(reader, false), input.isExact());
    }

    /** The reader's current value. As a key, values that MongoDB holds equal are written alike. */
    static byte[] write(BsonReader reader, boolean asKey) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        try (JsonGenerator generator = JSON.createGenerator(bytes)) {
            new ExtendedJson(reader, generator, asKey).value();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private void value() throws IOException {
        switch (in.getCurrentBsonType()) {
            case DOCUMENT -> document();
            case ARRAY -> array();
            case STRING -> out.writeString(in.readString());
            case INT32 -> out.writeNumber(in.readInt32());
            case INT64 -> out.writeNumber(in.readInt64());
            case DOUBLE -> floating(in.readDouble());
            case DECIMAL128 -> decimal(in.readDecimal128());
            case BOOLEAN -> out.writeBoolean(in.readBoolean());
            case NULL -> {
                in.readNull();
                out.writeNull();
            }
            case OBJECT_ID -> wrapped("$oid", in.readObjectId().toHexString());
            case DATE_TIME -> date(in.readDateTime());
            case SYMBOL -> symbol(in.readSymbol());
            case JAVASCRIPT -> wrapped("$code", in.readJavaScript());
            default -> {
                out.writeStartObject();
                rare();
                out.writeEndObject();
            }
        }
    }

    private void rare() throws IOException {
        switch (in.getCurrentBsonType()) {
            case BINARY -> {
                BsonBinary binary = in.readBinaryData();
                out.writeObjectFieldStart("$binary");
                out.writeBinaryField("base64", binary.getData());
                out.writeStringField("subType", HexFormat.of().toHexDigits(binary.getType()));
                out.writeEndObject();
            }
            case TIMESTAMP -> {
                BsonTimestamp time = in.readTimestamp();
                out.writeObjectFieldStart("$timestamp");
                out.writeNumberField("t", Integer.toUnsignedLong(time.getTime()));
                out.writeNumberField("i", Integer.toUnsignedLong(time.getInc()));
                out.writeEndObject();
            }
            case REGULAR_EXPRESSION -> {
                BsonRegularExpression expression = in.readRegularExpression();
                out.writeObjectFieldStart("$regularExpression");
                out.writeStringField("pattern", expression.getPattern());
                out.writeStringField("options", expression.getOptions());
                out.writeEndObject();
            }
            case DB_POINTER -> {
                BsonDbPointer pointer = in.readDBPointer();
                out.writeObjectFieldStart("$dbPointer");
                out.writeStringField("$ref", pointer.getNamespace());
                out.writeFieldName("$id");
                wrapped("$oid", pointer.getId().toHexString());
                out.writeEndObject();
            }
            case JAVASCRIPT_WITH_SCOPE -> {
                out.writeStringField("$code", in.readJavaScriptWithScope());
                out.writeFieldName("$scope");
                document();
            }
            case UNDEFINED -> {
                in.readUndefined();
                out.writeBooleanField("$undefined", true);
            }
            case MIN_KEY -> {
                in.readMinKey();
                out.writeNumberField("$minKey", 1);
            }
            case MAX_KEY -> {
                in.readMaxKey();
                out.writeNumberField("$maxKey", 1);
            }
            default -> throw new IllegalStateException("A BSON value has the type " + in.getCurrentBsonType());
        }
    }

    private void document() throws IOException {
        in.readStartDocument();
        out.writeStartObject();
        while (in.readBsonType() != BsonType.END_OF_DOCUMENT) {
            String name = in.readName();
            // Doubling the $ keeps a field from passing for the wrapper of another type.
            out.writeFieldName(asKey && name.startsWith("$") ? "$" + name : name);
            value();
        }
        in.readEndDocument();
        out.writeEndObject();
    }

    private void array() throws IOException {
        in.readStartArray();
        out.writeStartArray();
        while (in.readBsonType() != BsonType.END_OF_DOCUMENT) {
            value();
        }
        in.readEndArray();
        out.writeEndArray();
    }

    private void floating(double value) throws IOException {
        if (!Double.isFinite(value)) {
            wrapped("$numberDouble", Double.toString(value));
        } else if (asKey) {
            exactNumber(new BigDecimal(value));
        } else {
            out.writeNumber(value);
        }
    }

    private void decimal(Decimal128 value) throws IOException {
        if (!asKey) {
            wrapped("$numberDecimal", value.toString());
        } else if (value.isFinite()) {
            // By way of its text, since bigDecimalValue refuses a negative zero.
            exactNumber(new BigDecimal(value.toString()));
        } else {
            floating(value.doubleValue());
        }
    }

    /** As the simplest type that holds exactly this number. */
    private void exactNumber(BigDecimal number) throws IOException {
        double nearest = number.doubleValue();
        if (number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
            out.writeNumber(number.longValue());
        } else if (Double.isFinite(nearest) && number.compareTo(new BigDecimal(nearest)) == 0) {
            out.writeNumber(nearest);
        } else {
            wrapped("$numberDecimal", number.stripTrailingZeros().toString());
        }
    }

    private void date(long millis) throws IOException {
        out.writeStartObject();
        out.writeFieldName("$date");
        if (millis >= 0 && millis < YEAR_10000_MILLIS) {
            out.writeString(Instant.ofEpochMilli(millis).toString());
        } else {
            wrapped("$numberLong", Long.toString(millis));
        }
        out.writeEndObject();
    }

    private void symbol(String text) throws IOException {
        if (asKey) {
            out.writeString(text);
        } else {
            wrapped("$symbol", text);
        }
    }

    private void wrapped(String wrapper, String text) throws IOException {
        out.writeStartObject();
        out.writeStringField(wrapper, text);
        out.writeEndObject();
    }
}
