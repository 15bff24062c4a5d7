package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the log can hold besides plain rows. */
class BinlogTest extends MySqlTestBase {
    @BeforeEach
    void createTable() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)", "CREATE TABLE other (id INT PRIMARY KEY, v INT)");
    }

    @Test
    void aCompressedTransactionIsRead() {
        server.assume(Feature.MYSQL_8);
        try (TestReader reader = follow()) {
            database.execute(
                    "SET binlog_transaction_compression = ON",
                    "INSERT INTO t VALUES (1, 1), (2, 2)",
                    "UPDATE t SET v = 9 WHERE id = 2",
                    "DELETE FROM t WHERE id = 1");
            assertThat(reader.catchUp()).containsExactly("c 1|1", "c 2|2", "u 2|9", "d 1|1");
        }
    }

    @Test
    void aRowLargerThanAPacketIsRead() {
        database.execute("ALTER TABLE t MODIFY v LONGTEXT");
        try (TestReader reader = follow()) {
            database.execute(
                    "INSERT INTO t VALUES (1, CONCAT(REPEAT('x', 9000000), 'a'))",
                    "UPDATE t SET v = CONCAT(v, 'b')",
                    "INSERT INTO t VALUES (2, 'c')");
            assertThat(reader.catchUp().stream().map(line -> line.length() + line.substring(line.length() - 2)))
                    .containsExactly("9000005xa", "9000006ab", "5|c");
        }
    }

    @Test
    void eachRowIsReadWithTheColumnsOfItsTime() {
        try (TestReader reader = follow()) {
            database.execute(
                    "INSERT INTO t VALUES (1, 10)",
                    "ALTER TABLE t ADD c ENUM('a,b','it''s') AFTER id, ADD s VARCHAR(5) CHARSET latin1, ADD INDEX (v)",
                    "INSERT INTO t VALUES (2, 2, 20, 'é')");
            assertThat(reader.catchUp())
                    .containsExactly(
                            "c 1|10", "columns id int, c enum('a,b','it''s'), v int, s varchar(5)", "c 2|it's|20|é");
            reader.restart();
            database.execute(
                    "ALTER TABLE t MODIFY v INT FIRST, DROP c, CHANGE s name VARCHAR(9), ADD b BOOLEAN, ADD d NUMERIC(5) UNSIGNED, ADD at DATETIME(3), ADD x TEXT",
                    "INSERT INTO t VALUES (30, 3, '😀', 1, 5, '2020-01-01', 'é')");
            assertThat(reader.catchUp())
                    .containsExactly(
                            "columns v int, id int, name varchar(9), b tinyint(1), d decimal(5,0) unsigned, at datetime(3), x text",
                            "c 30|3|😀|1|5|2020-01-01 00:00:00.000|é");
        }
    }

    @Test
    void invisibleAndGeneratedColumnsAreRead() {
        server.assume(Feature.MYSQL_8);
        database.execute(
                "ALTER TABLE t ADD hidden INT DEFAULT 5 INVISIBLE, ADD twice INT AS (v * 2) VIRTUAL, ADD INDEX ((v + 1))");
        try (TestReader reader = follow()) {
            database.execute(
                    "INSERT INTO t (id, v) VALUES (1, 1), (2, 2)",
                    "UPDATE t SET v = 4 WHERE id = 1",
                    "DELETE FROM t WHERE id = 2");
            assertThat(reader.catchUp()).containsExactly("c 1|1|5|2", "c 2|2|5|4", "u 1|4|5|8", "d 2|2|5|4");
            assertThat(snapshot()).containsExactly("r 1|4|5|8");
        }
    }

    @Test
    void whatConcernsOtherTablesOrChangesNoRowsIsPassedOver() {
        try (TestReader reader = follow()) {
            database.execute(
                    "ALTER DATABASE CHARACTER SET utf8mb4",
                    "CREATE INDEX by_v ON t (v)",
                    "ALTER TABLE t COMMENT 'drop t', ENGINE = InnoDB",
                    "ALTER TABLE t MODIFY v INT COMMENT 'same'",
                    "CREATE TABLE IF NOT EXISTS t (x INT)",
                    // With GTIDs, MySQL 5.7 refuses to create a table from a query.
                    server.supports(Feature.MYSQL_8) || server.supports(Feature.MARIADB)
                            ? "CREATE TABLE copy AS SELECT * FROM t"
                            : "CREATE TABLE copy LIKE t",
                    "ALTER TABLE other ADD t POINT",
                    "BEGIN",
                    "INSERT INTO t VALUES (1, 1)",
                    "SAVEPOINT s",
                    "INSERT INTO t VALUES (2, 2)",
                    "ROLLBACK TO s",
                    "COMMIT",
                    "FLUSH BINARY LOGS",
                    "SET binlog_format = 'STATEMENT'",
                    "INSERT INTO other (id, v) SELECT id, v FROM t");
            assertThat(reader.catchUp()).containsExactly("c 1|1");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
                    SET binlog_format = 'STATEMENT'; UPDATE t SET v = v + 1                         | binlog_format=ROW
                    DROP TABLE t                                                                    | was dropped, renamed or replaced
                    RENAME TABLE t TO old, other TO t                                               | was dropped, renamed or replaced
                    SET sql_log_bin = 0; ALTER TABLE t ADD c INT; SET sql_log_bin = 1; DELETE FROM t | it has 3 columns, not 2
                    SET sql_log_bin = 0; ALTER TABLE t MODIFY v BIGINT; SET sql_log_bin = 1; DELETE FROM t | column 2 is not v int
                    ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2; ALTER TABLE t TRUNCATE PARTITION p1 | without logging rows
                    """)
    void stopsAheadOfWhatItCannotCarryOver(String statements, String message) {
        try (TestReader reader = follow()) {
            database.execute("INSERT INTO t VALUES (1, 1)");
            database.execute(statements.split("; "));
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(reader::catchUp)
                        .hasMessageContaining(message)
                        .isInstanceOfSatisfying(
                                CdcException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_CHANGE));
                assertThat(reader.allLines()).containsExactly("c 1|1");
                reader.restart();
            }
        }
    }

    @Test
    void aStatementIsReadInItsClientsCharacterSet() throws SQLException {
        database.execute("RENAME TABLE t TO 订单");
        TableId orders = new TableId(database.name(), "订单");
        try (TestReader reader = new TestReader(
                        SourceConfigs.mysql(server), StartOffset.Keyword.LATEST, TestReader.options(folder), orders);
                Connection gbk = DriverManager.getConnection(
                        database.jdbcUrl() + "?characterEncoding=GBK", server.user(), server.password())) {
            gbk.createStatement().execute("TRUNCATE 订单");
            database.execute("SET character_set_client = binary", "TRUNCATE `订单`");
            assertThat(reader.catchUp()).containsExactly("truncate", "truncate");
        }
    }

    @Test
    void gapsAndTagsOfGtidsSurviveARestart() {
        server.assume(Feature.GTID);
        String origin = UUID.randomUUID().toString();
        String tagged = server.version().compareTo("8.3") > 0
                ? origin + ":tag"
                : UUID.randomUUID().toString();
        try (TestReader reader = follow()) {
            for (String gtid : List.of(origin + ":1", origin + ":3", tagged + ":1", origin + ":2")) {
                int id = reader.allLines().size();
                database.execute("SET gtid_next = '" + gtid + "'", "INSERT INTO t VALUES (" + id + ", 0)");
                assertThat(reader.catchUp()).containsExactly("c " + id + "|0");
                reader.restart();
            }
            assertThat(GtidSet.parse(reader.checkpoint().position().boundary().get("gtids")))
                    .isEqualTo(GtidSet.parse(server.queryValue("SELECT @@GLOBAL.gtid_executed")));
        }
    }
}
