package io.cdcstream.testing.doris.storage;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The visible rows of a table. A deleted key stays as a marked row, as it does in Doris until compaction. */
public final class Table {
    private static final AtomicLong IDS = new AtomicLong(10_000);

    private final long id = IDS.incrementAndGet();
    private final String database;
    private final String name;
    private final Map<Object, Row> rows = new LinkedHashMap<>();
    private TableDefinition definition;
    private long version;
    private long generation;

    public Table(String database, String name, TableDefinition definition) {
        this.database = database;
        this.name = name;
        this.definition = definition;
    }

    public long id() {
        return id;
    }

    public String database() {
        return database;
    }

    public String name() {
        return name;
    }

    public TableDefinition definition() {
        return definition;
    }

    /** Grows with every change. */
    public long version() {
        return version;
    }

    /** Grows when the table is emptied or dropped, which fails the loads under way. */
    public long generation() {
        return generation;
    }

    public List<Row> rows(boolean withDeleted) {
        return rows.values().stream()
                .filter(row -> withDeleted || !row.isDeleted())
                .toList();
    }

    /** Doris promises no order among equal keys in one load, so here the first wins, which no client hopes for. */
    public void apply(List<Row> load) {
        version++;
        if (definition.model() == TableDefinition.Model.DUPLICATE) {
            load.forEach(row -> rows.put(row, row));
            return;
        }
        Optional<Column> sequence = definition.sequence();
        for (int i = load.size() - 1; i >= 0; i--) {
            Row row = load.get(i);
            rows.merge(
                    row.get(definition.keyColumns()),
                    row,
                    (stored, next) -> sequence.isPresent() && isOlder(next, stored, sequence.get()) ? stored : next);
        }
    }

    private static boolean isOlder(Row row, Row other, Column sequence) {
        return sequence.type().order().compare(row.get(sequence), other.get(sequence)) < 0;
    }

    public void delete(Collection<Row> doomed) {
        version++;
        if (definition.model() == TableDefinition.Model.UNIQUE) {
            doomed.forEach(row -> row.set(Column.DELETE_SIGN, "1"));
        } else {
            rows.values().removeAll(new HashSet<>(doomed));
        }
    }

    public void truncate() {
        version++;
        generation++;
        rows.clear();
    }

    /** Converts the stored values, or throws and changes nothing. */
    public void redefine(TableDefinition changed) {
        List<Column> retyped = changed.columns().stream()
                .filter(column -> definition
                        .find(column.name())
                        .filter(old -> !old.type().equals(column.type()))
                        .isPresent())
                .toList();
        for (Column column : retyped) {
            DorisError.require(
                    rows(false).stream()
                            .allMatch(row ->
                                    row.get(column) == null || Values.convert(row.get(column), column.type()) != null),
                    "[DATA_QUALITY_ERROR]some values of " + column.name() + " cannot be converted");
        }
        version++;
        List<Row> all = rows(true);
        for (Column old : definition.columns()) {
            if (changed.find(old.name()).isEmpty()) {
                all.forEach(row -> row.forget(old));
            }
        }
        retyped.forEach(column -> all.forEach(row -> row.set(column, Values.convert(row.get(column), column.type()))));
        definition = changed;
        if (changed.model() != TableDefinition.Model.DUPLICATE) {
            rows.clear();
            all.forEach(row -> rows.put(row.get(changed.keyColumns()), row));
        }
    }

    public void rename(Column column, String newName) {
        definition = definition.renaming(column, newName);
        version++;
        for (Row row : rows.values()) {
            row.set(column.named(newName), row.get(column)).forget(column);
        }
    }

    @Override
    public String toString() {
        return database + "." + name;
    }
}
