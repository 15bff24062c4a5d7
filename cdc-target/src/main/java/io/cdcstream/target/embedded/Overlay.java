package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.thread.Threads;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small table in front of a large keyed one. It takes a job's small batches, each of which would otherwise scan the
 * large table's keys. A key in the overlay hides that key in the table, and queries read both.
 *
 * <p>So copying the overlay's rows into the table changes nothing that a query can see, however often it is done, and
 * neither does removing them afterwards. That is called folding. The copy takes long, so it runs beside the job, whose
 * newer rows have a higher generation and stay.
 *
 * <p>What is given a connection needs the table's lock, and commits by itself.
 */
final class Overlay {
    static final String SUFFIX = "_overlay";

    /** True in a row that only hides its key. */
    static final String REMOVED = "removed";

    static final String GENERATION = "generation";

    /** A larger batch goes to the table itself. An overlay that holds more is folded. */
    static final Load FULL = new Load(30_000, 16 << 20);

    /** Beyond this the job waits for the fold. Within {@link Destination#ROWS_PER_INSERT}. */
    private static final Load LIMIT = FULL.plus(FULL).plus(FULL);

    private static final Load NONE = new Load(0, 0);
    private static final Logger LOG = LoggerFactory.getLogger(Overlay.class);

    /** Counted before it is written, so never too little. */
    private volatile Load held;

    private long generation;
    private @Nullable Copy copy;

    /** An amount of changes. */
    record Load(long rows, long bytes) {
        Load plus(Load other) {
            return new Load(rows + other.rows, bytes + other.bytes);
        }

        Load minus(Load other) {
            return new Load(rows - other.rows, bytes - other.bytes);
        }

        boolean exceeds(Load other) {
            return rows > other.rows || bytes > other.bytes;
        }
    }

    /** Of all rows up to a generation. */
    private record Copy(String which, Load load, FutureTask<Boolean> task) {}

    private Overlay(Load held) {
        this.held = held;
    }

    static Overlay empty() {
        return new Overlay(NONE);
    }

    /** One of an earlier run. Its generations are unknown, so it is folded whole before it takes more. */
    static Overlay stored() {
        return new Overlay(LIMIT);
    }

    static String name(TableDefinition table) {
        return table.physicalName() + SUFFIX;
    }

    /** The statement that makes an empty one. */
    static String declaration(TableDefinition table) {
        return "CREATE OR REPLACE TABLE %s (%s, %s BOOLEAN, %s BIGINT)"
                .formatted(name(table), table.physicalColumns(), REMOVED, GENERATION);
    }

    /** A FROM item for the rows of a table that has an overlay. */
    static String rowsOf(TableDefinition table) {
        return "(SELECT %1$s FROM %2$s t ANTI JOIN %3$s s ON %4$s UNION ALL SELECT %1$s FROM %3$s WHERE NOT %5$s)"
                .formatted(
                        ColumnDefinition.physicalNames(table.columns()),
                        table.physicalName(),
                        name(table),
                        Destination.sameKey(table, ColumnDefinition::nullable),
                        REMOVED);
    }

    boolean holdsRows() {
        return !held.equals(NONE);
    }

    /** Makes room for a batch, and gives what it is to be written to. */
    Destination admit(EngineConnection connection, TableDefinition table, Load batch) {
        if (copy != null && copy.task().isDone() && !finishCopy(connection, table)) {
            fold(connection, table);
        }
        if (held.plus(batch).exceeds(LIMIT)) {
            fold(connection, table);
        } else if (copy == null && held.exceeds(FULL)) {
            startCopy(connection, table);
        }
        held = held.plus(batch);
        return Destination.overlay(table, generation);
    }

    /** Leaves all rows in the table itself, and nothing running. */
    void fold(EngineConnection connection, TableDefinition table) {
        finishCopy(connection, table);
        if (holdsRows()) {
            connection.transaction(() -> {
                copyRows(connection, table, "true");
                connection.execute("DELETE FROM " + name(table));
            });
            held = NONE;
        }
    }

    /** Waits for the copy, if there is one. Gives whether it has succeeded. */
    boolean awaitCopy() {
        try {
            return copy != null && copy.task().get();
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } catch (ExecutionException e) {
            LOG.debug("Folding is left to the table's next writer, which reports a cause that lasts", e);
            return false;
        }
    }

    private void startCopy(EngineConnection connection, TableDefinition table) {
        String which = GENERATION + " <= " + generation++;
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            try (EngineConnection own = connection.another()) {
                own.transaction(() -> copyRows(own, table, which));
                // It is due by now, and would otherwise fall to one of the job's commits.
                own.tryCheckpoint();
                return true;
            }
        });
        Threads.start("cdc-fold", task);
        copy = new Copy(which, held, task);
    }

    private boolean finishCopy(EngineConnection connection, TableDefinition table) {
        boolean copied = awaitCopy();
        Copy ended = copy;
        copy = null;
        if (copied && ended != null) {
            connection.transaction(
                    () -> connection.execute("DELETE FROM %s WHERE %s".formatted(name(table), ended.which())));
            held = held.minus(ended.load());
        }
        return copied;
    }

    private static void copyRows(EngineConnection connection, TableDefinition table, String which) {
        String rows = name(table) + " WHERE " + which;
        Destination.of(table).delete(connection, "(FROM " + rows + ")", ColumnDefinition::nullable);
        Destination.of(table).insert(connection, rows + " AND NOT " + REMOVED);
    }
}
