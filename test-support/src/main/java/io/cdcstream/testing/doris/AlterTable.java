package io.cdcstream.testing.doris;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import io.cdcstream.testing.doris.sql.DefinitionParser;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Partition;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One ALTER TABLE of one action, under Doris's rules. All but a change of type or of NOT NULL take effect at once. */
final class AlterTable {
    private final SchemaChanges changes;
    private final Tokens tokens;
    private final DefinitionParser parser;
    private final Table table;
    private final TableDefinition definition;
    private final List<Column> columns;

    AlterTable(SchemaChanges changes, Tokens tokens, DefinitionParser parser, Table table) {
        this.changes = changes;
        this.tokens = tokens;
        this.parser = parser;
        this.table = table;
        this.definition = table.definition();
        this.columns = new ArrayList<>(definition.columns());
    }

    void run() {
        changes.requireNormal(table);
        if (tokens.accept("ADD COLUMN")) {
            addColumn();
        } else if (tokens.accept("DROP COLUMN")) {
            dropColumn();
        } else if (tokens.accept("RENAME COLUMN")) {
            renameColumn();
        } else if (tokens.accept("MODIFY COLUMN")) {
            modifyColumn();
        } else {
            tokens.expect("ADD");
            String column = definition.partitionColumn().orElseThrow(tokens::unexpected);
            List<Partition> partitions = new ArrayList<>(definition.partitions());
            partitions.add(parser.partition(definition.column(column).type(), partitions));
            tokens.expectEnd();
            table.redefine(definition.with(columns, partitions));
        }
    }

    private void addColumn() {
        Column column = parser.column();
        require(column.mayBeLeftOut(), "Field '" + column.name() + "' doesn't have a default value");
        require(
                definition.find(column.name()).isEmpty(),
                "Can not add column which already exists in base table: " + column.name());
        int place = tokens.accept("AFTER") ? columns.indexOf(existing(tokens.name())) + 1 : columns.size();
        require(place >= definition.keys().size(), "Invalid column order. value should be after key.");
        columns.add(place, column);
        changes.makeAtOnce(table, altered());
    }

    private void dropColumn() {
        Column column = existing(tokens.name());
        if (definition.isKey(column)) {
            require(
                    definition.model() != TableDefinition.Model.UNIQUE,
                    "Can not drop key column in Unique data model table");
            throw DorisError.unknown("dropping a key column");
        }
        require(!distributesBy(column), "Distribution column[" + column.name() + "] cannot be dropped.");
        columns.remove(column);
        changes.makeAtOnce(table, altered());
    }

    private void renameColumn() {
        Column column = existing(tokens.name());
        String name = parser.columnName();
        tokens.expectEnd();
        require(!name.equalsIgnoreCase(column.name()), "Same column name");
        require(definition.find(name).isEmpty(), "Column name[" + name + "] is already used");
        table.rename(column, name);
    }

    private void modifyColumn() {
        DefinitionParser.Declared declared = parser.columnOrKey();
        Column old = existing(declared.column().name());
        Column column = declared.column().named(old.name());
        require(declared.key() == definition.isKey(old), "Invalid column order. value should be after key.");
        require(!column.equals(old), "Nothing is changed. please check your alter stmt.");
        require(!distributesBy(old), "Can not modify distribution column[" + old.name() + "].");
        require(
                definition
                        .partitionColumn()
                        .filter(old.name()::equalsIgnoreCase)
                        .isEmpty(),
                "Can not modify partition column[" + old.name() + "].");
        old.requireChangeableTo(column);
        columns.set(columns.indexOf(old), column);
        boolean light = Stream.of(old, column).allMatch(each -> each.type().kind() == ColumnType.Kind.VARCHAR)
                && column.nullable() == old.nullable()
                && !declared.key();
        if (light) {
            changes.makeAtOnce(table, altered());
        } else {
            changes.start(table, altered());
        }
    }

    private TableDefinition altered() {
        tokens.expectEnd();
        return definition.with(columns, definition.partitions());
    }

    private boolean distributesBy(Column column) {
        return definition.hashColumns().stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    private Column existing(String name) {
        return definition
                .find(name)
                .filter(columns::contains)
                .orElseThrow(() -> new DorisError("Column[" + name + "] does not exists"));
    }
}
