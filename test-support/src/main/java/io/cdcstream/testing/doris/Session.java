package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.sql.Scope;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Table;
import org.jspecify.annotations.Nullable;

/** The state of one SQL connection, which gives the names in its statements their meaning. */
final class Session implements Scope {
    record TableName(String database, String table) {}

    final Cluster cluster;
    final Variables variables;
    private String database = "";

    Session(Cluster cluster) {
        this.cluster = cluster;
        this.variables = new Variables(cluster.globalVariables);
    }

    void use(String name) {
        DorisError.require(cluster.catalog.has(name), "Unknown database '" + name + "'");
        database = name;
    }

    String database() {
        DorisError.require(!database.isEmpty(), "No database selected");
        return database;
    }

    TableName tableName(Tokens tokens) {
        String first = tokens.name();
        return tokens.accept(".") ? new TableName(first, tokens.name()) : new TableName(database(), first);
    }

    @Override
    public Table table(Tokens tokens) {
        TableName name = tableName(tokens);
        if (name.database().equalsIgnoreCase("information_schema")) {
            throw DorisError.unknown("the relation " + name.table());
        }
        return cluster.catalog.table(name.database(), name.table());
    }

    @Override
    public @Nullable String variable(String name) {
        return switch (name) {
            case "database()" -> database.isEmpty() ? null : database;
            case "version()" -> variables.get("version");
            case "user()", "current_user()" -> "'" + Cluster.USER + "'@'%'";
            default -> variables.get(name);
        };
    }

    @Override
    public boolean showsHidden() {
        return variables.isOn("show_hidden_columns");
    }
}
