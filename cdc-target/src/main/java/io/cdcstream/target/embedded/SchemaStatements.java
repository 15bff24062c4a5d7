package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** CREATE, DROP, TRUNCATE and ALTER, of databases, tables and indexes. */
final class SchemaStatements {
    private final Scope scope;
    private final Catalog catalog;
    private final TokenCursor tokens;

    SchemaStatements(Scope scope, TokenCursor tokens) {
        this.scope = scope;
        this.catalog = scope.catalog();
        this.tokens = tokens;
    }

    Result run() {
        return catalog.changingNames(this::dispatch);
    }

    /** Throws what a CREATE TABLE would, and makes no table. */
    void checkCreation() {
        tokens.expect("CREATE");
        tokens.expect("TABLE");
        newTable();
    }

    /** Runs an ALTER TABLE as a job's own doing. */
    void alterFor(long jobId) {
        tokens.expect("ALTER");
        tokens.expect("TABLE");
        catalog.changingNames(() -> alter(
                scope.writableName(tokens),
                AlterTable::readActions,
                (before, after) -> JobRecords.followAlteration(scope.connection(), jobId, before, after)));
    }

    private Result dispatch() {
        if (tokens.accept("CREATE", "DATABASE") || tokens.accept("CREATE", "SCHEMA")) {
            createDatabase();
        } else if (tokens.accept("DROP", "DATABASE") || tokens.accept("DROP", "SCHEMA")) {
            dropDatabase();
        } else if (tokens.accept("CREATE", "TABLE")) {
            return createTable();
        } else if (tokens.accept("DROP", "TABLE")) {
            dropTable();
        } else if (tokens.accept("TRUNCATE")) {
            return truncate();
        } else if (tokens.accept("ALTER", "TABLE")) {
            return alter(scope.writableName(tokens), AlterTable::readActions);
        } else if (tokens.accept("CREATE", "INDEX")) {
            boolean lenient = tokens.accept("IF", "NOT", "EXISTS");
            String index = tokens.name("an index name");
            tokens.expect("ON");
            return alter(scope.writableName(tokens), change -> change.addIndex(index, lenient));
        } else if (tokens.accept("DROP", "INDEX")) {
            boolean lenient = tokens.accept("IF", "EXISTS");
            String index = tokens.name("an index name");
            tokens.expect("ON");
            return alter(scope.writableName(tokens), change -> change.dropIndex(index, lenient));
        } else {
            throw new CdcException(
                    ErrorCode.SYNTAX,
                    "The statement %s is unknown or not supported.".formatted(Clauses.leadingWords(tokens)),
                    "docs/tables.md and docs/jobs.md list the statements.");
        }
        return Result.Done.OK;
    }

    private void createDatabase() {
        boolean lenient = tokens.accept("IF", "NOT", "EXISTS");
        String name = Scope.databaseName(tokens);
        if (tokens.accept("PROPERTIES")) {
            // They are about replicas and quotas, of which there are none.
            tokens.properties();
        }
        tokens.expectEnd();
        TableRules.checkName("database", name);
        if (!catalog.hasDatabase(name) && !InformationSchema.isNamed(name)) {
            catalog.createDatabase(scope.connection(), name);
        } else if (!lenient) {
            throw new CdcException(
                    ErrorCode.ALREADY_EXISTS,
                    "Can't create database '%s'; database exists.".formatted(name),
                    "Write IF NOT EXISTS to accept that.");
        }
    }

    private void dropDatabase() {
        boolean lenient = tokens.accept("IF", "EXISTS");
        String name = Scope.databaseName(tokens);
        endOfRemoval();
        InformationSchema.refuseChange(name);
        if (!lenient || catalog.hasDatabase(name)) {
            catalog.requireDatabase(name);
            catalog.dropDatabase(scope.connection(), name);
        }
    }

    private Result createTable() {
        TableDefinition table = newTable().orElse(null);
        if (table == null) {
            return Result.Done.OK;
        }
        catalog.createTable(scope.connection(), table.name(), table);
        return new Result.Done(0, TableProperties.warnings(table.properties()));
    }

    /** Empty if the table exists, and the statement accepts that. */
    private Optional<TableDefinition> newTable() {
        boolean lenient = tokens.accept("IF", "NOT", "EXISTS");
        TableName name = scope.writableName(tokens);
        TableDefinition table = tokens.accept("LIKE")
                ? catalog.table(scope.tableName(tokens)).createdAs(0, name)
                : TableParser.read(tokens, name);
        tokens.expectEnd();
        catalog.requireDatabase(name.database());
        if (catalog.find(name).isPresent()) {
            if (lenient) {
                return Optional.empty();
            }
            throw tableExists(name);
        }
        TableRules.check(table, scope);
        return Optional.of(table);
    }

    private void dropTable() {
        boolean lenient = tokens.accept("IF", "EXISTS");
        TableName name = scope.writableName(tokens);
        endOfRemoval();
        if (!lenient || catalog.find(name).isPresent()) {
            catalog.dropTable(scope.connection(), catalog.table(name));
        }
    }

    private Result truncate() {
        tokens.accept("TABLE");
        TableName name = scope.writableName(tokens);
        Clauses.refusePartitions(tokens);
        endOfRemoval();
        EngineConnection connection = scope.connection();
        return catalog.writing(scope.connection(), name, table -> {
            catalog.save(
                    connection, table.truncated(), () -> connection.execute("DELETE FROM " + table.physicalName()));
            return Result.Done.OK;
        });
    }

    private Result alter(TableName name, Consumer<AlterTable> actions) {
        return alter(name, actions, (before, after) -> {});
    }

    private Result alter(
            TableName name, Consumer<AlterTable> actions, BiConsumer<TableDefinition, TableDefinition> more) {
        return catalog.writing(scope.connection(), name, table -> {
            AlterTable change = new AlterTable(tokens, table);
            actions.accept(change);
            tokens.expectEnd();
            TableDefinition altered = change.result();
            if (!altered.name().equals(name) && catalog.find(altered.name()).isPresent()) {
                throw tableExists(altered.name());
            }
            TableRules.check(altered, scope);
            new TableMigration(scope, table, altered).commit(() -> more.accept(table, altered));
            return new Result.Done(
                    0,
                    altered.properties().equals(table.properties())
                            ? List.of()
                            : TableProperties.warnings(altered.properties()));
        });
    }

    /** FORCE skips Doris's recycle bin. There is none here, so it changes nothing. */
    private void endOfRemoval() {
        tokens.accept("FORCE");
        tokens.expectEnd();
    }

    private static CdcException tableExists(TableName name) {
        return new CdcException(
                ErrorCode.ALREADY_EXISTS,
                "Table '%s' already exists in database '%s'.".formatted(name.name(), name.database()),
                "Choose another name, or drop that table first.");
    }
}
