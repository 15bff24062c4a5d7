package io.cdcstream.change;

/** A part of a {@link Batch}. */
public sealed interface Entry permits TableChanges, Entry.Truncate, Entry.SchemaChange {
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
}
