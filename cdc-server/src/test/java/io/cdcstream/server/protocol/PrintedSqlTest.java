package io.cdcstream.server.protocol;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Script;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.udtf.engine.Calls;
import io.cdcstream.udtf.engine.UdtfSql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs what udtf-sql prints on the embedded engine in place of Doris, with the test playing each LATERAL VIEW. */
@ExtendWith(TestServer.Shared.class)
class PrintedSqlTest {
    private static final Pattern LATERAL_VIEW =
            Pattern.compile("FROM (\\(SELECT [^()]+\\) \\w|`\\w+`)\\s+LATERAL VIEW cdc_(\\w+)\\((.+)\\) v AS line");
    private static final String COLUMNS = "id, note, big, seen, `a.b [0] 'x'`, 名称";

    private Connection doris;
    private TestDatabase source;

    @ParameterizedTest
    @EnumSource(Engine.class)
    void theTargetEndsUpEqualToTheSource(Engine engine) throws SQLException {
        try (TestDatabase database = TestDatabases.shared(engine).newDatabase();
                Connection connection = TestServer.connect("")) {
            source = database;
            doris = connection;
            String name = "printed_" + engine.type();
            TestServer.execute(
                    doris, "CREATE DATABASE " + name, "USE " + name, "CREATE TABLE lines_given (line VARCHAR(65533))");
            onSource(
                    "CREATE TABLE orders (note TEXT, id INT PRIMARY KEY, big DECIMAL(38,10), seen %s(6), `a.b [0] 'x'` VARCHAR(9), 名称 TEXT)"
                            .formatted(engine == Engine.MYSQL ? "DATETIME" : "TIMESTAMP"));
            if (engine == Engine.POSTGRES) {
                onSource("CREATE PUBLICATION p FOR TABLE orders");
                onSource("SELECT pg_create_logical_replication_slot('followed', 'pgoutput')");
            }
            insertRows(0);
            UdtfSql sql = UdtfSql.forTable(properties(), null, null);

            run(sql.copy());
            assertEqualTables();

            insertRows(10);
            onSource("UPDATE orders SET note = concat('say \"', chr(92), chr(10), '😀') WHERE id = 1"
                    .replaceAll("chr\\((\\d+)\\)", engine == Engine.MYSQL ? "char($1 USING utf8mb4)" : "$0"));
            onSource("UPDATE orders SET id = 4 WHERE id = 2");
            onSource("DELETE FROM orders WHERE id IN (3, 13)");
            onSource("INSERT INTO orders (id, note) VALUES (3, 'again')");
            run(sql.follow());
            assertEqualTables();

            List<String> advance = run(sql.follow());
            assertEqualTables();
            if (engine == Engine.POSTGRES) {
                onSource(advance.get(0));
                assertThat(TestServer.query(
                                doris, "SELECT json_extract_string(log_offset, '$.lsn') FROM orders_cdc_offset"))
                        .containsExactly(
                                source.queryValue(
                                        "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = 'followed'"));
            }

            String offset = TestServer.query(doris, "SELECT log_offset FROM orders_cdc_offset")
                    .get(0);
            onSource("UPDATE orders SET note = 'last' WHERE id = 3");
            assertThat(run(UdtfSql.forTable(properties().replace("}", ", \"offset\": " + offset + "}"), null, null)
                            .query()))
                    .singleElement()
                    .asString()
                    .startsWith("last|3|null|null|null|null|0|1|u|{");
            run(sql.follow());
            assertEqualTables();
        } finally {
            // The server is shared, and other tests list its tables.
            try (Connection connection = TestServer.connect("")) {
                TestServer.execute(connection, "DROP DATABASE IF EXISTS printed_" + engine.type());
            }
        }
    }

    private void insertRows(int base) {
        onSource("""
                INSERT INTO orders (%s) VALUES
                (%2$d + 1, NULL, 1234567890123456789012345678.0123456789, '2024-02-29 23:59:59.000001', 'odd', '值'),
                (%2$d + 2, 'null', -0.0000000001, NULL, '', NULL), (%2$d + 3, '', NULL, NULL, NULL, 'NULL')
                """.formatted(COLUMNS, base));
    }

    private void assertEqualTables() throws SQLException {
        String query = "SELECT %s FROM orders ORDER BY id".formatted(COLUMNS);
        try (Connection connection = source.connect()) {
            assertThat(values(doris, query)).isNotEmpty().isEqualTo(values(connection, forSource(query)));
        }
    }

    private static List<Object> values(Connection connection, String query) throws SQLException {
        List<Object> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(Arrays.asList(
                        rows.getInt(1),
                        rows.getString(2),
                        rows.getBigDecimal(3),
                        rows.getObject(4, LocalDateTime.class),
                        rows.getString(5),
                        rows.getString(6)));
            }
        }
        return values;
    }

    /** Gives the rows of the last query. */
    private List<String> run(String script) throws SQLException {
        List<String> rows = List.of();
        for (Script.Statement printed : Script.split(script)) {
            Matcher view = LATERAL_VIEW.matcher(printed.sql());
            String sql = printed.sql();
            if (view.find()) {
                call(view.group(2), "SELECT %s, '' FROM %s".formatted(view.group(3), view.group(1)));
                sql = view.replaceFirst("FROM lines_given");
            }
            try (Statement statement = doris.createStatement()) {
                rows = statement.execute(sql) ? TestServer.rows(statement.getResultSet()) : rows;
            }
        }
        return rows;
    }

    private void call(String function, String argumentsQuery) throws SQLException {
        TestServer.execute(doris, "TRUNCATE TABLE lines_given");
        try (Statement statement = doris.createStatement();
                ResultSet arguments = statement.executeQuery(argumentsQuery)) {
            while (arguments.next()) {
                String properties = arguments
                        .getString(1)
                        .replace(
                                "\"password_env\":\"CDC_SECRET_SOURCE\"",
                                "\"password\":\"%s\"".formatted(source.server().password()));
                TestServer.execute(
                        doris,
                        new Calls()
                                .run(function, properties, arguments.getString(2)).stream()
                                        .map(line -> "(" + Quoting.string(line) + ")")
                                        .collect(joining(",", "INSERT INTO lines_given VALUES ", "")));
            }
        }
    }

    private String properties() {
        SourceServer server = source.server();
        return """
                {"type": "%s", "jdbc_url": "%s", "user": "%s", "password": "%s", "database": "%s", "table": "orders",
                 "snapshot_split_size": 2, "schema": "public", "slot_name": "followed", "publication_name": "p"}
                """.formatted(server.engine().type(), source.jdbcUrl(), server.user(), server.password(), source.name());
    }

    private void onSource(String sql) {
        source.execute(forSource(sql));
    }

    private String forSource(String sql) {
        return source.server().engine() == Engine.POSTGRES ? sql.replace('`', '"') : sql;
    }
}
