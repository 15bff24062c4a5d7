package io.cdcstream.database;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sorts a table's columns into those whose names a Doris table can have, and the others.
 *
 * @param usable the key first, in its order
 * @param objections one for each of the others
 */
record ColumnNames(List<SourceColumn> usable, List<Problem> objections) {
    private static final Pattern FORBIDDEN = Pattern.compile("(?is)__DORIS_.*|.*\\p{Cc}.*|.* ");

    /** {@code reserved} are the names of the shard columns. */
    static ColumnNames of(TableSchema schema, List<SourceColumn> kept, Iterable<String> reserved) {
        ColumnNames names = new ColumnNames(new ArrayList<>(), new ArrayList<>());
        Map<String, String> taken = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        reserved.forEach(name -> taken.put(name, name));
        List<SourceColumn> key = schema.keyColumns();
        Stream.concat(key.stream(), kept.stream().filter(column -> !key.contains(column)))
                .forEach(column -> {
                    String twin = taken.putIfAbsent(column.name(), column.name());
                    if (twin != null) {
                        names.object(schema, column, "Doris cannot tell its name from '%s'".formatted(twin));
                    } else if (FORBIDDEN.matcher(column.name()).matches()) {
                        names.object(schema, column, "Doris forbids its name");
                    } else {
                        names.usable.add(column);
                    }
                });
        return names;
    }

    private void object(TableSchema schema, SourceColumn column, String reason) {
        objections.add(new Problem(
                "Column '%s' of %s cannot be copied: %s.".formatted(column.name(), schema.id(), reason),
                "Name it in table.%s.exclude_columns. Under another name it could be copied."
                        .formatted(schema.id().name())));
    }
}
