package io.cdcstream.testing.doris.storage;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Databases and tables, whose names heed case. Its monitor guards all of the cluster's data. */
public final class Catalog {
    private final Map<String, SortedMap<String, Table>> databases = new TreeMap<>();

    public List<String> databases() {
        return List.copyOf(databases.keySet());
    }

    public boolean has(String database) {
        return databases.containsKey(database);
    }

    public void createDatabase(String name) {
        DorisError.require(!has(name), "Can't create database '" + name + "'; database exists");
        databases.put(name, new TreeMap<>());
    }

    public void dropDatabase(String name) {
        DorisError.require(has(name), "Can't drop database '" + name + "'; database doesn't exist");
        tables(name).values().forEach(Table::truncate);
        databases.remove(name);
    }

    public SortedMap<String, Table> tables(String database) {
        SortedMap<String, Table> tables = databases.get(database);
        if (tables == null) {
            throw new DorisError("Unknown database '" + database + "'");
        }
        return tables;
    }

    public Table table(String database, String name) {
        Table table = tables(database).get(name);
        if (table == null) {
            throw new DorisError("Unknown table '" + name + "'");
        }
        return table;
    }

    public void create(Table table) {
        DorisError.require(
                tables(table.database()).putIfAbsent(table.name(), table) == null,
                "Table '" + table.name() + "' already exists");
    }

    public void drop(Table table) {
        table.truncate();
        tables(table.database()).remove(table.name());
    }
}
