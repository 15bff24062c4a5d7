package io.cdcstream.target.embedded;

import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import java.util.Map;

/** Reads the actions of an ALTER TABLE into a new definition. Touches no rows. */
final class AlterTable {
    private final TokenCursor tokens;
    private final TableDraft table;

    AlterTable(TokenCursor tokens, TableDefinition original) {
        this.tokens = tokens;
        this.table = new TableDraft(original);
    }

    TableDefinition result() {
        return table.build();
    }

    void readActions() {
        do {
            readAction();
        } while (tokens.accept(","));
    }

    void addIndex(String name, boolean lenient) {
        IndexClause index = IndexClause.read(name, tokens);
        if (!lenient || table.indexes.stream().noneMatch(other -> other.name().equalsIgnoreCase(name))) {
            index.addTo(table);
        }
    }

    void dropIndex(String name, boolean lenient) {
        if (!table.indexes.removeIf(index -> index.name().equalsIgnoreCase(name)) && !lenient) {
            throw Refusals.invalid("Index '%s' does not exist.".formatted(name), "See SHOW INDEX.");
        }
    }

    private void readAction() {
        if (tokens.accept("ADD", "COLUMN")) {
            addColumns();
        } else if (tokens.accept("DROP", "COLUMN")) {
            dropColumn(table.column(tokens.name("a column name")));
        } else if (tokens.accept("MODIFY", "COLUMN")) {
            modifyColumn();
        } else if (tokens.accept("RENAME", "COLUMN")) {
            renameColumn();
        } else if (tokens.accept("ADD", "INDEX")) {
            boolean lenient = tokens.accept("IF", "NOT", "EXISTS");
            addIndex(tokens.name("an index name"), lenient);
        } else if (tokens.accept("DROP", "INDEX")) {
            boolean lenient = tokens.accept("IF", "EXISTS");
            dropIndex(tokens.name("an index name"), lenient);
        } else if (tokens.accept("MODIFY", "COMMENT")) {
            table.comment = tokens.string("a comment in quotes");
        } else if (tokens.accept("SET")) {
            setProperties(Clauses.properties(tokens));
        } else if (!tokens.at("RENAME", "PARTITION") && !tokens.at("RENAME", "ROLLUP") && tokens.accept("RENAME")) {
            tokens.accept("TO");
            table.name = new TableName(table.name.database(), tokens.name("the table's new name"));
        } else {
            throw Refusals.unsupported(
                    "ALTER TABLE ... " + Clauses.leadingWords(tokens),
                    "It takes ADD, DROP, MODIFY and RENAME COLUMN, ADD and DROP INDEX, RENAME, MODIFY COMMENT and SET.");
        }
    }

    private void addColumns() {
        boolean several = tokens.accept("(");
        do {
            ColumnClause clause = ColumnClause.read(tokens);
            if (clause.key()) {
                throw Refusals.unsupported("Adding a key column", "Create a new table with that key, and fill it.");
            }
            ColumnDefinition column = table.newColumn(clause);
            if (!column.nullable() && column.defaultValue() == null) {
                throw Refusals.invalid(
                        "Field '%s' doesn't have a default value.".formatted(column.name()),
                        "Give a NOT NULL column a DEFAULT for the rows that are there.");
            }
            table.columns.add(column);
            readPosition(column);
        } while (several && tokens.accept(","));
        if (several) {
            tokens.expect(")");
        }
    }

    private void dropColumn(ColumnDefinition column) {
        if (table.build().identifiesBy(column)) {
            throw Refusals.invalid(
                    "Can not drop key column in Unique data model table: '%s'.".formatted(column.name()),
                    "Create a new table with the key you want, and fill it.");
        }
        if (table.layout.hashColumns().contains(column.id()) || isPartitionColumn(column)) {
            throw Refusals.invalid(
                    "Column '%s' is a distribution or partition column, and cannot be dropped."
                            .formatted(column.name()),
                    "Create a new table without it, and fill it.");
        }
        if (table.columns.size() == 1) {
            throw Refusals.invalid("A table needs at least one column.", "Use DROP TABLE.");
        }
        if (table.columns.indexOf(column) < table.keySize) {
            table.keySize--;
        }
        table.columns.remove(column);
        table.indexes.removeIf(index -> index.columns().contains(column.id()));
    }

    private void modifyColumn() {
        if (tokens.peek(1).is("COMMENT")) {
            ColumnDefinition column = table.column(tokens.name("a column name"));
            replace(column, column.withComment(Clauses.comment(tokens)));
            return;
        }
        ColumnClause clause = ColumnClause.read(tokens);
        ColumnDefinition old = table.column(clause.name());
        ColumnDefinition column = clause.appliedTo(old);
        if (clause.key() && !table.build().isKey(old)) {
            throw Refusals.unsupported(
                    "Making a column part of the key", "Create a new table with that key, and fill it.");
        }
        if (old.nullable() && !column.nullable()) {
            throw Refusals.invalid(
                    "Can not change from nullable to non-nullable: column '%s'.".formatted(old.name()),
                    "Leave NOT NULL out.");
        }
        if (!TypeChanges.isAllowed(old.type(), column.type())) {
            throw Refusals.invalid(
                    "Can not change %s to %s: the values of column '%s' would not all survive."
                            .formatted(old.type(), column.type(), old.name()),
                    "Add a new column, or create a new table, and fill it with a CAST.");
        }
        replace(old, column);
        readPosition(column);
    }

    private void renameColumn() {
        ColumnDefinition column = table.column(tokens.name("a column name"));
        if (isPartitionColumn(column)) {
            throw Refusals.unsupported("Renaming a partition column", "Create a new table, and fill it.");
        }
        tokens.accept("TO");
        replace(column, column.withName(tokens.name("the column's new name")));
    }

    private void setProperties(Map<String, String> properties) {
        if (properties.containsKey(TableProperties.MERGE_ON_WRITE)) {
            throw Refusals.invalid(
                    "Can not change UNIQUE KEY to Merge-On-Write mode, or back.", "Create a new table, and fill it.");
        }
        table.properties.putAll(properties);
    }

    /** Reads {@code [FIRST | AFTER column]} and moves the column there. */
    private void readPosition(ColumnDefinition column) {
        if (!tokens.at("FIRST") && !tokens.at("AFTER")) {
            return;
        }
        List<ColumnDefinition> key = table.build().key();
        table.columns.remove(column);
        int index =
                tokens.next().is("FIRST") ? 0 : table.columns.indexOf(table.column(tokens.name("a column name"))) + 1;
        table.columns.add(index, column);
        if (!table.build().key().equals(key)) {
            throw Refusals.invalid(
                    "Invalid column order: key columns stay first, in the key's order.",
                    "Put '%s' after the last key column.".formatted(column.name()));
        }
    }

    private boolean isPartitionColumn(ColumnDefinition column) {
        return table.layout.partitionColumns().contains(column.id());
    }

    private void replace(ColumnDefinition old, ColumnDefinition column) {
        table.columns.set(table.columns.indexOf(old), column);
    }
}
