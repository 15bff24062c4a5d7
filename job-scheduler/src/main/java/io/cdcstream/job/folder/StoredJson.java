package io.cdcstream.job.folder;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** Records as JSON, under a format version where they are stored. */
public final class StoredJson {
    private static final int FORMAT_VERSION = 1;
    private static final String VERSION_FIELD = "formatVersion";

    /** A record's components are stored, and never what a method such as {@code isEmpty} derives from them. */
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);

    private StoredJson() {}

    /** For display, with no version. */
    public static String plain(Object value) {
        return JSON.valueToTree(value).toString();
    }

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    public static String write(Record value) {
        return object().put(VERSION_FIELD, FORMAT_VERSION)
                .setAll(JSON.<ObjectNode>valueToTree(value))
                .toString();
    }

    /** {@code what} begins the message if the text cannot be read. */
    public static <T extends Record> T read(String text, Class<T> type, String what) {
        try {
            JsonNode json = JSON.readTree(text);
            int version = json.path(VERSION_FIELD).asInt();
            if (version > FORMAT_VERSION) {
                throw new CdcException(
                        ErrorCode.INTERNAL,
                        "%s has format %d, which is newer than this release's format %d."
                                .formatted(what, version, FORMAT_VERSION),
                        "Run the release that wrote it, or a later one.");
            }
            if (version < 1 || !(json instanceof ObjectNode fields)) {
                throw damaged(what);
            }
            return JSON.treeToValue(fields.without(VERSION_FIELD), type);
        } catch (JsonProcessingException e) {
            // Jackson's message quotes the text, which may hold a password.
            throw damaged(what);
        }
    }

    private static CdcException damaged(String what) {
        return new CdcException(ErrorCode.INTERNAL, what + " is damaged.", "Restore the data folder from a backup.");
    }
}
