package io.cdcstream.tvf;

import io.cdcstream.change.TableId;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Spelling;
import io.cdcstream.tvf.NamePatterns.Name;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys {@code table.<src>.target_table} and {@code table.<src>.exclude_columns}, in the order given. */
public record TableKeys(Map<Name, String> targets, Map<Name, NamePatterns> excludedColumns) {
    static final String TARGET_TABLE = "target_table";
    static final String EXCLUDE_COLUMNS = "exclude_columns";
    private static final String PREFIX = "table.";

    static boolean isOne(String key) {
        return KeyValues.normalize(key).startsWith(PREFIX);
    }

    static String key(Name table, String setting) {
        return PREFIX + table + "." + setting;
    }

    /** Like {@link KeyValues#normalize}, but the name of a table keeps its letter case. */
    static String normalize(String key) {
        String stripped = KeyValues.strip(key);
        int dot = stripped.lastIndexOf('.');
        return isOne(key) && dot >= PREFIX.length()
                ? key(
                        Name.of(stripped.substring(PREFIX.length(), dot)),
                        KeyValues.normalize(stripped.substring(dot + 1)))
                : KeyValues.normalize(key);
    }

    static TableKeys parse(KeyValues given, Report report) {
        TableKeys keys = new TableKeys(new LinkedHashMap<>(), new LinkedHashMap<>());
        given.entries().stream()
                .filter(entry -> isOne(entry.getKey()))
                .forEach(entry -> keys.add(normalize(entry.getKey()), entry.getValue(), report));
        return keys;
    }

    private void add(String key, String value, Report report) {
        int dot = key.lastIndexOf('.');
        String setting = key.substring(dot + 1);
        List<String> settings = List.of(TARGET_TABLE, EXCLUDE_COLUMNS);
        String shown = KeyValues.shown(key);
        NamePatterns names = NamePatterns.parse(value).orElse(NamePatterns.NONE);
        if (dot <= PREFIX.length()) {
            report.refuse(
                    "Malformed per-table config key: '%s'.".formatted(shown),
                    "Write table.<source table>.target_table or table.<source table>.exclude_columns.");
        } else if (!settings.contains(setting)) {
            report.refuse("Unknown per-table config key: '%s'.".formatted(shown), Spelling.suggest(setting, settings));
        } else if (names.isEmpty() || (setting.equals(TARGET_TABLE) && names.mayBeSeveral())) {
            report.refuse(
                    "Invalid value for key '%s': %s.".formatted(shown, value),
                    setting.equals(TARGET_TABLE)
                            ? "Give the name of one table, without its database."
                            : "Give column names, separated by commas.");
        } else {
            Name table = new Name(key.substring(PREFIX.length(), dot));
            boolean repeated = setting.equals(TARGET_TABLE)
                    ? targets.put(table, names.toString()) != null
                    : excludedColumns.put(table, names) != null;
            if (repeated) {
                KeyValues.refuseRepeated(shown, report);
            }
        }
    }

    /** A name in full wins over a pattern, and an earlier pattern over a later one. */
    String targetOf(TableId table) {
        return targets.entrySet().stream()
                .filter(entry -> entry.getKey().matches(table))
                .min(Comparator.comparing(entry -> entry.getKey().isPattern()))
                .map(Map.Entry::getValue)
                .orElse(table.name());
    }

    /** Whether a pattern leads to this target table. */
    boolean merges(String target) {
        return targets.entrySet().stream()
                .anyMatch(
                        entry -> entry.getKey().isPattern() && entry.getValue().equals(target));
    }

    NamePatterns excludedOf(TableId table) {
        return new NamePatterns(excludedColumns.entrySet().stream()
                .filter(entry -> entry.getKey().matches(table))
                .flatMap(entry -> entry.getValue().entries().stream())
                .toList());
    }
}
