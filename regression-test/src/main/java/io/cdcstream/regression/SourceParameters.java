package io.cdcstream.regression;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.MongoServer;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import java.util.LinkedHashMap;
import java.util.Map;

/** The parameters of {@code cdc_stream} that lead to a test database. */
public final class SourceParameters {
    private SourceParameters() {}

    /** All that is required, except {@code table} and {@code offset}, in a map that the caller may change. */
    public static Map<String, String> of(TestDatabase database) {
        SourceServer server = database.server();
        boolean mysql = server.engine() == Engine.MYSQL;
        Map<String, String> parameters = new LinkedHashMap<>();
        parameters.put("type", server.engine().type());
        parameters.put("jdbc_url", database.jdbcUrl());
        parameters.put("driver_url", mysql ? "mysql-connector-java-8.0.25.jar" : "postgresql-42.5.1.jar");
        parameters.put("driver_class", mysql ? "com.mysql.cj.jdbc.Driver" : "org.postgresql.Driver");
        parameters.put("user", server.user());
        parameters.put("password", server.password());
        parameters.put("database", database.name());
        if (!mysql) {
            parameters.put("schema", "public");
        }
        return parameters;
    }

    /** Likewise, with the account. */
    public static Map<String, String> of(MongoTestDatabase database) {
        MongoServer server = database.server();
        Map<String, String> parameters = new LinkedHashMap<>();
        parameters.put("type", server.toString());
        parameters.put("uri", server.uri());
        parameters.put("user", server.user());
        parameters.put("password", server.password());
        parameters.put("database", database.name());
        return parameters;
    }

    /** A whole call, with further parameters given as key, value, key, value. */
    public static String call(TestDatabase database, String... keysAndValues) {
        Map<String, String> parameters = of(database);
        for (int i = 0; i < keysAndValues.length; i += 2) {
            parameters.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return "cdc_stream(" + asSql(parameters) + ")";
    }

    public static String asSql(Map<String, String> parameters) {
        return parameters.entrySet().stream()
                .map(parameter -> quote(parameter.getKey()) + " = " + quote(parameter.getValue()))
                .collect(joining(", "));
    }

    private static String quote(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
