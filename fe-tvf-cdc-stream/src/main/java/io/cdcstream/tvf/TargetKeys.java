package io.cdcstream.tvf;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The checked keys after {@code TO DATABASE}.
 *
 * @param tableProperties for the tables that the job creates
 * @param loadProperties by their whole keys, which are properties of a job too
 */
public record TargetKeys(Map<String, String> tableProperties, Map<String, String> loadProperties) {
    public static final String MERGE_ON_WRITE = "enable_unique_key_merge_on_write";

    static final TargetKeys NONE = new TargetKeys(Map.of(), Map.of());

    private static final String CREATE_PREFIX = "table.create.properties.";
    private static final String STRICT_MODE = "load.strict_mode";
    private static final String FILTER_RATIO = "load.max_filter_ratio";

    static TargetKeys parse(KeyValues given, Report report) {
        TargetKeys keys = new TargetKeys(new LinkedHashMap<>(), new LinkedHashMap<>());
        given.entries()
                .forEach(entry ->
                        keys.add(KeyValues.normalize(entry.getKey()), KeyValues.strip(entry.getValue()), report));
        return keys;
    }

    private void add(String key, String value, Report report) {
        String shown = KeyValues.shown(key);
        boolean creates = key.startsWith(CREATE_PREFIX) && key.length() > CREATE_PREFIX.length();
        if (creates || key.equals(STRICT_MODE) || key.equals(FILTER_RATIO)) {
            String name = creates ? key.substring(CREATE_PREFIX.length()) : key;
            if ((creates ? tableProperties : loadProperties).put(name, value) != null) {
                KeyValues.refuseRepeated(shown, report);
            }
            checkValue(key, value, report);
        } else if (key.startsWith("load.")) {
            report.refuse(
                    "Unsupported load property '%s'.".formatted(shown),
                    Spelling.suggest(key, List.of(STRICT_MODE, FILTER_RATIO)));
        } else {
            report.refuse(
                    "Not support target properties key %s.".formatted(shown),
                    "The keys after TO DATABASE are %s<property>, %s and %s. Those about tables belong to FROM (...)."
                            .formatted(CREATE_PREFIX, STRICT_MODE, FILTER_RATIO));
        }
    }

    private static void checkValue(String key, String value, Report report) {
        String invalid = "Invalid value for key '%s': %s.".formatted(KeyValues.shown(key), value);
        if (key.equals(STRICT_MODE) && !value.matches("(?i)true|false")) {
            report.refuse(invalid, "Give true or false.");
        } else if (key.equals(FILTER_RATIO) && !value.matches("0|1(\\.0*)?|0?\\.[0-9]{1,15}")) {
            report.refuse(invalid, "Give a number from 0 to 1, such as 0.01.");
        } else if (key.equals(CREATE_PREFIX + MERGE_ON_WRITE) && !value.equalsIgnoreCase("true")) {
            report.refuse(invalid, "Leave it out: only a Merge-on-Write table can apply deletes.");
        } else if (value.isEmpty()) {
            report.refuse(invalid, "Give a value, or leave the key out.");
        }
    }
}
