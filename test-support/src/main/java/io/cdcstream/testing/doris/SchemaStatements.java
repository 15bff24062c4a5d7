package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.sql.DefinitionParser;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.Catalog;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import java.util.regex.Pattern;

/** CREATE, DROP, TRUNCATE, ALTER and CANCEL ALTER. */
final class SchemaStatements {
    private final Session session;
    private final Catalog catalog;
    private final SchemaChanges changes;
    private final Tokens tokens;
    private final DefinitionParser parser;

    SchemaStatements(Session session, Tokens tokens) {
        this.session = session;
        this.catalog = session.cluster.catalog;
        this.changes = session.cluster.schemaChanges;
        this.tokens = tokens;
        this.parser = new DefinitionParser(tokens, session.variables.isOn("enable_unicode_name_support"));
    }

    void run() {
        if (tokens.accept("CREATE DATABASE")) {
            createDatabase();
        } else if (tokens.accept("DROP DATABASE")) {
            dropDatabase();
        } else if (tokens.accept("CREATE TABLE")) {
            createTable();
        } else if (tokens.accept("DROP TABLE")) {
            dropTable();
        } else if (tokens.accept("TRUNCATE TABLE")) {
            Table table = session.table(tokens);
            tokens.expectEnd();
            changes.requireNormal(table);
            table.truncate();
        } else if (tokens.accept("ALTER TABLE")) {
            new AlterTable(changes, tokens, parser, session.table(tokens)).run();
        } else if (tokens.accept("CANCEL ALTER TABLE COLUMN FROM")) {
            changes.cancel(session.table(tokens));
        } else {
            throw tokens.unexpected();
        }
    }

    private void createDatabase() {
        boolean mayExist = tokens.accept("IF NOT EXISTS");
        String name = tokens.name();
        parser.checkName("database", name);
        if (!mayExist || !catalog.has(name)) {
            catalog.createDatabase(name);
        }
    }

    private void dropDatabase() {
        boolean mayBeMissing = tokens.accept("IF EXISTS");
        String name = tokens.name();
        tokens.accept("FORCE");
        if (!mayBeMissing || catalog.has(name)) {
            catalog.dropDatabase(name);
            session.cluster.transactions.forgetFinished(Pattern.quote(name));
        }
    }

    private void createTable() {
        boolean mayExist = tokens.accept("IF NOT EXISTS");
        Session.TableName name = session.tableName(tokens);
        parser.checkName("table", name.table());
        TableDefinition definition = tokens.accept("LIKE")
                ? session.table(tokens).definition()
                : parser.table(session.cluster.defaultReplicas);
        tokens.expectEnd();
        if (!mayExist || !exists(name)) {
            catalog.create(new Table(name.database(), name.table(), definition));
        }
    }

    private void dropTable() {
        boolean mayBeMissing = tokens.accept("IF EXISTS");
        Session.TableName name = session.tableName(tokens);
        tokens.accept("FORCE");
        if (!mayBeMissing || exists(name)) {
            catalog.drop(catalog.table(name.database(), name.table()));
        }
    }

    private boolean exists(Session.TableName name) {
        return catalog.tables(name.database()).containsKey(name.table());
    }
}
