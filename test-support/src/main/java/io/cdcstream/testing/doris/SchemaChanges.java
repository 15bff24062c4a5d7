package io.cdcstream.testing.doris;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The jobs that SHOW ALTER TABLE COLUMN lists. One in the background moves on a step each time that it is listed, so a
 * client that does not wait for it never sees it end. The caller holds the catalog's lock.
 */
final class SchemaChanges {
    enum State {
        PENDING,
        WAITING_TXN,
        RUNNING,
        FINISHED,
        CANCELLED
    }

    static final class Change {
        final long id;
        final Table table;
        final TableDefinition result;
        State state = State.PENDING;
        String message = "";

        private Change(long id, Table table, TableDefinition result) {
            this.id = id;
            this.table = table;
            this.result = result;
        }
    }

    private final Transactions transactions;
    private final List<Change> changes = new ArrayList<>();

    /** Whether rewrites stay RUNNING. */
    boolean stalled;

    SchemaChanges(Transactions transactions) {
        this.transactions = transactions;
    }

    void requireNormal(Table table) {
        require(
                runningOn(table).isEmpty(),
                "Table[%s]'s state(SCHEMA_CHANGE) is not NORMAL. Do not allow doing ALTER ops".formatted(table.name()));
    }

    void makeAtOnce(Table table, TableDefinition result) {
        table.redefine(result);
        start(table, result).state = State.FINISHED;
    }

    Change start(Table table, TableDefinition result) {
        Change change = new Change(20_001L + changes.size(), table, result);
        changes.add(change);
        return change;
    }

    void cancel(Table table) {
        Change change = runningOn(table)
                .orElseThrow(() -> new DorisError("Table[%s] is not under SCHEMA_CHANGE.".formatted(table.name())));
        change.state = State.CANCELLED;
        change.message = "user cancelled";
    }

    List<Change> list(String database, Optional<String> tableName) {
        List<Change> listed = changes.stream()
                .filter(change -> change.table.database().equals(database)
                        && tableName.map(change.table.name()::equals).orElse(true))
                .toList();
        listed.forEach(this::moveOn);
        return listed;
    }

    private void moveOn(Change change) {
        if (change.state == State.PENDING) {
            change.state = State.WAITING_TXN;
        } else if (change.state == State.WAITING_TXN) {
            change.state = State.RUNNING;
        } else if (change.state == State.RUNNING && !stalled && !transactions.isWriting(change.table)) {
            try {
                change.table.redefine(change.result);
                change.state = State.FINISHED;
            } catch (DorisError e) {
                change.state = State.CANCELLED;
                change.message = e.detail();
            }
        }
    }

    private Optional<Change> runningOn(Table table) {
        return changes.stream()
                .filter(change -> change.table.equals(table) && change.state.compareTo(State.FINISHED) < 0)
                .findFirst();
    }
}
