package io.cdcstream.udtf.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.change.KeyRange;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A result of {@code cdc_splits}.
 *
 * @param offset from which following the log makes the copy right; null with {@code offset=snapshot}
 */
record Split(
        long number,
        String table,
        ColumnsDigest shape,
        KeyRange range,
        @Nullable String offset) {
    private static final ObjectMapper JSON = new ObjectMapper();

    String toJson() {
        ObjectNode json = JSON.createObjectNode()
                .put(RowJson.NUMBER, Long.toString(number))
                .put("table", table)
                .put(ColumnsDigest.FIELD, shape.digest());
        range.from().forEach(json.putArray("from")::add);
        range.to().forEach(json.putArray("to")::add);
        return (offset == null ? json : json.put(RowJson.OFFSET, offset)).toString();
    }

    static Split parse(String text) {
        try {
            JsonNode json = JSON.readTree(text);
            if (!json.path("table").isTextual()
                    || !json.path(ColumnsDigest.FIELD).isTextual()) {
                throw notASplit();
            }
            return new Split(
                    json.path(RowJson.NUMBER).asLong(),
                    json.path("table").asText(),
                    new ColumnsDigest(json.path(ColumnsDigest.FIELD).asText()),
                    new KeyRange(bound(json.path("from")), bound(json.path("to"))),
                    json.path(RowJson.OFFSET).textValue());
        } catch (JsonProcessingException e) {
            throw notASplit();
        }
    }

    private static List<String> bound(JsonNode json) {
        if (!json.isArray() || !json.valueStream().allMatch(JsonNode::isTextual)) {
            throw notASplit();
        }
        return json.valueStream().map(JsonNode::asText).toList();
    }

    static CdcException notASplit() {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The second argument is not a split.",
                "Give a row of cdc_splits, unchanged.");
    }
}
