package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Table;
import java.util.List;

/** One load under its label. */
final class Transaction {
    /** As {@code get_load_state} names them. */
    enum State {
        PREPARE,
        COMMITTED,
        VISIBLE,
        ABORTED
    }

    final long id;
    final String label;
    final Table table;
    final long tableGeneration;
    volatile State state = State.PREPARE;
    List<Row> rows = List.of();

    Transaction(long id, String label, Table table) {
        this.id = id;
        this.label = label;
        this.table = table;
        this.tableGeneration = table.generation();
    }
}
