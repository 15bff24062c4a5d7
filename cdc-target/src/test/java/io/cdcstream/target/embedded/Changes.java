package io.cdcstream.target.embedded;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.change.Transaction;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds a batch for the source table {@code src.s (id BIGINT key, grp INT, name STRING)}. */
public final class Changes {
    public static final Object ABSENT = new Object();
    static final Object ZERO_DATE = new Object();
    public static final TableSchema SCHEMA = new TableSchema(
            new TableId("src", "s"),
            1,
            List.of(column("id", DataType.BIGINT), column("grp", DataType.INT), column("name", DataType.STRING)),
            List.of(0),
            true,
            Map.of());

    private static final LogPoint START = new LogPoint() {
        @Override
        public Map<String, String> fields() {
            return Map.of("lsn", "1");
        }

        @Override
        public boolean reaches(LogPoint other) {
            return true;
        }
    };

    private final List<Entry> entries = new ArrayList<>();
    private final Transaction transaction = new Transaction(START, Instant.EPOCH);
    private final TableSchema schema;
    private TableChanges logged;

    public Changes() {
        this("s");
    }

    /** For another source table with the same columns. */
    public Changes(String table) {
        schema = new TableSchema(new TableId("src", table), 1, SCHEMA.columns(), SCHEMA.key(), true, Map.of());
    }

    public static Batch batchOf(Changes... tables) {
        return new Batch(
                Stream.of(tables).flatMap(table -> table.entries.stream()).toList(),
                Checkpoint.first("source", null, List.of(SCHEMA), false),
                null);
    }

    /** The plan, for another source table. */
    public static InsertPlan from(String table, InsertPlan plan) {
        return new InsertPlan(
                new TableId("src", table),
                plan.input(),
                plan.target(),
                plan.mappings(),
                plan.filter(),
                plan.appliesDeletes());
    }

    public static Object[] row(Object id, Object group, Object name) {
        return new Object[] {id, group, name};
    }

    /** Maps each {@code column=expression}, or a column to its namesake. */
    static InsertPlan plan(Tables tables, String table, boolean deletes, String filter, String... mappings) {
        TargetTable target = tables.database.describe(new TableName("db", table));
        List<Column> input = SCHEMA.newRows().columns();
        List<InsertPlan.Mapping> mapped = new ArrayList<>();
        for (String mapping : mappings) {
            String[] parts = mapping.split("=", 2);
            String expression = parts[parts.length - 1];
            List<String> inputs = input.stream()
                    .map(Column::name)
                    .filter(expression::contains)
                    .toList();
            Column column = target.columns().stream()
                    .filter(candidate -> candidate.name().equals(parts[0]))
                    .findFirst()
                    .orElseThrow();
            mapped.add(new InsertPlan.Mapping(column, expression, inputs, inputs.contains(expression)));
        }
        return new InsertPlan(
                SCHEMA.id(), new ResultSchema(input, false, deletes, ZoneOffset.UTC), target, mapped, filter, deletes);
    }

    public Changes copy(Object[]... values) {
        Rows rows = schema.newRows();
        Stream.of(values).forEach(row -> append(rows, row));
        entries.add(TableChanges.copied(schema, rows));
        logged = null;
        return this;
    }

    public Changes insert(Object[] row) {
        return add(Operation.INSERT, null, row);
    }

    public Changes update(Object[] before, Object[] after) {
        return add(Operation.UPDATE, before, after);
    }

    public Changes delete(Object[] row) {
        return add(Operation.DELETE, row, null);
    }

    public Changes truncate() {
        entries.add(new Entry.Truncate(schema.id(), transaction.positionAfter(0)));
        logged = null;
        return this;
    }

    public Batch batch() {
        return batchOf(this);
    }

    static void append(Rows rows, Object... values) {
        for (int i = 0; i < values.length; i++) {
            ColumnVector vector = rows.vector(i);
            if (values[i] == null) {
                vector.appendNull();
            } else if (values[i] == ABSENT) {
                vector.appendAbsent();
            } else if (values[i] == ZERO_DATE) {
                vector.appendUnrepresentable("0000-00-00");
            } else if (values[i] instanceof Double number) {
                vector.appendDouble(number);
            } else if (values[i] instanceof Number number) {
                vector.appendLong(number.longValue());
            } else if (values[i] instanceof byte[] bytes) {
                vector.appendText(bytes, 0, bytes.length);
            } else {
                vector.appendText((String) values[i]);
            }
        }
    }

    private Changes add(Operation operation, Object[] before, Object[] after) {
        if (logged == null) {
            logged = new TableChanges(schema);
            entries.add(logged);
        }
        if (before != null) {
            append(logged.oldRows(), before);
        }
        if (after != null) {
            append(logged.newRows(), after);
        }
        logged.add(operation, transaction, logged.size() + 1, logged.size());
        return this;
    }

    private static SourceColumn column(String name, DataType type) {
        return new SourceColumn(name, type, true, type.toString(), Map.of());
    }
}
