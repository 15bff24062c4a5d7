package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * The DuckDB table that a write goes to: the table's own, or its {@link Overlay}.
 *
 * <p>Neither has an index, which DuckDB would keep in memory whatever its limit. Keys stay unique because the writer
 * is the only one, deletes the keys that it writes and inserts one row for each. So the methods are only for a
 * transaction that began after the last writer's had ended. They take FROM items, whose columns have the physical names.
 *
 * @param generation of the rows that an overlay gets, or empty for the table itself
 */
record Destination(TableDefinition table, OptionalLong generation) {
    /**
     * Below DuckDB's row group of 122,880. When one INSERT fills a whole group, DuckDB 1.5 shows its rows to other
     * queries before the transaction's deletes, so that they see each key twice.
     */
    static final int ROWS_PER_INSERT = 100_000;

    static Destination of(TableDefinition table) {
        return new Destination(table, OptionalLong.empty());
    }

    static Destination overlay(TableDefinition table, long generation) {
        return new Destination(table, OptionalLong.of(generation));
    }

    boolean isOverlay() {
        return generation.isPresent();
    }

    void delete(EngineConnection connection, String keys, Predicate<ColumnDefinition> mayBeNull) {
        connection.execute("DELETE FROM %s t USING %s s WHERE %s".formatted(name(), keys, sameKey(table, mayBeNull)));
    }

    /** Only for an overlay, where deleting a key would uncover the row beneath. */
    void hide(EngineConnection connection, String keys) {
        add(connection, table.key(), keys, true);
    }

    /** At most {@link #ROWS_PER_INSERT} rows. */
    void insert(EngineConnection connection, String rows) {
        add(connection, table.columns(), rows, false);
    }

    private void add(EngineConnection connection, List<ColumnDefinition> columns, String rows, boolean removed) {
        String marks = isOverlay()
                ? ", %s AS %s, %s AS %s".formatted(removed, Overlay.REMOVED, generation.getAsLong(), Overlay.GENERATION)
                : "";
        connection.execute("INSERT INTO %s BY NAME SELECT %s%s FROM %s"
                .formatted(name(), ColumnDefinition.physicalNames(columns), marks, rows));
    }

    private String name() {
        return isOverlay() ? Overlay.name(table) : table.physicalName();
    }

    /** Of the rows {@code t} and {@code s}. Plain equality lets DuckDB skip what lies outside the range of the keys. */
    static String sameKey(TableDefinition table, Predicate<ColumnDefinition> mayBeNull) {
        return table.key().stream()
                .map(column -> (mayBeNull.test(column) ? "t.%1$s IS NOT DISTINCT FROM s.%1$s" : "t.%1$s = s.%1$s")
                        .formatted(column.physicalName()))
                .collect(joining(" AND "));
    }
}
