package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static io.cdcstream.server.protocol.TestServer.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServer.Shared.class)
class PreparedStatementsTest {
    private static final String SERVER = "useServerPrepStmts=true&emulateUnsupportedPstmts=false";

    @ParameterizedTest
    @ValueSource(strings = {"", SERVER})
    void textStaysData(String options) throws SQLException {
        try (Connection connection = TestServer.connect(options);
                PreparedStatement statement = connection.prepareStatement("SELECT '?' /* ? */, ? AS v")) {
            for (String text :
                    List.of("", "'", "\\", "\\'; DROP TABLE numbers; -- ", "\"`?", "a\0b\r\n\32", "\\%_", "“中”😀")) {
                statement.setString(1, text);
                assertThat(rows(statement.executeQuery())).containsExactly("?|" + text);
            }
        }
    }

    @Test
    void parametersOfEachTypeAreStored() throws SQLException {
        try (Connection connection = TestServer.connect(SERVER)) {
            execute(
                    connection,
                    "CREATE TABLE bound (id INT, b BOOLEAN, ti TINYINT, si SMALLINT, bi BIGINT, f FLOAT, d DOUBLE,"
                            + " de DECIMAL(30,5), da DATE, dt DATETIME(6), t STRING, s STRING, n INT) UNIQUE KEY (id)");
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO bound VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)")) {
                insert.setBoolean(2, true);
                insert.setByte(3, (byte) -128);
                insert.setShort(4, (short) -300);
                insert.setLong(5, Long.MIN_VALUE);
                insert.setFloat(6, 0.1f);
                insert.setDouble(7, -1.5e-200);
                insert.setBigDecimal(8, new BigDecimal("-1234567890123456789012345.00001"));
                insert.setObject(9, LocalDate.parse("2024-02-29"));
                insert.setObject(10, LocalDateTime.parse("2024-02-29T23:00:01.000002"));
                insert.setObject(11, LocalTime.parse("01:02:03"));
                insert.setNull(13, Types.INTEGER);
                for (int id : new int[] {-1, 2}) {
                    insert.setInt(1, id);
                    insert.setCharacterStream(12, new StringReader("it's " + id));
                    assertThat(insert.executeUpdate()).isOne();
                }
            }
            String common = "|1|-128|-300|-9223372036854775808|0.1|-1.5E-200|-1234567890123456789012345.00001"
                    + "|2024-02-29|2024-02-29 23:00:01.000002|01:02:03|it's ";
            assertThat(query(connection, "SELECT * FROM bound ORDER BY id"))
                    .containsExactly("-1" + common + "-1|null", "2" + common + "2|null");
        }
    }

    @Test
    void placeholdersWorkBesideAMinusAndInLimit() throws SQLException {
        try (Connection connection = TestServer.connect(SERVER);
                PreparedStatement statement =
                        connection.prepareStatement("SELECT n-? FROM numbers WHERE n>? ORDER BY n LIMIT ?")) {
            statement.setInt(1, -5);
            statement.setInt(2, 10);
            statement.setInt(3, 2);
            assertThat(rows(statement.executeQuery())).containsExactly("16", "17");
        }
    }

    @Test
    void preparingReportsAnUnknownTableAndRunsNothing() throws SQLException {
        try (Connection connection = TestServer.connect(SERVER)) {
            assertThatThrownBy(() -> connection.prepareStatement("SELECT * FROM missing WHERE a = ?"))
                    .hasMessageContaining("missing");
            connection.prepareStatement("DELETE FROM numbers WHERE n > 0").close();
            assertThat(query(connection, "SELECT count(*) FROM numbers")).containsExactly("1000");
        }
    }

    @Test
    void aSourceIsNotContactedBeforeItsParametersAreKnown() {
        assertThat(new PreparedQuery("SELECT * FROM CDC_STREAM('password' = ?)").withNulls())
                .isEmpty();
        assertThat(new PreparedQuery("SELECT ?").withNulls()).contains("SELECT  NULL ");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7, 14, 1000})
    void aCursorGivesEveryRowWhileOtherStatementsRun(int count) throws SQLException {
        try (Connection connection = TestServer.connect(SERVER + "&useCursorFetch=true&defaultFetchSize=7");
                PreparedStatement statement =
                        connection.prepareStatement("SELECT n FROM numbers WHERE n <= ? ORDER BY n")) {
            statement.setInt(1, 500);
            statement.executeQuery().next();
            statement.setInt(1, count);
            ResultSet cursor = statement.executeQuery();
            assertThat(query(connection, "SELECT 'between'")).containsExactly("between");
            assertThat(rows(cursor))
                    .isEqualTo(IntStream.rangeClosed(1, count)
                            .mapToObj(String::valueOf)
                            .toList());
        }
    }

    @Test
    void aNumericParameterCannotCarrySql() {
        Payload value = new Payload().lengthPrefixed("1 OR 1=1".getBytes(UTF_8));
        assertThatThrownBy(() -> ParameterLiterals.literal(
                        FieldType.NEWDECIMAL.code(), new PayloadReader(value.array()), String::new))
                .hasMessageContaining("not a finite number");
    }
}
