package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Table;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The course of one Stream Load or INSERT from its label to its commit, past the faults and holds that wait for it. */
final class Load {
    /** Reads the rows, once the transaction has begun. Throws if too many of them are bad. */
    interface Rows {
        List<Row> read(Table table) throws IOException;
    }

    private final Cluster cluster;
    private final Closeable connection;
    private final String database;
    private final String tableName;
    private final String label;
    private final boolean empty;
    private @Nullable Transaction transaction;
    private Optional<Transaction> earlier = Optional.empty();
    private int rowCount;
    private String outcome = "no reply";

    /** Faults and holds let an empty load pass. */
    Load(Cluster cluster, Closeable connection, String database, String tableName, String label, boolean empty) {
        this.cluster = cluster;
        this.connection = connection;
        this.database = database;
        this.tableName = tableName;
        this.label = label;
        this.empty = empty;
    }

    /** Gives whether the rows are visible yet. An {@link IOException} means that the client gets no answer. */
    boolean run(Runnable firstChecks, Rows source) throws IOException {
        try {
            firstChecks.run();
            boolean visible = commit(source);
            outcome = visible ? "VISIBLE" : "COMMITTED";
            return visible;
        } catch (DorisError e) {
            outcome = e.detail();
            throw e;
        } finally {
            Transaction begun = transaction;
            if (begun != null) {
                cluster.change(() -> cluster.transactions.abortIfOpen(begun));
            }
        }
    }

    private boolean commit(Rows source) throws IOException {
        pass(Step.BEFORE_BEGIN);
        Transaction begun = cluster.locked(this::begin);
        transaction = begun;
        List<Row> rows = source.read(begun.table);
        rowCount = rows.size();
        DorisError.require(
                !strikes(Fault.TOO_MANY_VERSIONS),
                "tablet error: [E-235]failed to init rowset builder. version count: 2001, exceed limit: 2000, tablet: "
                        + begun.table.id());
        loseReplyIf(Fault.LOSE_REPLY_BEFORE_COMMIT);
        pass(Step.BEFORE_COMMIT);
        boolean late = strikes(Fault.PUBLISH_TIMEOUT);
        boolean visible = cluster.locked(() -> {
            cluster.transactions.commit(begun, rows, late);
            return begun.state == Transaction.State.VISIBLE;
        });
        pass(Step.AFTER_COMMIT);
        loseReplyIf(Fault.LOSE_REPLY_AFTER_COMMIT);
        DorisError.require(
                !strikes(Fault.FAIL_AFTER_COMMIT),
                "failed to call frontend service, reason: THRIFT_EAGAIN (timed out)");
        return visible;
    }

    private Transaction begin() {
        Table table = cluster.catalog.table(database, tableName);
        earlier = cluster.transactions.holderOf(database, label);
        if (earlier.isPresent()) {
            throw new DorisError("Label [%s] has already been used, relate to txn [%d], status [%s]."
                    .formatted(label, earlier.get().id, earlier.get().state));
        }
        DorisError.require(
                !strikes(Fault.TOO_MANY_TRANSACTIONS),
                "current running txns on db 10001 is 10000, larger than limit 10000");
        return cluster.transactions.begin(table, label);
    }

    private boolean strikes(Fault fault) {
        return !empty && cluster.faults.strikes(fault, database + "." + tableName);
    }

    private void pass(Step step) throws IOException {
        if (!empty) {
            cluster.faults.pass(step, database + "." + tableName, connection);
        }
    }

    private void loseReplyIf(Fault fault) throws IOException {
        if (strikes(fault)) {
            throw new IOException(fault.name());
        }
    }

    long transactionId() {
        return transaction == null ? -1 : transaction.id;
    }

    /** The transaction that already had the label, if that is why this load was refused. */
    Optional<Transaction> earlier() {
        return earlier;
    }

    void record(Write.Kind kind, Map<String, String> headers, long bytes) {
        cluster.writes.add(new Write(kind, database + "." + tableName, label, headers, bytes, rowCount, outcome));
    }
}
