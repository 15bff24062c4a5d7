package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.WallClock;
import io.cdcstream.error.Problem;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Columns whose values may not arrive exactly. */
final class ValueWarnings {
    private ValueWarnings() {}

    /** Keys of which two different values can arrive alike. */
    static List<Problem> ofKey(TableSchema schema, ZoneId zone) {
        List<Problem> warnings = new ArrayList<>();
        for (SourceColumn column : schema.keyColumns()) {
            ColumnType type = ColumnType.of(column);
            if (type.kind() == ColumnType.Kind.TIMESTAMP && WallClock.repeatsYearly(zone)) {
                warnings.add(new Problem(
                        "The key column %s is a TIMESTAMP, and %s repeats an hour each year, so two keys can become one."
                                .formatted(column.name(), zone),
                        "Add serverTimezone=UTC to jdbc_url."));
            } else if (type.labels().contains("")
                    || Set.copyOf(type.labels()).size() < type.labels().size()) {
                warnings.add(new Problem(
                        "The key column %s has an empty or repeated label, so two keys can arrive as the same text."
                                .formatted(column.name()),
                        "Give each label a text of its own."));
            }
        }
        return warnings;
    }

    /** The catalog is in three-byte UTF-8, and shows a question mark for any longer character. */
    static List<Problem> ofLabels(TableSchema schema) {
        return schema.columns().stream()
                .filter(column -> ColumnType.of(column).labels().stream().anyMatch(label -> label.contains("?")))
                .map(column -> new Problem(
                        "MySQL shows a ? in a label of %s.%s. If it stands for an emoji, changed rows get the ? instead."
                                .formatted(schema.id(), column.name()),
                        "Make the column a VARCHAR."))
                .toList();
    }
}
