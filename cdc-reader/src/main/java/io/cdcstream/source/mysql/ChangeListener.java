package io.cdcstream.source.mysql;

import io.cdcstream.change.TableSchema;
import io.cdcstream.source.LogSink;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Turns the binlog's transactions into the changes of the captured tables. */
final class ChangeListener implements BinlogWalker.Listener {
    private final BinlogWalker walker;
    private final CapturedTables tables;
    private final MySqlCatalog catalog;
    private final PreparedTransactions prepared;
    private final LogSink sink;

    /** For each savepoint of this transaction, how many captured events came before it. */
    private final Map<String, Long> savepoints = new HashMap<>();

    private long capturedEvents;
    private boolean begun;
    private boolean inXa;
    private String xid = "";

    ChangeListener(
            BinlogWalker walker,
            CapturedTables tables,
            MySqlCatalog catalog,
            PreparedTransactions prepared,
            LogSink sink) {
        this.walker = walker;
        this.tables = tables;
        this.catalog = catalog;
        this.prepared = prepared;
        this.sink = sink;
    }

    @Override
    public void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {
        RowDecoder decoder = tables.decoderFor(event);
        if (decoder == null) {
            return;
        }
        capturedEvents++;
        if (inXa) {
            event.requireWhole(decoder.schema().id());
            prepared.keep(event);
        } else if (event.type() != BinlogEvent.TABLE_MAP) {
            begin();
            decoder.decode(event, consumedRows, sink);
        }
    }

    @Override
    public void statement(LoggedStatement statement) throws InterruptedException {
        String sql = statement.sql();
        if (sql.startsWith("XA ")) {
            xa(sql);
        } else if (sql.startsWith("SAVEPOINT ")) {
            savepoints.put(sql.substring("SAVEPOINT ".length()).toLowerCase(Locale.ROOT), capturedEvents);
        } else if (sql.startsWith("ROLLBACK")) {
            rollBack(sql.replaceFirst("ROLLBACK( TO )?", "").toLowerCase(Locale.ROOT));
        } else {
            for (TableSchema table : tables.schemas()) {
                apply(statement, table);
            }
        }
    }

    @Override
    public void xaPrepare(boolean onePhase) throws InterruptedException {
        if (!inXa && capturedEvents > 0) {
            throw Stops.cannotFollow("An XA transaction changed a captured table, in a form that only MariaDB logs.");
        }
        prepared.prepare(xid);
        inXa = false;
        begin();
        if (onePhase) {
            prepared.commit(xid, event -> rowEvent(event, 0));
        }
        sink.preparedTransactions(prepared.entries());
    }

    @Override
    public void boundary(BinlogPoint point) throws InterruptedException {
        prepared.groupEnded(point);
        if (begun) {
            sink.commit(point);
        } else {
            sink.advance(point);
        }
        tables.forgetNumbers();
        savepoints.clear();
        capturedEvents = 0;
        begun = false;
    }

    private void apply(LoggedStatement statement, TableSchema table) throws InterruptedException {
        StatementEffect effect = StatementEffect.of(statement, table);
        switch (effect.kind()) {
            case NONE -> {}
            case TRUNCATE -> {
                begin();
                sink.truncate(table.id());
            }
            case ALTER_COLUMNS -> {
                TableSchema altered = AlterFollower.apply(catalog, table, statement);
                if (!altered.withVersion(table.version()).equals(table)) {
                    tables.replace(altered);
                    begin();
                    sink.schemaChange(altered, statement.sql());
                }
            }
            case REPLACE ->
                throw Stops.cannotFollow("The table %s was dropped, renamed or replaced by \"%s\"."
                        .formatted(table.id(), statement.excerpt()));
            case UNLOGGED_CHANGE ->
                throw Stops.cannotFollow("\"%s\" can change the rows or the key of %s without logging rows."
                        .formatted(statement.excerpt(), table.id()));
            case STATEMENT_FORMAT ->
                throw Stops.loggedWrongly(
                        "A change of %s after %s was logged as a statement, not as rows."
                                .formatted(table.id(), walker.boundary()),
                        "binlog_format=ROW");
        }
    }

    private void xa(String sql) throws InterruptedException {
        String[] parts = sql.split(" ", 3);
        xid = parts[parts.length - 1];
        inXa |= parts[1].equals("START");
        if (parts[1].equals("COMMIT") || parts[1].equals("ROLLBACK")) {
            begin();
            if (parts[1].equals("ROLLBACK")) {
                prepared.forget(xid);
            } else if (prepared.isPrepared(xid)) {
                prepared.commit(xid, event -> rowEvent(event, 0));
            } else {
                throw Stops.cannotFollow(
                        "The XA transaction %s was prepared before the job's start, so its rows are not in the log that it reads."
                                .formatted(xid));
            }
            sink.preparedTransactions(prepared.entries());
        }
    }

    /** A rollback is only logged in a transaction that also changed a table which cannot roll back. */
    private void rollBack(String savepoint) {
        if (capturedEvents > savepoints.getOrDefault(savepoint, 0L)) {
            throw Stops.cannotFollow(
                    ("The transaction after %s rolled back logged changes of a captured table, because it"
                                    + " also changed a non-transactional or temporary table.")
                            .formatted(walker.boundary()));
        }
    }

    private void begin() throws InterruptedException {
        if (!begun) {
            sink.begin(walker.commitTime());
            begun = true;
        }
    }
}
