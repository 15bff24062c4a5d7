package io.cdcstream.values;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Tables with a column for each type, then {@code id}. Every boundary value is in some row, and one row is all NULL. */
final class WideTables {
    private static final int COLUMNS = 24;

    private final Workload workload;
    private final Map<String, List<TypeCase>> tables = new LinkedHashMap<>();
    private final int rows;

    WideTables(Workload workload, List<TypeCase> types, int randomRows) {
        this.workload = workload;
        this.rows = 1
                + randomRows
                + types.stream()
                        .mapToInt(type -> type.boundaries().size())
                        .max()
                        .orElseThrow();
        for (int from = 0; from < types.size(); from += COLUMNS) {
            String name = "t" + tables.size();
            List<TypeCase> columns = types.subList(from, Math.min(types.size(), from + COLUMNS));
            tables.put(name, columns);
            workload.execute(IntStream.range(0, columns.size())
                    .mapToObj(i -> "c" + i + " " + columns.get(i).type() + " NULL")
                    .collect(joining(", ", "CREATE TABLE " + name + " (", ", id int PRIMARY KEY)")));
            if (!workload.mysql) {
                workload.execute("ALTER TABLE " + name + " REPLICA IDENTITY FULL");
            }
        }
    }

    List<String> names() {
        return List.copyOf(tables.keySet());
    }

    List<TypeCase> columns(String table) {
        return tables.get(table);
    }

    /** How many rows each {@link #insert} adds to each table. */
    int rows() {
        return rows;
    }

    void insert(int firstId) {
        tables.forEach((name, columns) -> {
            for (int row = 0; row < rows; row++) {
                int index = row;
                workload.execute(columns.stream()
                        .map(column -> index == rows - 1 ? "NULL" : column.value(index, workload.random))
                        .collect(joining(", ", "INSERT INTO " + name + " VALUES (", ", " + (firstId + row) + ")")));
            }
        });
    }

    /** The server's answer, by table and then by id. */
    Map<String, Map<String, List<String>>> expected() {
        Map<String, Map<String, List<String>>> expected = new LinkedHashMap<>();
        tables.forEach((name, columns) -> expected.put(name, workload.expected(name, columns)));
        return expected;
    }
}
