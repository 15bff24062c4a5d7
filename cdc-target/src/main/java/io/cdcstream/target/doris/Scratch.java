package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The tables that a job makes for its own use. Each is in the ledger for as long as it may exist. */
record Scratch(Journal journal) {
    private static final String FILE = "staged" + Body.SUFFIX;

    List<TableName> tables() {
        return List.copyOf(journal.ledger().staging);
    }

    /** Drops it first, also since a table that is written down and cannot be dropped would hold the job up. */
    void createAnew(TableName table, String statement) {
        dropInDoris(table);
        if (!tables().contains(table)) {
            journal.ledger().staging.add(table);
            journal.save();
        }
        journal.sql().execute("to create the staging table " + table, statement);
    }

    /** Gives the bytes that it sent. Nothing is written down, since rows that no INSERT names do no harm. */
    long load(TableName table, String label, String zone, int[] rows, Body.Line line) {
        long length = Body.write(journal.folder().resolve(FILE), rows, line);
        Deque<Step.Load> left = new ArrayDeque<>(
                journal.sized(new Step.Load(table, label, LoadHeaders.strictJson(zone), FILE, 0, length)));
        int attempts = 0;
        while (!left.isEmpty()) {
            Courier.Outcome outcome = journal.crew().first().send(left.getFirst());
            if (outcome instanceof Courier.Refused refused) {
                if (!DorisErrors.isTooLarge(refused.reason().getMessage())) {
                    throw refused.reason();
                }
                left.addAll(journal.smaller(left.removeFirst(), refused.reason()));
            } else if (!(outcome instanceof Courier.Lost lost)) {
                journal.witness(left.removeFirst());
            } else if (++attempts == Journal.ATTEMPTS) {
                throw lost.reason();
            }
        }
        return length;
    }

    void dropAll() {
        tables().forEach(this::drop);
    }

    void drop(TableName table) {
        try {
            dropInDoris(table);
        } catch (CdcException e) {
            if (e.code() != ErrorCode.UNKNOWN_DATABASE) {
                throw e;
            }
        }
        journal.ledger().staging.remove(table);
        journal.save();
    }

    private void dropInDoris(TableName table) {
        journal.sql().execute("to drop the staging table " + table, StagedSql.drop(table));
    }
}
