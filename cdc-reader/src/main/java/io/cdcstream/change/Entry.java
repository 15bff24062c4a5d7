package io.cdcstream.change;

import io.cdcstream.error.CdcException;

/** A part of a {@link Batch}. */
public sealed interface Entry permits TableChanges, Entry.Truncate, Entry.SchemaChange, Entry.TableLost {
    TableId table();

    /** All rows of the table were removed. A job that reads on from {@code after} leaves this out. */
    record Truncate(TableId table, Position after) implements Entry {}

    /**
     * The table's columns changed. Later changes carry {@code to}.
     *
     * @param statement the DDL where the source logs it, else empty
     */
    record SchemaChange(TableSchema from, TableSchema to, String statement) implements Entry {
        @Override
        public TableId table() {
            return to.id();
        }
    }

    /**
     * The log no longer tells what the table of this name holds. The reader goes on without it, and it leaves the
     * checkpoint with the transaction's commit. After a restart before that, this entry comes again.
     *
     * @param failure what to say if the job cannot do without the table
     */
    record TableLost(TableId table, How how, CdcException failure) implements Entry {
        /** What became of the table. */
        public enum How {
            /** Its rows are gone. A table that has its name now is another one. */
            DROPPED,
            /** It has another name. A table that has its name now has taken its place, as in an online schema change. */
            RENAMED,
            /** Its rows or its key changed in a way that is not logged, so only another copy can tell them. */
            CHANGED
        }
    }
}
