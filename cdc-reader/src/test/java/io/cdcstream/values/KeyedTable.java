package io.cdcstream.values;

import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Rows;
import io.cdcstream.reader.TestReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table keyed by one type, {@code (c0, c1, id)}, and the copy of it that a reader's changes build. */
final class KeyedTable {
    private static final TypeCase COUNTER = new TypeCase("int", "@v", random -> "0", List.of());
    private static final String DUPLICATE = "23505";
    private static final String NO_ORDER = "42704";

    private record Row(Rows rows, int index) {}

    private final Workload workload;
    private final String name;
    private final TypeCase type;
    private final boolean composite;
    private final Map<String, Row> copy = new HashMap<>();
    private int ids;

    private KeyedTable(Workload workload, String name, TypeCase type, boolean composite) {
        this.workload = workload;
        this.name = name;
        this.type = type;
        this.composite = composite;
    }

    /**
     * Empty if PostgreSQL cannot order the type.
     *
     * @param composite whether {@code id} is in the key too, so that values of the type repeat
     */
    static Optional<KeyedTable> create(Workload workload, String name, TypeCase type, boolean composite) {
        String prefix = workload.mysql && type.type().matches("\\w*(text|blob).*") ? "(3)" : "";
        String sql = "CREATE TABLE %s (c0 %s NOT NULL%s, c1 int, id int, PRIMARY KEY (c0%s%s))"
                .formatted(
                        name,
                        type.type(),
                        type.type().startsWith("timestamp") && workload.mysql ? " DEFAULT 0" : "",
                        prefix,
                        composite ? ", id" : "");
        return workload.tryTo(sql, NO_ORDER)
                ? Optional.of(new KeyedTable(workload, name, type, composite))
                : Optional.empty();
    }

    String name() {
        return name;
    }

    void fill(int randomRows) {
        StringBuilder rows = new StringBuilder();
        for (int i = 0; i < type.boundaries().size() + randomRows; i++) {
            String value = type.value(i, workload.random);
            for (int copies = composite ? 1 + i % 2 : 1; copies > 0; copies--) {
                rows.append(rows.isEmpty() ? "(" : ", (")
                        .append(value)
                        .append(", 0, ")
                        .append(ids++)
                        .append(')');
            }
        }
        insert(rows.toString());
        if (!workload.mysql) {
            workload.execute("ANALYZE " + name);
        }
    }

    void changeAnyRow() {
        String value = type.value(workload.random.nextInt(2 * type.boundaries().size() + 1), workload.random);
        String where = " WHERE id = " + workload.random.nextInt(ids);
        switch (workload.random.nextInt(4)) {
            case 0 -> insert("(" + value + ", 0, " + ids++ + ")");
            case 1 -> workload.execute("UPDATE " + name + " SET c1 = c1 + 1" + where);
            case 2 -> workload.execute("DELETE FROM " + name + where);
            default ->
                workload.tryTo(
                        "UPDATE " + (workload.mysql ? "IGNORE " : "") + name + " SET c0 = " + value + where, DUPLICATE);
        }
    }

    void apply(TableChanges changes, Mismatches mismatches) {
        for (int i = 0; i < changes.size(); i++) {
            Operation operation = changes.operation(i);
            if (operation.hasOldImage()) {
                copy.remove(key(changes.oldRows(), changes.oldRow(i)));
            }
            if (operation.hasNewImage()) {
                String key = key(changes.newRows(), changes.newRow(i));
                if (copy.put(key, new Row(changes.newRows(), changes.newRow(i))) != null) {
                    mismatches.add(
                            this,
                            "%s came for the key %s, which was taken".formatted(operation, Mismatches.shown(key)));
                }
            }
        }
    }

    void compare(Mismatches mismatches) {
        List<TypeCase> columns = List.of(type, COUNTER);
        Map<String, List<String>> expected = workload.expected(name, columns);
        for (Row row : copy.values()) {
            List<String> values = expected.remove(row.rows().vector(2).format(row.index()));
            if (values == null) {
                mismatches.add(this, "the copy also has " + Mismatches.shown(TestReader.text(row.rows(), row.index())));
            } else {
                mismatches.compare("the copy", columns, row.rows(), row.index(), values);
            }
        }
        expected.forEach((id, values) -> mismatches.add(this, "the copy lacks " + Mismatches.shown(values.get(0))));
    }

    @Override
    public String toString() {
        return type + (composite ? ", id" : "");
    }

    private void insert(String rows) {
        workload.execute(
                workload.mysql
                        ? "INSERT IGNORE INTO " + name + " VALUES " + rows
                        : "INSERT INTO " + name + " VALUES " + rows + " ON CONFLICT DO NOTHING");
    }

    /** As a target sees it, except that unrepresentable values stay apart: the job's status counts those. */
    private String key(Rows rows, int row) {
        String value = rows.vector(0).hasValue(row)
                ? rows.vector(0).format(row)
                : "<" + rows.vector(0).getText(row) + ">";
        return composite ? value + "|" + rows.vector(2).format(row) : value;
    }
}
