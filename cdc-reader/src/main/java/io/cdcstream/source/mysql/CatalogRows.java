package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.groupingBy;

import io.cdcstream.change.TableId;
import io.cdcstream.source.jdbc.Connections;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What one view of {@code information_schema} says about many tables. */
final class CatalogRows<T> {
    private static final int TABLES_PER_QUERY = 500;
    private static final String NAME =
            "TABLE_SCHEMA AS of_database, TABLE_NAME AS of_table, @@lower_case_table_names AS ignoring_case";

    private record Row<T>(TableId table, boolean ignoringCase, T value) {}

    private final Map<TableId, List<Row<T>>> byTable = new HashMap<>();

    /** @param query with {@code {name}} at the end of its select list, and {@code {tables}} as a condition */
    CatalogRows(Connections connections, String query, List<TableId> tables, Connections.RowReader<T> reader) {
        tables.stream().distinct().collect(groupingBy(TableId::namespace)).forEach((database, all) -> {
            for (int from = 0; from < all.size(); from += TABLES_PER_QUERY) {
                List<TableId> some = all.subList(from, Math.min(all.size(), from + TABLES_PER_QUERY));
                String marks = String.join(", ", Collections.nCopies(some.size(), "?"));
                String condition =
                        "TABLE_SCHEMA = ? AND TABLE_NAME " + (some.size() == 1 ? "= ?" : "IN (" + marks + ")");
                Map<TableId, List<Row<T>>> found = new HashMap<>();
                connections
                        .query(
                                query.replace("{name}", NAME).replace("{tables}", condition),
                                row -> new Row<>(
                                        new TableId(row.getString("of_database"), row.getString("of_table")),
                                        row.getInt("ignoring_case") != 0,
                                        reader.read(row)),
                                Stream.concat(Stream.of(database), some.stream().map(TableId::name))
                                        .toArray())
                        .forEach(row -> found.computeIfAbsent(
                                        key(row.table(), row.ignoringCase()), name -> new ArrayList<>())
                                .add(row));
                byTable.putAll(found);
            }
        });
    }

    /** In the order of the query. */
    List<T> of(TableId table) {
        List<Row<T>> rows = byTable.get(table);
        Stream<Row<T>> found = rows != null
                ? rows.stream()
                : byTable.getOrDefault(MySqlCatalog.folded(table), List.of()).stream()
                        .filter(Row::ignoringCase);
        return found.map(Row::value).toList();
    }

    private static TableId key(TableId table, boolean ignoringCase) {
        return ignoringCase ? MySqlCatalog.folded(table) : table;
    }
}
