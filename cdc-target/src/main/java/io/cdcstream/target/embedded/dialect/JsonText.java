package io.cdcstream.target.embedded.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.cdcstream.data.ValueText;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** JSON values, which are stored as Doris prints them: without blanks, and with members in their order. */
final class JsonText {
    private static final JsonFactory STRICT = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final JsonFactory ARRAYS = STRICT.rebuild()
            .enable(
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                    JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    private JsonText() {}

    /** The stored form, or null if the text is not JSON. */
    static @Nullable String normalise(String text) {
        try (JsonParser parser = STRICT.createParser(text)) {
            if (parser.nextToken() == null) {
                return null;
            }
            String json = copy(parser, true);
            // Only an escape can make half of a surrogate pair, which UTF-8 cannot hold.
            boolean halfCharacter = text.contains("\\u") && !UTF_8.newEncoder().canEncode(json);
            return parser.nextToken() == null && !halfCharacter ? json : null;
        } catch (IOException invalid) {
            return null;
        }
    }

    static String parse(String text) {
        String json = normalise(text);
        if (json == null) {
            throw Refusals.badValue(
                    Refusals.shown(text) + " is not valid JSON. json_parse_error_to_null() gives NULL for it.");
        }
        return json;
    }

    static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** The content of a JSON string; any other text as it is. */
    static String unquote(String text) {
        if (text.length() < 2 || !text.startsWith("\"") || !text.endsWith("\"")) {
            return text;
        }
        try (JsonParser parser = STRICT.createParser(text)) {
            String content = parser.nextTextValue();
            if (parser.nextToken() == null) {
                return content;
            }
        } catch (IOException invalid) {
            throw notAString(text);
        }
        throw notAString(text);
    }

    static @Nullable String scalar(String json) {
        return switch (json) {
            case "null" -> null;
            case "true" -> "1";
            case "false" -> "0";
            default -> {
                BigDecimal number = json.indexOf('e') > 0 || json.indexOf('E') > 0 ? NumberText.decimal(json) : null;
                yield number == null ? unquote(json) : number.toPlainString();
            }
        };
    }

    static String type(String json) {
        return switch (json.charAt(0)) {
            case '{' -> "object";
            case '[' -> "array";
            case '"' -> "string";
            case 't', 'f' -> "bool";
            case 'n' -> "null";
            default ->
                switch (Typed.number(json).type().kind()) {
                    case TINYINT, SMALLINT, INT -> "int";
                    case BIGINT -> "bigint";
                    case LARGEINT -> "largeint";
                    default -> "double";
                };
        };
    }

    static int length(String json) {
        return json.startsWith("{") || json.startsWith("[") ? children(json).size() : 1;
    }

    /** The values in a stored object or array. */
    static List<String> children(String json) {
        try (JsonParser parser = STRICT.createParser(json)) {
            List<String> children = new ArrayList<>();
            parser.nextToken();
            while (!parser.nextValue().isStructEnd()) {
                children.add(slice(json, parser));
            }
            return children;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** The first member of that name in a stored object. */
    static @Nullable String member(String json, String key) {
        try (JsonParser parser = STRICT.createParser(json)) {
            parser.nextToken();
            while (!parser.nextValue().isStructEnd()) {
                if (key.equals(parser.currentName())) {
                    return slice(json, parser);
                }
                parser.skipChildren();
            }
            return null;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** A JSON array of the elements' texts, or null if the text is no array. */
    static @Nullable String elementTexts(String text) {
        try (JsonParser parser = ARRAYS.createParser(text)) {
            if (parser.nextToken() != JsonToken.START_ARRAY) {
                return null;
            }
            StringJoiner texts = new StringJoiner(",", "[", "]");
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                texts.add(
                        token == JsonToken.VALUE_NULL
                                ? "null"
                                : quote(token.isStructStart() ? copy(parser, false) : parser.getText()));
            }
            return parser.nextToken() == null ? texts.toString() : null;
        } catch (IOException invalid) {
            return null;
        }
    }

    /** The text of the value at which the parser stands. */
    private static String slice(String json, JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (!token.isStructStart()) {
            return token == JsonToken.VALUE_STRING ? quote(parser.getText()) : parser.getText();
        }
        int start = (int) parser.currentTokenLocation().getCharOffset();
        return json.substring(
                start, (int) parser.skipChildren().currentLocation().getCharOffset());
    }

    /** Writes the value at which the parser stands. */
    private static String copy(JsonParser parser, boolean shortenNumbers) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = STRICT.createGenerator(text)) {
            do {
                if (parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT) {
                    out.writeNumber(shortenNumbers ? shortened(parser.getText()) : parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
            } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
        }
        return text.toString();
    }

    /** Doris holds such a number as a DOUBLE. Digits that a DOUBLE would lose are kept instead. */
    private static String shortened(String number) {
        String asDouble = ValueText.ofDouble(Double.parseDouble(number));
        BigDecimal written = NumberText.decimal(number);
        BigDecimal kept = NumberText.decimal(asDouble);
        return written != null && kept != null && written.compareTo(kept) == 0 ? asDouble : number;
    }

    private static IllegalArgumentException notAString(String text) {
        return Refusals.badValue(Refusals.shown(text) + " is not a valid JSON string.");
    }
}
