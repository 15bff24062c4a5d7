package io.cdcstream.tvf;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.Position;
import io.cdcstream.source.StartOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The text of the parameter {@code offset}. */
public final class Offsets {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    private Offsets() {}

    /** An offset that resumes at the position. */
    public static String format(Position position) {
        return JSON.valueToTree(position.toFields()).toString();
    }

    /** Empty if it is neither a keyword nor a JSON object of texts and whole numbers. */
    public static Optional<StartOffset> parse(String text) {
        for (StartOffset.Keyword keyword : StartOffset.Keyword.values()) {
            if (keyword.name().equalsIgnoreCase(text)) {
                return Optional.of(keyword);
            }
        }
        JsonNode json;
        try {
            json = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
        if (!json.isObject() || !json.valueStream().allMatch(value -> value.isTextual() || value.isIntegralNumber())) {
            return Optional.empty();
        }
        Map<String, String> fields = new LinkedHashMap<>();
        json.properties()
                .forEach(field -> fields.put(field.getKey(), field.getValue().asText()));
        // jobs() shows this field, and what it shows must work as an offset.
        fields.remove("splitId");
        return Optional.of(new StartOffset.At(Position.fromFields(fields)));
    }
}
