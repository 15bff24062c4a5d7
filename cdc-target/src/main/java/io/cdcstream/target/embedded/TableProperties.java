package io.cdcstream.target.embedded;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Table PROPERTIES. All are kept and shown; one picks the model, and those that would change results are refused. */
final class TableProperties {
    static final String MERGE_ON_WRITE = "enable_unique_key_merge_on_write";

    private static final String KEYLESS = "enable_duplicate_without_keys_by_default";
    private static final List<String> SEQUENCE_PREFIXES = List.of("function_column.sequence_", "sequence_mapping.");
    private static final List<String> EXPIRY = List.of("dynamic_partition.start", "partition.retention_count");

    private TableProperties() {}

    static boolean mergesOnWrite(Map<String, String> properties) {
        return flag(properties, MERGE_ON_WRITE, true);
    }

    static boolean isKeyless(Map<String, String> properties) {
        return flag(properties, KEYLESS, false);
    }

    static void check(TableDefinition table) {
        for (String key : table.properties().keySet()) {
            if (SEQUENCE_PREFIXES.stream().anyMatch(key.toLowerCase(Locale.ROOT)::startsWith)) {
                throw Refusals.unsupported(
                        "A sequence column (\"%s\")".formatted(key),
                        "Leave it out: a job applies changes in the source's order without one.");
            }
        }
        if (!table.model().keyed() && flag(table.properties(), MERGE_ON_WRITE, false)) {
            throw Refusals.invalid(
                    "The %s property only support unique key table.".formatted(MERGE_ON_WRITE),
                    "Add a UNIQUE KEY clause, or leave the property out.");
        }
    }

    static List<String> warnings(Map<String, String> properties) {
        return EXPIRY.stream()
                .filter(properties::containsKey)
                .map("\"%s\" has no effect: the embedded target never drops old partitions."::formatted)
                .toList();
    }

    private static boolean flag(Map<String, String> properties, String key, boolean otherwise) {
        String value = properties.getOrDefault(key, Boolean.toString(otherwise)).strip();
        if (!value.matches("(?i)true|false")) {
            throw Refusals.invalid("\"%s\" must be `true` or `false`.".formatted(key), "Correct its value.");
        }
        return Boolean.parseBoolean(value);
    }
}
