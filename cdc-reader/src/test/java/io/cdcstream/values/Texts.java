package io.cdcstream.values;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The documented renderings, written a second time for the oracles, and a form in which equal values are equal text. */
final class Texts {
    static final ObjectMapper JSON = new ObjectMapper();

    private Texts() {}

    static String jsonString(String text) {
        return new TextNode(text).toString();
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** From {@code [-]HH:MM:SS[.f]}. */
    static String time(String text) {
        return text.matches("([01]\\d|2[0-3]):.*")
                ? LocalTime.parse(text).toString()
                : text.contains(".") ? text.replaceFirst("\\.?0+$", "") : text;
    }

    static String dateTime(LocalDateTime time, int scale) {
        return DateTimeFormatter.ofPattern(
                        "uuuu-MM-dd HH:mm:ss" + (scale > 0 ? "." + "S".repeat(scale) : ""), Locale.ROOT)
                .format(time);
    }

    /** From ones and zeros. */
    static String bits(String digits) {
        byte[] bytes = new byte[(digits.length() + 7) / 8];
        BigInteger number = new BigInteger("0" + digits, 2);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = number.shiftRight(8 * i).byteValue();
        }
        return Base64.getEncoder().encodeToString(bytes);
    }

    static String arrived(ColumnVector vector, int row) {
        return switch (vector.state(row)) {
            case VALUE, NULL -> vector.format(row);
            case ABSENT -> "<absent>";
            case UNREPRESENTABLE -> TypeCase.UNREPRESENTABLE;
        };
    }

    /** Floats are compared by their bits, arrays by their elements, and documents whatever the order of their keys. */
    static String comparable(TypeCase type, DataType doris, String text) {
        if (text == null || text.equals(TypeCase.UNREPRESENTABLE)) {
            return text;
        }
        if (type.json()) {
            return document(parse(text)).toString();
        }
        return switch (doris.kind()) {
            case FLOAT -> Float.toString(Float.parseFloat(text));
            case DOUBLE -> Double.toString(Double.parseDouble(text));
            case ARRAY ->
                JSON.valueToTree(elements(text).stream()
                                .map(element -> comparable(type, doris.element(), element))
                                .toList())
                        .toString();
            default -> text;
        };
    }

    private static List<String> elements(String array) {
        try (JsonParser parser = JSON.createParser(array)) {
            List<String> elements = new ArrayList<>();
            parser.nextToken();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(parser.currentToken() == JsonToken.VALUE_NULL ? null : parser.getText());
            }
            return elements;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object document(JsonNode node) {
        if (node.isObject()) {
            Map<String, Object> members = new TreeMap<>();
            node.properties().forEach(member -> members.put(jsonString(member.getKey()), document(member.getValue())));
            return members;
        }
        if (node.isArray()) {
            return node.valueStream().map(Texts::document).toList();
        }
        return node.isNumber() ? (Object) (node.doubleValue() + 0.0) : node;
    }
}
