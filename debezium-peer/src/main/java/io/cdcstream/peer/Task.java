package io.cdcstream.peer;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * What a reader in a benchmark is to read. On PostgreSQL the table is in the schema {@code public}.
 *
 * @param logStart the fields of the offset where the backlog begins, or none to copy the table. MySQL's binlog holds
 *     only the tables' creation before it, and PostgreSQL's {@link #SLOT} stands there.
 * @param rows how many rows or changes there are
 */
public record Task(
        boolean mysql,
        String host,
        int port,
        String user,
        String password,
        String database,
        String table,
        Map<String, String> logStart,
        long rows) {

    public static final String SLOT = "bench";
    public static final String PUBLICATION = "bench";
    public static final int SERVER_ID = 5400;
    public static final int PARALLELISM = 2;

    public static Task of(Properties fields) {
        return new Task(
                Boolean.parseBoolean(fields.getProperty("mysql")),
                fields.getProperty("host"),
                Integer.parseInt(fields.getProperty("port")),
                fields.getProperty("user"),
                fields.getProperty("password"),
                fields.getProperty("database"),
                fields.getProperty("table"),
                Stream.of("file", "pos", "lsn")
                        .filter(fields::containsKey)
                        .collect(toMap(name -> name, fields::getProperty)),
                Long.parseLong(fields.getProperty("rows")));
    }

    public Properties toProperties() {
        Properties fields = new Properties();
        fields.setProperty("mysql", Boolean.toString(mysql));
        fields.setProperty("host", host);
        fields.setProperty("port", Integer.toString(port));
        fields.setProperty("user", user);
        fields.setProperty("password", password);
        fields.setProperty("database", database);
        fields.setProperty("table", table);
        fields.putAll(logStart);
        fields.setProperty("rows", Long.toString(rows));
        return fields;
    }

    public boolean log() {
        return !logStart.isEmpty();
    }

    public String namespace() {
        return mysql ? database : "public";
    }

    public String qualifiedTable() {
        return namespace() + "." + table;
    }

    @Override
    public String toString() {
        return (log() ? "the log of " : "a copy of ") + qualifiedTable();
    }
}
