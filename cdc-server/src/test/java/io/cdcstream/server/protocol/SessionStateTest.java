package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.assertFails;
import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.query;
import static io.cdcstream.server.protocol.TestServer.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestServer.Shared.class)
class SessionStateTest {
    private Connection connection;

    @BeforeEach
    void connect() throws SQLException {
        connection = TestServer.connect("");
    }

    @AfterEach
    void close() throws SQLException {
        connection.close();
    }

    @Test
    void theVersionCommentDoesNotNameDoris() throws SQLException {
        assertThat(query(connection, "SHOW VARIABLES LIKE 'VERSION\\_c_mm%'"))
                .containsExactly("version_comment|cdc-stream");
    }

    @Test
    void aPatternOfManyWildcardsIsNoBurden() throws SQLException {
        assertThat(query(connection, "SHOW VARIABLES LIKE '" + "%_".repeat(18) + "zzz'"))
                .isEmpty();
        assertThat(query(connection, "SHOW VARIABLES LIKE '" + "%".repeat(100) + "v%n_c%t'"))
                .containsExactly("version_comment|cdc-stream");
    }

    @Test
    void variablesAreSetInEverySpelling() throws SQLException {
        execute(
                connection,
                "set @@SESSION.wait_timeout := 5, LOCAL `sql_notes` = off, @@net_read_timeout = 3 * (4 + 1),"
                        + " sql_mode = concat(@@sql_mode, ',no_zero_date')");
        assertThat(query(connection, "SELECT @@wait_timeout, @@session.sql_notes, @@net_read_timeout, @@sql_mode"))
                .containsExactly("5|0|15|ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_DATE");
        execute(connection, "SET wait_timeout = DEFAULT");
        assertThat(query(connection, "SHOW VARIABLES WHERE Variable_name IN ('wait_timeout', 'sql_notes')"))
                .containsExactly("sql_notes|OFF", "wait_timeout|28800");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "nothing = 1 | 1193 | nothing",
                "sql_mode = 'ANSI_QUOTES' | 1231 | ANSI_QUOTES is not supported",
                "sql_mode = 'NO_BACKSLASH_ESCAPES' | 1231 | not supported",
                "sql_safe_updates = 1 | 1231 | only OFF",
                "time_zone = 'Mars/Olympus' | 1231 | Asia/Shanghai",
                "sql_select_limit = -1 | 1231 | whole number",
                "SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ | 1231 | READ COMMITTED",
                "version = '9' | 1238 | read only",
                "NAMES utf16 | 1115 | utf8mb4",
                "GLOBAL time_zone = 'UTC' | 1235 | each session",
                "@a = 1 | 1235 | User variables"
            })
    void whatCannotBeHonouredIsRefusedAndSetsNothing(String item, int number, String phrase) throws SQLException {
        assertFails(connection, "SET wait_timeout = 1, " + item, number, phrase);
        assertThat(query(connection, "SELECT @@wait_timeout")).containsExactly("28800");
    }

    @ParameterizedTest
    @CsvSource({"+8:00, 08:00", "asia/kolkata, 05:30", "+00:00, 00:00"})
    void theTimeZoneIsHonoured(String zone, String clock) throws SQLException {
        execute(connection, "SET time_zone = '" + zone + "'");
        assertThat(query(connection, "SELECT from_unixtime(86400)")).containsExactly("1970-01-02 " + clock + ":00");
    }

    @Test
    void theSelectLimitYieldsToAnExplicitOne() throws SQLException {
        execute(connection, "SET sql_select_limit = 2");
        assertThat(query(connection, "SELECT n FROM numbers ORDER BY n -- all")).containsExactly("1", "2");
        assertThat(query(connection, "SELECT n FROM (SELECT n FROM numbers LIMIT 5) t"))
                .hasSize(2);
        assertThat(query(connection, "SELECT n FROM numbers LIMIT 3")).hasSize(3);
        execute(connection, "SET sql_select_limit = DEFAULT");
        assertThat(query(connection, "SELECT n FROM numbers")).hasSize(1000);
    }

    @Test
    void rollbackAdmitsThatItUndidNothing() throws SQLException {
        execute(connection, "CREATE TABLE kept (n INT) DUPLICATE KEY (n)");
        connection.setAutoCommit(false);
        query(connection, "SELECT 1");
        connection.rollback();
        try (Statement statement = connection.createStatement()) {
            statement.execute("INSERT INTO kept VALUES (1)");
            assertThat((Throwable) statement.getWarnings()).hasMessageContaining("committed already");
        }
        assertThatThrownBy(connection::rollback).hasMessageContaining("ROLLBACK undid nothing");
        execute(connection, "INSERT INTO kept VALUES (2)");
        connection.commit();
        connection.rollback();

        connection.setAutoCommit(true);
        execute(connection, "INSERT INTO kept VALUES (3)", "ROLLBACK", "BEGIN", "INSERT INTO kept VALUES (4)");
        assertFails(connection, "ROLLBACK", 1196, "undid nothing");
        assertThat(query(connection, "SELECT count(*) FROM kept")).containsExactly("4");
    }

    @Test
    void aReadOnlySessionCannotWrite() throws SQLException {
        execute(connection, "START TRANSACTION READ ONLY");
        assertFails(connection, "DELETE FROM numbers WHERE n = 1", 1792, "READ ONLY");
        execute(connection, "COMMIT", "SET SESSION TRANSACTION READ ONLY");
        assertThat(connection.isReadOnly()).isTrue();
        try (Statement statement = connection.createStatement()) {
            assertThat(rows(statement.executeQuery("WITH t AS (SELECT n FROM numbers) SELECT count(*) FROM t")))
                    .containsExactly("1000");
        }
    }

    @Test
    void createIfNotExistsLeavesWhatIsThere() throws SQLException {
        execute(
                connection,
                "CREATE TABLE IF NOT EXISTS once (a INT) UNIQUE KEY (a)",
                "create table if not exists test.once (b INT, c INT) UNIQUE KEY (b)",
                "INSERT INTO once (a) VALUES (1)");
        assertFails(connection, "CREATE TABLE once (a INT) UNIQUE KEY (a)", 1050, "once");
    }

    @Test
    void guiClientsFindCollationsAndEngines() throws SQLException {
        assertThat(query(connection, "SHOW COLLATION WHERE Id = 28"))
                .containsExactly("gbk_chinese_ci|gbk|28|Yes|Yes|1");
        assertThat(query(connection, "SHOW CHARACTER SET LIKE 'utf8mb4'"))
                .containsExactly("utf8mb4|UTF-8|utf8mb4_bin|4");
        assertThat(query(connection, "SHOW ENGINES")).singleElement().asString().startsWith("OLAP|DEFAULT");
        assertThat(query(connection, "SHOW PROCEDURE STATUS WHERE Db = 'test'")).isEmpty();
    }
}
