package io.cdcstream.server.protocol;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Plays the conversation of a Doris JDBC catalog whose {@code query()} reads {@code cdc_stream}. */
@ExtendWith(TestServer.Shared.class)
class JdbcCatalogTest {
    private static final String FORCED_OPTIONS = "yearIsDateType=false&tinyInt1isBit=false&useUnicode=true"
            + "&rewriteBatchedStatements=true&characterEncoding=utf-8";

    private static TestDatabase source;
    private static String offset;

    @BeforeAll
    static void writeChanges() throws SQLException {
        source = TestDatabases.mysql().newDatabase();
        source.execute("""
                CREATE TABLE orders (id INT PRIMARY KEY, huge BIGINT UNSIGNED, total DECIMAL(38,10), seen DATETIME(6),
                                     made DATETIME, day DATE, name VARCHAR(20), note TEXT, ratio DOUBLE)""");
        List<List<String>> files = source.query("SHOW BINARY LOGS");
        List<String> last = files.get(files.size() - 1);
        offset = "{\"file\":\"%s\",\"pos\":\"%s\"}".formatted(last.get(0), last.get(1));
        source.execute(
                """
                INSERT INTO orders VALUES (1, 18446744073709551615, 1234567890123456789012345678.0123456789,
                    '2024-02-29 23:59:59.000001', '2024-01-01 00:00:00', '2024-02-29', '名😀', NULL, 0.1)""",
                "DELETE FROM orders",
                IntStream.range(2, 5000)
                        .mapToObj(id -> "(%d, repeat('x', 2000))".formatted(id))
                        .collect(joining(",", "INSERT INTO orders (id, note) VALUES ", "")));
    }

    @AfterAll
    static void dropSource() {
        source.close();
    }

    @Test
    void theFrontendCreatesTheCatalog() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            assertThat(TestServer.rows(statement.executeQuery("SHOW VARIABLES LIKE 'version_comment'"), "Value"))
                    .singleElement()
                    .asString()
                    .doesNotContainIgnoringCase("doris");
            assertThat(TestServer.query(connection, "select 1")).containsExactly("1");
            assertThat(TestServer.rows(connection.getMetaData().getCatalogs(), "TABLE_CAT"))
                    .contains("test");
            assertThat(TestServer.query(connection, "SELECT SCHEMA_NAME FROM information_schema.SCHEMATA"))
                    .contains("test");
        }
    }

    @Test
    void theFrontendLearnsTheColumns() throws SQLException {
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement(query(offset) + ";")) {
            ResultSetMetaData columns = statement.getMetaData();
            List<String> seen = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                assertThat(columns.getColumnName(i)).isEqualTo(columns.getColumnLabel(i));
                String type = columns.getColumnTypeName(i);
                seen.add(columns.getColumnLabel(i) + " " + type
                        + (type.matches("DECIMAL|DATETIME") ? " " + columns.getPrecision(i) : "")
                        + (type.equals("DECIMAL") ? "," + columns.getScale(i) : ""));
            }

            assertThat(seen)
                    .containsExactly(
                            "id INT",
                            "huge DECIMAL 39,0",
                            "total DECIMAL 38,10",
                            "seen DATETIME 26",
                            "made DATETIME 19",
                            "day DATE",
                            "name VARCHAR",
                            "note LONGTEXT",
                            "ratio DOUBLE",
                            "__DORIS_DELETE_SIGN__ TINYINT");
            // The pool hands the connection on, so the limit of one row must not stay.
            assertThat(TestServer.query(connection, "SELECT n FROM test.numbers WHERE n < 4"))
                    .hasSize(3);
        }
    }

    @Test
    void aBackendScansTheSameRowsEachTime() throws SQLException {
        try (Connection connection = connect()) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try (PreparedStatement statement = scan(connection, query(offset));
                        ResultSet rows = statement.executeQuery()) {
                    assertThat(rows.next()).isTrue();
                    assertThat(List.of(
                                    rows.getObject("id", Integer.class),
                                    rows.getString("huge"),
                                    rows.getObject("total", BigDecimal.class),
                                    rows.getObject("seen", LocalDateTime.class),
                                    rows.getObject("day", LocalDate.class),
                                    rows.getObject("name"),
                                    rows.getObject("ratio", Double.class),
                                    rows.getObject(10, Byte.class)))
                            .map(Object::toString)
                            .containsExactly(
                                    "1",
                                    "18446744073709551615",
                                    "1234567890123456789012345678.0123456789",
                                    "2024-02-29T23:59:59.000001",
                                    "2024-02-29",
                                    "名😀",
                                    "0.1",
                                    "0");
                    assertThat(rows.getObject("note")).isNull();
                    assertThat(TestServer.rows(rows, "id", "__doris_delete_sign__"))
                            .hasSize(4999)
                            .startsWith("1|1", "2|0");
                    statement.cancel();
                }
                connection.rollback();
                connection.setAutoCommit(true);
                assertThat(connection.isValid(60)).isTrue();
            }
        }
    }

    @Test
    void aBackendThatStopsEarlyFreesTheServerId() throws SQLException {
        String query = query(offset).replace("'table'", "'server_id' = '77', 'table'");
        try (Connection connection = connect()) {
            PreparedStatement statement = scan(connection, query);
            assertThat(statement.executeQuery().next()).isTrue();
            statement.cancel();
            connection.abort(Runnable::run);
        }

        try (Connection connection = connect()) {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreException(SQLException.class)
                    .until(() ->
                            TestServer.query(connection, query + " LIMIT 1").size() == 1);
        }
    }

    private static PreparedStatement scan(Connection connection, String query) throws SQLException {
        assertThat(TestServer.query(connection, "SELECT 1")).containsExactly("1");
        connection.setAutoCommit(false);
        PreparedStatement statement =
                connection.prepareStatement(query, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
        statement.setFetchSize(Integer.MIN_VALUE);
        return statement;
    }

    private static Connection connect() throws SQLException {
        return TestServer.shared().connect("", FORCED_OPTIONS);
    }

    /** The ? in the URL must not be taken for a parameter. */
    private static String query(String from) {
        return """
                SELECT * FROM cdc_stream('type' = 'mysql', 'jdbc_url' = '%s?connectTimeout=60000', 'driver_url' = 'mysql.jar',
                    'driver_class' = 'com.mysql.cj.jdbc.Driver', 'user' = '%s', 'password' = '%s', 'database' = '%s',
                    'table' = 'orders', 'offset' = '%s', 'include_delete_sign' = 'true')""".formatted(
                source.jdbcUrl(), source.server().user(), source.server().password(), source.name(), from);
    }
}
