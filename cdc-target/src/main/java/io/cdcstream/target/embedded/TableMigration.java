package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import java.util.List;

/**
 * Brings a table's rows from one definition to the next, in the transaction that stores the definition.
 *
 * <p>DuckDB logs an ALTER with its expressions and replays it on opening, before our functions exist. So it is only
 * ever given constants, and a change of type copies the table.
 */
final class TableMigration {
    private final Catalog catalog;
    private final EngineConnection connection;
    private final Dialect dialect;
    private final TableDefinition from;
    private final TableDefinition to;

    TableMigration(Scope scope, TableDefinition from, TableDefinition to) {
        this.catalog = scope.catalog();
        this.connection = scope.connection();
        this.dialect = scope.dialect();
        this.from = from;
        this.to = to;
    }

    /** @param more work for the same transaction */
    void commit(Runnable more) {
        boolean converts = to.columns().stream()
                .anyMatch(column -> from.find(column.id())
                        .filter(old -> !storesAlike(old.type(), column.type()))
                        .isPresent());
        if (converts) {
            copy(more);
        } else {
            catalog.save(connection, to, () -> {
                more.run();
                addAndDropColumns();
                catalog.overlays().reshape(connection, to);
            });
        }
    }

    /** Whether every stored value is a value of the new type just as it is. */
    private static boolean storesAlike(DataType old, DataType type) {
        if (TypeChanges.isText(old) && TypeChanges.isText(type)) {
            return type.kind() == DataType.Kind.STRING
                    || (old.kind() != DataType.Kind.STRING && type.precision() >= old.precision());
        }
        return old.equals(type) || (old.kind() == DataType.Kind.DATETIME && type.kind() == DataType.Kind.DATETIME);
    }

    private void addAndDropColumns() {
        String alter = "ALTER TABLE " + to.physicalName();
        for (ColumnDefinition column : to.columns()) {
            if (from.find(column.id()).isEmpty()) {
                connection.execute("%s ADD COLUMN %s %s DEFAULT %s"
                        .formatted(alter, column.physicalName(), DuckSql.type(column.type()), constantDefault(column)));
            }
        }
        for (ColumnDefinition column : from.columns()) {
            if (to.find(column.id()).isEmpty()) {
                connection.execute(alter + " DROP COLUMN " + column.physicalName());
            }
        }
    }

    private String constantDefault(ColumnDefinition column) {
        String value = dialect.assign(defaultOf(column), column.toColumn()).sql();
        String text = connection
                .list("SELECT CAST(%s AS VARCHAR)".formatted(value))
                .get(0)
                .get(0);
        return text == null ? "NULL" : "'" + text.replace("'", "''") + "'";
    }

    private void copy(Runnable more) {
        List<Value> values = to.columns().stream()
                .map(column -> from.find(column.id())
                        .map(old -> new Value("o." + old.physicalName(), old.type(), old.nullable()))
                        .orElseGet(() -> defaultOf(column)))
                .toList();
        try (Stage stage = new Stage(connection, to, dialect)) {
            stage.add(new Stage.Input(from.physicalName() + " o", values, "o.rowid", "false"));
            Stage.Survey survey = stage.check(misfit -> Refusals.invalid(
                    misfit.cause("a stored row", to), "Choose a type that holds it. The table is unchanged."));
            if (survey.repeatsKeys()) {
                throw Refusals.invalid(
                        "Rows of %s that now have different keys would have the same one.".formatted(to.name()),
                        "Choose a type that keeps them apart. The table is unchanged.");
            }
            catalog.save(connection, to, () -> {
                more.run();
                connection.execute("DROP TABLE " + from.physicalName());
                stage.copyTo(to.physicalName());
                catalog.overlays().reshape(connection, to);
            });
        }
    }

    private Value defaultOf(ColumnDefinition column) {
        return dialect.expression(column.defaultExpression(), Inputs.NONE, Use.STATEMENT);
    }
}
