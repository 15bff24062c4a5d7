package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The databases and tables, and the locks that let one writer at a time at each table.
 *
 * <p>Definitions are rows in DuckDB, changed in the same transaction as the tables that they describe, and copied here
 * after the commit. Whoever needs both kinds of lock takes the one on names first, and those of tables in the order of
 * their ids.
 */
final class Catalog {
    private static final int FORMAT = 1;

    /** From the first overlay on, so that a release which would overlook its rows refuses the file. */
    private static final int FORMAT_WITH_OVERLAYS = 2;

    private final Set<String> databases = new ConcurrentSkipListSet<>();
    private final Map<TableName, TableDefinition> tables = new ConcurrentHashMap<>();
    private final Map<Long, ReentrantLock> tableLocks = new ConcurrentHashMap<>();
    private final ReentrantLock namesLock = new ReentrantLock(true);
    private final AtomicLong version = new AtomicLong();

    private final Overlays overlays = new Overlays();

    private Catalog() {}

    static Catalog load(EngineConnection connection) {
        if (connection.value("SELECT count(*) FROM duckdb_tables()").equals("0")) {
            connection.transaction(() -> {
                connection.execute("CREATE TABLE catalog (format INTEGER, last_table_id BIGINT)");
                connection.execute("INSERT INTO catalog VALUES (?, 0)", FORMAT);
                connection.execute("CREATE TABLE catalog_databases (name VARCHAR)");
                connection.execute("CREATE TABLE catalog_tables (id BIGINT, definition VARCHAR)");
                JobRecords.createTables(connection);
            });
        }
        int format = Integer.parseInt(connection.value("SELECT format FROM catalog"));
        if (format != FORMAT && format != FORMAT_WITH_OVERLAYS) {
            throw new CdcException(
                    ErrorCode.INTERNAL,
                    "The embedded tables have format %d, and this release reads up to format %d."
                            .formatted(format, FORMAT_WITH_OVERLAYS),
                    "Run the release that wrote them, or a later one.");
        }
        Catalog catalog = new Catalog();
        catalog.read(connection);
        return catalog;
    }

    /** Takes up what is stored, in place of what is known here. */
    void read(EngineConnection connection) {
        List<String> names = connection.list("SELECT name FROM catalog_databases").stream()
                .map(row -> requireNonNull(row.get(0)))
                .toList();
        Map<TableName, TableDefinition> stored = connection.list("SELECT definition FROM catalog_tables").stream()
                .map(row -> CatalogJson.readTable(requireNonNull(row.get(0))))
                .collect(toMap(TableDefinition::name, table -> table));
        databases.addAll(names);
        databases.retainAll(names);
        tables.putAll(stored);
        tables.keySet().retainAll(stored.keySet());
        overlays.read(connection);
        version.incrementAndGet();
    }

    /** Commits by itself, before one is created. */
    static synchronized void noteOverlays(EngineConnection connection) {
        connection.execute("UPDATE catalog SET format = %1$s WHERE format < %1$s".formatted(FORMAT_WITH_OVERLAYS));
    }

    Overlays overlays() {
        return overlays;
    }

    /** Grows after each change to a table's definition. */
    long version() {
        return version.get();
    }

    List<String> databases() {
        return List.copyOf(databases);
    }

    boolean hasDatabase(String database) {
        return databases.contains(database);
    }

    void requireDatabase(String database) {
        if (!hasDatabase(database)) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "Unknown database '%s'.".formatted(database),
                    hint(database, databases.stream(), "Create it with CREATE DATABASE, or see SHOW DATABASES."));
        }
    }

    /** In the order of their names. */
    List<TableDefinition> tables(String database) {
        return tables.values().stream()
                .filter(table -> table.name().database().equals(database))
                .sorted(Comparator.comparing(table -> table.name().name()))
                .toList();
    }

    Optional<TableDefinition> find(TableName name) {
        return Optional.ofNullable(tables.get(name));
    }

    TableDefinition table(TableName name) {
        TableDefinition table = tables.get(name);
        if (table != null) {
            return table;
        }
        requireDatabase(name.database());
        throw new CdcException(
                ErrorCode.UNKNOWN_TABLE,
                "Table [%s] does not exist in database [%s].".formatted(name.name(), name.database()),
                hint(
                        name.name(),
                        tables(name.database()).stream()
                                .map(other -> other.name().name()),
                        "Create it with CREATE TABLE, or see SHOW TABLES."));
    }

    /** Runs work that adds, removes or changes a name, while no other such work runs. */
    <T> T changingNames(Supplier<T> work) {
        acquire(namesLock);
        try {
            return work.get();
        } finally {
            namesLock.unlock();
        }
    }

    /** Runs work on the table as it now is, with no row in its overlay, while nobody else writes or alters it. */
    <T> T writing(EngineConnection connection, TableName name, Function<TableDefinition, T> work) {
        return locking(List.of(name), this::table, found -> {
            TableDefinition table = requireNonNull(found.get(name));
            overlays.fold(connection, table);
            return work.apply(table);
        });
    }

    /** The same for several tables, whose overlays are left as they are. */
    void writingAll(
            Collection<TableName> names,
            Function<TableName, CdcException> missing,
            Consumer<Map<TableName, TableDefinition>> work) {
        locking(names, name -> find(name).orElseThrow(() -> missing.apply(name)), found -> {
            work.accept(found);
            return true;
        });
    }

    private <T> T locking(
            Collection<TableName> names,
            Function<TableName, TableDefinition> lookUp,
            Function<Map<TableName, TableDefinition>, T> work) {
        while (true) {
            Set<Long> ids = names.stream().map(name -> lookUp.apply(name).id()).collect(toCollection(TreeSet::new));
            List<ReentrantLock> held = new ArrayList<>();
            try {
                for (long id : ids) {
                    ReentrantLock lock = tableLocks.computeIfAbsent(id, any -> new ReentrantLock(true));
                    acquire(lock);
                    held.add(lock);
                }
                Map<TableName, TableDefinition> found = names.stream().collect(toMap(name -> name, lookUp));
                if (found.values().stream().allMatch(table -> ids.contains(table.id()))) {
                    return work.apply(found);
                }
            } finally {
                held.forEach(ReentrantLock::unlock);
            }
        }
    }

    /** Only while {@link #changingNames}. */
    void createDatabase(EngineConnection connection, String database) {
        connection.transaction(() -> connection.execute("INSERT INTO catalog_databases VALUES (?)", database));
        databases.add(database);
    }

    /** Only while {@link #changingNames}. */
    void dropDatabase(EngineConnection connection, String database) {
        drop(connection, tables(database), () -> {
            connection.execute("DELETE FROM catalog_databases WHERE name = ?", database);
        });
        databases.remove(database);
    }

    /** Only while {@link #changingNames}. */
    void createTable(EngineConnection connection, TableName name, TableDefinition shape) {
        long id = Long.parseLong(connection.value("SELECT last_table_id + 1 FROM catalog"));
        TableDefinition table = shape.createdAs(id, name);
        save(connection, table, () -> {
            connection.execute("UPDATE catalog SET last_table_id = ?", id);
            connection.execute("CREATE TABLE %s (%s)".formatted(table.physicalName(), table.physicalColumns()));
        });
    }

    /** Only while {@link #changingNames}. */
    void dropTable(EngineConnection connection, TableDefinition table) {
        drop(connection, List.of(table), () -> {});
    }

    /** Commits a definition together with the work that makes it true. Only while {@link #writing} that table. */
    void save(EngineConnection connection, TableDefinition table, Runnable work) {
        save(connection, List.of(table), work);
    }

    void save(EngineConnection connection, List<TableDefinition> changed, Runnable work) {
        connection.transaction(() -> {
            work.run();
            for (TableDefinition table : changed) {
                connection.execute("DELETE FROM catalog_tables WHERE id = ?", table.id());
                connection.execute("INSERT INTO catalog_tables VALUES (?, ?)", table.id(), CatalogJson.write(table));
            }
        });
        changed.forEach(this::publish);
    }

    private void drop(EngineConnection connection, List<TableDefinition> dropped, Runnable more) {
        locking(dropped.stream().map(TableDefinition::name).toList(), this::table, found -> {
            connection.transaction(() -> {
                for (TableDefinition table : dropped) {
                    overlays.drop(connection, table);
                    connection.execute("DROP TABLE " + table.physicalName());
                    connection.execute("DELETE FROM catalog_tables WHERE id = ?", table.id());
                }
                more.run();
            });
            for (TableDefinition table : dropped) {
                tables.remove(table.name());
                tableLocks.remove(table.id());
                overlays.forget(table);
            }
            return version.incrementAndGet();
        });
    }

    private void publish(TableDefinition table) {
        tables.put(table.name(), table);
        tables.values()
                .removeIf(other -> other.id() == table.id() && !other.name().equals(table.name()));
        version.incrementAndGet();
    }

    private static void acquire(ReentrantLock lock) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    private static String hint(String wanted, Stream<String> names, String otherwise) {
        return names.filter(wanted::equalsIgnoreCase)
                .findFirst()
                .map("Letter case counts in this name: did you mean '%s'?"::formatted)
                .orElse(otherwise);
    }
}
