package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;

/** Turns the binlog's transactions into the changes of the captured tables. */
final class ChangeListener implements BinlogWalker.Listener {
    private final Delivery delivery;
    private final CapturedTables tables;
    private final StatementFollower statements;
    private final RowCompleter completer;
    private final PreparedTransactions prepared;
    private final EarlierPrepares earlierPrepares;
    private final ServerWatch watch;
    private final Savepoints savepoints = new Savepoints();

    private long capturedEvents;
    private boolean inXa;

    ChangeListener(
            Delivery delivery,
            StatementFollower statements,
            RowCompleter completer,
            PreparedTransactions prepared,
            EarlierPrepares earlierPrepares,
            ServerWatch watch) {
        this.delivery = delivery;
        this.tables = delivery.tables();
        this.statements = statements;
        this.completer = completer;
        this.prepared = prepared;
        this.earlierPrepares = earlierPrepares;
        this.watch = watch;
    }

    @Override
    public void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {
        RowDecoder decoder = tables.decoderFor(event);
        if (decoder == null) {
            // The table may have joined by the time that the transaction commits.
            TableId joining = inXa ? tables.joiningTableOf(event) : null;
            if (joining != null) {
                event.requireWhole(joining);
                prepared.keep(event);
            }
            return;
        }
        capturedEvents++;
        if (inXa) {
            event.requireWhole(decoder.table());
            prepared.keep(event);
        } else if (event.type() != BinlogEvent.TABLE_MAP) {
            RowsEvent rows = decoder.open(event);
            if (rows.hasAllColumns()) {
                decoder.decode(rows, consumedRows, delivery.rowsOf(decoder.table()));
            } else {
                decoder.decodeEach(rows, consumedRows, completer::complete);
            }
        }
    }

    @Override
    public void statement(LoggedStatement statement) throws InterruptedException {
        String sql = statement.sql();
        if (sql.startsWith("SAVEPOINT ")) {
            savepoints.set(sql.substring("SAVEPOINT ".length()), capturedEvents);
        } else if (sql.startsWith("ROLLBACK")) {
            rollBack(sql.replaceFirst("ROLLBACK( TO )?", ""));
        } else {
            statements.follow(statement);
        }
    }

    @Override
    public void xaStart() {
        inXa = true;
    }

    @Override
    public void xaPrepared(String xid) throws InterruptedException {
        if (!inXa) {
            throw ByteReader.damaged();
        }
        inXa = false;
        prepared.prepare(xid);
        delivery.preparedTransactions(prepared.entries());
    }

    @Override
    public void xaEnded(String xid, boolean committed) throws InterruptedException {
        if (!committed) {
            prepared.forget(xid);
        } else if (prepared.isPrepared(xid)) {
            prepared.commit(xid, event -> rowEvent(event, 0));
        } else {
            earlierPrepares.replay(xid, delivery.walker().boundary(), this);
        }
        delivery.preparedTransactions(prepared.entries());
    }

    @Override
    public void boundary(BinlogPoint point) throws InterruptedException {
        if (inXa && capturedEvents > 0) {
            throw Stops.cannotFollow("The XA transaction before %s was never prepared.".formatted(point));
        }
        inXa = false;
        prepared.groupEnded(point);
        delivery.boundary(point);
        tables.forgetNumbers();
        savepoints.clear();
        capturedEvents = 0;
        watch.passed(point, tables);
    }

    /** A rollback is only logged in a transaction that also changed a table which cannot roll back. */
    private void rollBack(String savepoint) {
        if (capturedEvents > savepoints.eventsBefore(savepoint)) {
            throw Stops.cannotFollow(
                    ("The transaction after %s rolled back logged changes of a captured table, because it"
                                    + " also changed a non-transactional or temporary table.")
                            .formatted(delivery.walker().boundary()));
        }
    }
}
