package io.cdcstream.change;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A place in a source's log: a commit boundary, and how many changes after it are already consumed.
 *
 * @param boundary the fields of the offset JSON, which only the source interprets
 * @param consumed counts the row changes and truncations of the captured tables. Schema changes do not count,
 *     because a reader that starts with a later schema would not meet them.
 */
public record Position(Map<String, String> boundary, long consumed) {
    /** The field in which a source may name the transaction that is partly consumed. Dropped while none is. */
    public static final String TRANSACTION_FIELD = "skip_in";

    private static final String CONSUMED_FIELD = "skip";

    public Position {
        Map<String, String> fields = new LinkedHashMap<>(boundary);
        if (consumed == 0) {
            fields.remove(TRANSACTION_FIELD);
        }
        boundary = Collections.unmodifiableMap(fields);
    }

    /** Reads the fields of an offset that a user gave. */
    public static Position fromFields(Map<String, String> fields) {
        Map<String, String> boundary = new LinkedHashMap<>(fields);
        String consumed = boundary.remove(CONSUMED_FIELD);
        if (consumed != null && !consumed.matches("[0-9]{1,18}")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Incorrect offset: \"%s\" is %s, which is not a count.".formatted(CONSUMED_FIELD, consumed),
                    "Give the offset exactly as __CDC_OFFSET__ or jobs() showed it.");
        }
        return new Position(boundary, consumed == null ? 0 : Long.parseLong(consumed));
    }

    /** The fields of an offset that resumes here. */
    public Map<String, String> toFields() {
        Map<String, String> fields = new LinkedHashMap<>(boundary);
        if (consumed > 0) {
            fields.put(CONSUMED_FIELD, Long.toString(consumed));
        }
        return fields;
    }
}
