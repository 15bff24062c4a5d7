package io.cdcstream.tvf;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.StartOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The text of the parameter {@code offset}. */
public final class Offsets {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    /** A Java map as it prints itself. */
    private static final Pattern LOGGED_BY_FLINK = Pattern.compile("\\{\\w+=[^{}]*}");

    private Offsets() {}

    /** An offset that resumes at the position. */
    public static String format(Position position) {
        return JSON.valueToTree(position.toFields()).toString();
    }

    /** Empty if it is not a keyword, a flat JSON object, or an offset as Flink CDC's log shows it. */
    public static Optional<StartOffset> parse(String text) {
        for (StartOffset.Keyword keyword : StartOffset.Keyword.values()) {
            if (keyword.name().equalsIgnoreCase(text)) {
                return Optional.of(keyword);
            }
        }
        return (LOGGED_BY_FLINK.matcher(text).matches() ? Optional.of(flinkFields(text)) : jsonFields(text))
                .map(fields -> {
                    // jobs() shows this field, and what it shows must work as an offset.
                    fields.remove("splitId");
                    requireSnapshotDone(fields);
                    return new StartOffset.At(Position.fromFields(fields));
                });
    }

    private static Optional<Map<String, String>> jsonFields(String text) {
        JsonNode json;
        try {
            json = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
        if (!json.isObject()
                || json.valueStream().anyMatch(value -> value.isContainerNode() || value.isFloatingPointNumber())) {
            return Optional.empty();
        }
        Map<String, String> fields = new LinkedHashMap<>();
        json.properties().stream()
                .filter(field -> !field.getValue().isNull())
                .forEach(field -> fields.put(field.getKey(), field.getValue().asText()));
        return Optional.of(fields);
    }

    private static Map<String, String> flinkFields(String text) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (String field : text.substring(1, text.length() - 1).split(", (?=\\w+=)", -1)) {
            String[] parts = field.split("=", 2);
            if (!parts[1].equals("null")) {
                fields.put(parts[0], parts[1]);
            }
        }
        return fields;
    }

    /** Debezium also stores an offset while it copies, and the rows that it had yet to copy are in no log. */
    private static void requireSnapshotDone(Map<String, String> fields) {
        boolean copying = !fields.getOrDefault("snapshot", "false").matches("(?i)false|last")
                && !"true".equals(fields.get("snapshot_completed"))
                && !"true".equals(fields.get("last_snapshot_record"));
        if (copying || fields.containsKey("incremental_snapshot_collections")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Incorrect offset: Debezium stored it before its snapshot was done, so the target may lack rows.",
                    "Let that snapshot end first, or use \"initial\".");
        }
    }
}
