package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.assertFails;
import static io.cdcstream.server.protocol.TestServer.connect;
import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static io.cdcstream.server.protocol.TestServer.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServer.Shared.class)
class ResultsTest {
    @BeforeAll
    static void createTable() throws SQLException {
        try (Connection connection = connect("")) {
            execute(connection, """
                    CREATE TABLE all_types (id INT NOT NULL, b BOOLEAN, ti TINYINT, si SMALLINT, bi BIGINT, li LARGEINT,
                      f FLOAT, d DOUBLE, de DECIMAL(10,2), da DATE, dt DATETIME, dt6 DATETIME(6), c CHAR(3),
                      v VARCHAR(20), s STRING, j JSON) UNIQUE KEY (id)""", """
                    INSERT INTO all_types VALUES (-1, true, -128, -32768, -9223372036854775807,
                      '170141183460469231731687303715884105727', 1.5, -2.25e100, -12345678.90, '0001-01-01',
                      '9999-12-31 23:59:59', '2024-02-29 01:02:03.000004', 'abc', '中文😀', '', '[1]')""", "INSERT INTO all_types (id) VALUES (2)");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "useServerPrepStmts=true", "useCursorFetch=true&defaultFetchSize=1"})
    void valuesArriveWithTheirTypes(String options) throws SQLException {
        try (Connection connection = connect(options + "&emulateUnsupportedPstmts=false");
                PreparedStatement statement = connection.prepareStatement("SELECT * FROM all_types ORDER BY id");
                ResultSet result = statement.executeQuery()) {
            result.next();
            assertThat(values(result))
                    .containsExactly(
                            -1,
                            true,
                            -128,
                            -32768,
                            -Long.MAX_VALUE,
                            new BigDecimal("170141183460469231731687303715884105727"),
                            1.5f,
                            -2.25e100,
                            new BigDecimal("-12345678.90"),
                            java.sql.Date.valueOf("0001-01-01"),
                            LocalDateTime.parse("9999-12-31T23:59:59"),
                            LocalDateTime.parse("2024-02-29T01:02:03.000004"),
                            "abc",
                            "中文😀",
                            "",
                            "[1]");
            result.next();
            assertThat(values(result).subList(1, 16)).containsOnlyNulls();
            assertThat(result.next()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "useServerPrepStmts=true"})
    void columnsAreDescribedBeforeExecution(String options) throws SQLException {
        try (Connection connection = connect(options);
                PreparedStatement statement =
                        connection.prepareStatement("SELECT id, li, de, dt, dt6, c, v AS `名` FROM all_types")) {
            ResultSetMetaData metadata = statement.getMetaData();
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= metadata.getColumnCount(); i++) {
                columns.add("%s %s(%d,%d)"
                        .formatted(
                                metadata.getColumnName(i),
                                metadata.getColumnTypeName(i),
                                metadata.getPrecision(i),
                                metadata.getScale(i)));
            }
            assertThat(columns)
                    .containsExactly(
                            "id INT(10,0)",
                            "li DECIMAL(39,0)",
                            "de DECIMAL(10,2)",
                            "dt DATETIME(19,0)",
                            "dt6 DATETIME(26,0)",
                            "c CHAR(3,0)",
                            "名 VARCHAR(20,0)");
        }
    }

    /** A payload that fills its last packet exactly is followed by an empty one. */
    @ParameterizedTest
    @ValueSource(ints = {0xFFFFFF, 17 << 20})
    void requestsAndRowsSpanPackets(int payloadBytes) throws SQLException {
        int valueBytes = payloadBytes - 4;
        String select = "SELECT concat(%srepeat('x', %d)) AS a"
                .formatted("repeat('x', 1000000), ".repeat(valueBytes / 1_000_000), valueBytes % 1_000_000);
        try (Connection connection = connect("")) {
            String value = query(connection, " ".repeat(payloadBytes - 1 - select.length()) + select)
                    .get(0);
            assertThat(value.length()).isEqualTo(valueBytes);
            assertThat(value.chars().allMatch(c -> c == 'x')).isTrue();
            assertThat(query(connection, "SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void rowsStreamLongBeforeTheQueryCouldEnd() throws SQLException {
        try (Connection connection = connect("")) {
            Statement statement = connection.createStatement();
            statement.setFetchSize(Integer.MIN_VALUE);
            ResultSet result = statement.executeQuery(
                    "SELECT a.n + b.n + c.n + d.n FROM numbers a, numbers b, numbers c, numbers d");
            assertThat(result.next()).isTrue();
            assertThat(result.getLong(1)).isBetween(4L, 4000L);
            connection.abort(Runnable::run);
        }
    }

    @Test
    void eachOfSeveralStatementsHasItsResult() throws SQLException {
        try (Connection connection = connect("allowMultiQueries=true");
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "SELECT ';'; CREATE TABLE multi (n INT) DUPLICATE KEY (n); INSERT INTO multi VALUES (1), (2); -- end");
            assertThat(rows(statement.getResultSet())).containsExactly(";");
            assertThat(statement.getMoreResults()).isFalse();
            assertThat(statement.getMoreResults()).isFalse();
            assertThat(statement.getUpdateCount()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SELECT * FROM missing | 1146 | 42S02",
                "SELECT missing FROM numbers | 1054 | 42S22",
                "USE missing | 1049 | 42000",
                "SELECT “a” | 1064 | 42000",
                "CREATE TABLE numbers (n INT) UNIQUE KEY (n) | 1050 | 42S01"
            })
    void errorsHaveMySqlNumbersAndStates(String sql, int number, String state) throws SQLException {
        try (Connection connection = connect("")) {
            assertThatThrownBy(() -> execute(connection, sql)).isInstanceOfSatisfying(SQLException.class, e -> {
                assertThat(e.getErrorCode()).isEqualTo(number);
                assertThat(e.getSQLState()).isEqualTo(state);
            });
            assertThat(query(connection, "SHOW ERRORS")).first().asString().startsWith("Error|" + number);
            assertThat(query(connection, "SHOW COUNT(*) WARNINGS")).containsExactly("1");
            execute(connection, "SELECT 1");
            assertThat(query(connection, "SHOW WARNINGS")).isEmpty();
        }
    }

    @Test
    void aStatementThatIsNestedTooDeeplyIsOnlyAnError() throws SQLException {
        try (Connection connection = connect("")) {
            assertThatThrownBy(() -> execute(connection, "SELECT " + "(".repeat(50_000) + "1" + ")".repeat(50_000)))
                    .hasMessageContaining("deep");
            assertFails(connection, "SELECT * FROM missing", 1146, "missing");
        }
    }

    @ParameterizedTest
    @CsvSource({"GBK, 中文, E4B8ADE69687", "Cp1252, é€Ã©, C3A9E282ACC383C2A9"})
    void textIsConvertedFromAndToTheClientsCharacterSet(String encoding, String text, String utf8) throws SQLException {
        try (Connection connection = connect("characterEncoding=" + encoding + "&characterSetResults=" + encoding)) {
            assertThat(query(connection, "SELECT '%s', hex('%s')".formatted(text, text)))
                    .containsExactly(text + "|" + utf8);
        }
    }

    @Test
    void charactersThatTheClientCannotShowGiveAWarning() throws SQLException {
        try (Connection connection = connect("characterSetResults=Cp1252");
                Statement statement = connection.createStatement()) {
            assertThat(rows(statement.executeQuery("SELECT v FROM all_types WHERE id = -1")))
                    .containsExactly("???");
            assertThat((Throwable) statement.getWarnings()).hasMessageContaining("latin1 lacks");
        }
    }

    private static List<Object> values(ResultSet result) throws SQLException {
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            values.add(result.getObject(i));
        }
        return values;
    }
}
