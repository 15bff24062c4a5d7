package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.Transaction.State;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The labels of each database, and the order in which commits become visible. The caller holds the catalog's lock. */
final class Transactions {
    private final Map<List<String>, Transaction> byLabel = new HashMap<>();
    private final List<Transaction> unpublished = new ArrayList<>();
    private long lastId = 1000;

    /** An aborted load has freed its label. */
    Optional<Transaction> holderOf(String database, String label) {
        return Optional.ofNullable(byLabel.get(List.of(database, label))).filter(found -> found.state != State.ABORTED);
    }

    String stateOf(String database, String label) {
        Transaction found = byLabel.get(List.of(database, label));
        return found == null ? "UNKNOWN" : found.state.name();
    }

    Transaction begin(Table table, String label) {
        DorisError.require(
                label.matches("[-_A-Za-z0-9]{1,128}"),
                "Label format error. regex: ^[-_A-Za-z0-9]{1,128}$, label: " + label);
        Transaction transaction = new Transaction(++lastId, label, table);
        byLabel.put(List.of(table.database(), label), transaction);
        return transaction;
    }

    void commit(Transaction transaction, List<Row> rows, boolean publishLate) {
        DorisError.require(
                transaction.state == State.PREPARE, "transaction [" + transaction.id + "] is already aborted");
        DorisError.require(
                transaction.tableGeneration == transaction.table.generation(),
                "the partitions of " + transaction.table.name() + " were dropped during the load");
        transaction.rows = rows;
        transaction.state = State.COMMITTED;
        if (publishLate || unpublished.stream().anyMatch(earlier -> earlier.table.equals(transaction.table))) {
            unpublished.add(transaction);
        } else {
            publish(transaction);
        }
    }

    boolean isWriting(Table table) {
        return byLabel.values().stream()
                .anyMatch(each ->
                        each.table.equals(table) && (each.state == State.PREPARE || each.state == State.COMMITTED));
    }

    void publishAll() {
        unpublished.forEach(Transactions::publish);
        unpublished.clear();
    }

    private static void publish(Transaction transaction) {
        if (transaction.tableGeneration == transaction.table.generation()) {
            transaction.table.apply(transaction.rows);
        }
        transaction.rows = List.of();
        transaction.state = State.VISIBLE;
    }

    void abortIfOpen(Transaction transaction) {
        if (transaction.state == State.PREPARE) {
            transaction.state = State.ABORTED;
        }
    }

    void abortAllOpen() {
        byLabel.values().forEach(this::abortIfOpen);
    }

    void forgetFinished(String databases) {
        byLabel.values()
                .removeIf(transaction -> transaction.table.database().matches(databases)
                        && (transaction.state == State.VISIBLE || transaction.state == State.ABORTED));
    }
}
