package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Which tables have an {@link Overlay}, and which writes go there. What is given a table's definition and a connection needs that table's lock. */
final class Overlays {
    static final int LARGE_TABLE_ROWS = 1_000_000;

    /** A fold beside a write holds buffers for each column that cannot spill. With a quarter of this it fails. */
    private static final long MEMORY_PER_COLUMN = 4L << 20;

    private static final int BATCHES_PER_SIZE_CHECK = 64;

    private final Map<Long, Numbered> byTable = new ConcurrentHashMap<>();
    private final Map<Long, Integer> smallBatches = new ConcurrentHashMap<>();
    private volatile long created;

    /** For each statement that is starting, how many overlays had been created before it. */
    private final Queue<Long> starting = new ConcurrentLinkedQueue<>();

    private record Numbered(long number, Overlay overlay) {}

    /** Takes up those that are stored. */
    void read(EngineConnection connection) {
        Set<Long> stored = connection
                .list("SELECT table_name FROM duckdb_tables() WHERE ends_with(table_name, '%s')"
                        .formatted(Overlay.SUFFIX))
                .stream()
                .map(row -> Long.valueOf(requireNonNull(row.get(0)).replaceAll("\\D", "")))
                .collect(toSet());
        stored.forEach(id -> byTable.putIfAbsent(id, new Numbered(0, Overlay.stored())));
        byTable.keySet().retainAll(stored);
    }

    /** For work that calls {@link #rowsOf} and begins to read them. An overlay that it may not know of stays empty. */
    <T> T reading(Supplier<T> work) {
        Long known = created;
        starting.add(known);
        try {
            return work.get();
        } finally {
            starting.remove(known);
        }
    }

    /** A FROM item for the table's rows, with the physical names. */
    String rowsOf(TableDefinition table) {
        return byTable.containsKey(table.id()) ? Overlay.rowsOf(table) : table.physicalName();
    }

    /** Where a job is to write a batch, once this has made room for it. Commits by itself. */
    Destination prepare(EngineConnection connection, TableDefinition table, Overlay.Load batch) {
        boolean suits = !batch.exceeds(Overlay.FULL)
                && table.columns().size() * MEMORY_PER_COLUMN <= connection.memoryLimitBytes();
        if (suits && table.model().keyed() && !byTable.containsKey(table.id()) && isFoundLarge(connection, table)) {
            Catalog.noteOverlays(connection);
            connection.transaction(() -> connection.execute(Overlay.declaration(table)));
            publish(table);
        }
        Numbered found = byTable.get(table.id());
        if (suits && found != null && starting.stream().allMatch(known -> known >= found.number())) {
            return found.overlay().admit(connection, table, batch);
        }
        fold(connection, table);
        return Destination.of(table);
    }

    boolean holdsRows(TableDefinition table) {
        Numbered found = byTable.get(table.id());
        return found != null && found.overlay().holdsRows();
    }

    /** Comes before any write to the table itself. Commits by itself. */
    void fold(EngineConnection connection, TableDefinition table) {
        Numbered found = byTable.get(table.id());
        if (found != null) {
            found.overlay().fold(connection, table);
        }
    }

    /** After a fold, in the transaction that alters the table. */
    void reshape(EngineConnection connection, TableDefinition altered) {
        if (byTable.containsKey(altered.id())) {
            connection.execute(Overlay.declaration(altered));
        }
    }

    /** In the transaction that drops the table. */
    void drop(EngineConnection connection, TableDefinition table) {
        Numbered found = byTable.get(table.id());
        if (found != null) {
            found.overlay().awaitCopy();
            connection.execute("DROP TABLE " + Overlay.name(table));
        }
    }

    /** After that transaction. */
    void forget(TableDefinition dropped) {
        byTable.remove(dropped.id());
        smallBatches.remove(dropped.id());
    }

    /** Looks only now and then. Deleted rows count until DuckDB clears them away, as they do for a scan. */
    private boolean isFoundLarge(EngineConnection connection, TableDefinition table) {
        return smallBatches.merge(table.id(), 1, Integer::sum) % BATCHES_PER_SIZE_CHECK == 1
                && !connection
                        .list("SELECT 1 FROM %s WHERE rowid >= %s LIMIT 1"
                                .formatted(table.physicalName(), LARGE_TABLE_ROWS - 1))
                        .isEmpty();
    }

    /** The count rises last, so that a statement which has seen it also finds the overlay. */
    private synchronized void publish(TableDefinition table) {
        long number = created + 1;
        byTable.put(table.id(), new Numbered(number, Overlay.empty()));
        created = number;
    }
}
