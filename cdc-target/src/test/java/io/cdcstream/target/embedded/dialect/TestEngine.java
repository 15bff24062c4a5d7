package io.cdcstream.target.embedded.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;

/** Runs translated SQL on one DuckDB in memory, which has the tables users, orders and numbers. */
class TestEngine implements Environment {
    static final Dialect DIALECT = new Dialect(new TestEngine());

    private static final Connection DUCKDB = open();
    private static final Map<String, Table> TABLES = Map.of(
            "users",
            new Table(
                    "users",
                    List.of(
                            new Column("id", DataType.INT, false),
                            new Column("Name", DataType.varchar(20), true),
                            new Column("age", DataType.TINYINT, true)),
                    List.of(new Column("__DORIS_DELETE_SIGN__", DataType.TINYINT, false))),
            "orders",
            new Table(
                    "orders",
                    List.of(
                            new Column("id", DataType.BIGINT, false),
                            new Column("user_id", DataType.INT, true),
                            new Column("amount", DataType.decimal(10, 2), true),
                            new Column("placed", DataType.datetime(0), true)),
                    List.of()),
            "numbers",
            new Table("numbers", List.of(new Column("n", DataType.BIGINT, false)), List.of()));

    private static Connection open() {
        try {
            Connection connection = DriverManager.getConnection("jdbc:duckdb:");
            Dialect.install(connection.unwrap(DuckDBConnection.class));
            try (Statement statement = connection.createStatement()) {
                statement.execute("""
                        SET enable_external_access = false;
                        CREATE TABLE users (id INT, Name TEXT, age TINYINT, __DORIS_DELETE_SIGN__ TINYINT);
                        INSERT INTO users VALUES (1, 'Ann', 30, 0), (2, 'bob', NULL, 0), (3, 'Cy', 25, 0);
                        CREATE TABLE orders (id BIGINT, user_id INT, amount DECIMAL(10,2), placed TIMESTAMP);
                        INSERT INTO orders VALUES (10, 1, 10.5, '2024-01-05'), (11, 1, 10.5, '2024-01-20'),
                            (12, 3, 4, '2024-02-01'), (13, 9, 1, NULL);
                        CREATE TABLE numbers AS SELECT range AS n FROM range(250000);
                        """);
            }
            return connection
                    .unwrap(DuckDBConnection.class)
                    .duplicate(); // The functions must serve other connections too.
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The lines of a table of cases, each cut at its arrows. */
    static Stream<List<String>> cases(String file) {
        try (InputStream in = TestEngine.class.getResourceAsStream("/dialect/" + file)) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> List.of(line.split(" ==> ")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each row of a Doris query, with ", " between its values. */
    static List<String> query(String dorisSql) {
        return run(DIALECT.query(dorisSql).textSql());
    }

    static void execute(String duckSql) {
        try (Statement statement = DUCKDB.createStatement()) {
            statement.execute(duckSql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<String> run(String duckSql) {
        try (Statement statement = DUCKDB.createStatement();
                ResultSet result = statement.executeQuery(duckSql)) {
            int width = result.getMetaData().getColumnCount();
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner(", ");
                for (int i = 1; i <= width; i++) {
                    row.add(Objects.requireNonNullElse(result.getString(i), "NULL"));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            CdcException explained = Dialect.explain(e);
            throw explained != null ? explained : new IllegalStateException(e);
        }
    }

    /** The types that DuckDB gives the columns of its query. */
    static List<String> duckTypes(String duckSql) {
        return run("SELECT column_type FROM (DESCRIBE " + duckSql + ")");
    }

    @Override
    public Table table(String database, String name) {
        if (!TABLES.containsKey(name)) {
            throw new CdcException(ErrorCode.UNKNOWN_TABLE, "Unknown table " + name + ".", "");
        }
        return TABLES.get(name);
    }

    @Override
    public String database() {
        return "shop";
    }

    @Override
    public String user() {
        return "root";
    }

    @Override
    public long connectionId() {
        return 7;
    }

    @Override
    public ZoneId zone() {
        return ZoneOffset.ofHours(8);
    }

    @Override
    public String variable(String lowerCaseName) {
        return Map.of("version", "5.7.99", "wait_timeout", "28800").get(lowerCaseName);
    }
}
