package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SqlEndpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that log less than whole rows. */
class PartialImageTest extends MySqlTestBase {
    private static final String DOCUMENT =
            "JSON_OBJECT('padding', REPEAT('p', 400), 'a', JSON_ARRAY(1, 2, JSON_OBJECT('b', 3)))";
    private static final List<String> KEYS =
            List.of("a", "b", "ab", "é", "k k", "q\\\"\\\\", "\\n", "[0].x", "", "last", "😀");
    private static final List<String> VALUES = List.of(
            "1",
            "-1.50",
            "1e300",
            "'x, y]}'",
            "'\"'",
            "REPEAT('z', 90)",
            "NULL",
            "TRUE",
            "DATE '2020-02-02'",
            "x'00ff'",
            "JSON_ARRAY()",
            "JSON_OBJECT()",
            "JSON_ARRAY(1, 'two', JSON_ARRAY(3))",
            "JSON_OBJECT('a', 1, 'ab', JSON_OBJECT('b', JSON_ARRAY(2)))");

    @Test
    void randomPartialJsonUpdatesGiveTheServersDocuments() throws SQLException {
        server.assume(Feature.MYSQL_8);
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, whole JSON, n INT, j JSON, k JSON)",
                "INSERT INTO t VALUES (1, NULL, 0, %1$s, JSON_ARRAY(%1$s))".formatted(DOCUMENT));
        Random random = new Random(4);
        List<String> expected = new ArrayList<>();
        try (TestReader reader = follow();
                Connection connection = database.connect();
                Statement session = connection.createStatement()) {
            session.execute("SET binlog_row_value_options = PARTIAL_JSON, sql_mode = NO_BACKSLASH_ESCAPES");
            for (int round = 0; round < 1000; round++) {
                if (round % 20 == 19) {
                    // Edits wear a document down, and one shorter than its changes is logged whole.
                    session.execute("UPDATE t SET j = %1$s, k = JSON_ARRAY(%1$s, 5, %1$s)".formatted(DOCUMENT));
                    expected.add(row(session));
                }
                session.execute("UPDATE t SET n = n + 1, whole = JSON_ARRAY(n), j = %s, k = %s"
                        .formatted(edits("j", random), edits("k", random)));
                expected.add(row(session));
            }
            assertThat(reader.catchUp()).isEqualTo(expected);
            String file = reader.checkpoint().position().boundary().get("file");
            assertThat(server.query("SHOW BINLOG EVENTS IN '" + file + "'"))
                    .filteredOn(event -> event.get(2).equals("Update_rows_partial"))
                    .hasSizeGreaterThan(500);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "binlog_row_image = MINIMAL",
                "binlog_row_image = NOBLOB",
                "binlog_row_image = MINIMAL /*!80020 , binlog_row_value_options = PARTIAL_JSON, binlog_transaction_compression = ON */",
                "binlog_row_image = NOBLOB /*!80020 , binlog_row_value_options = PARTIAL_JSON */"
            })
    void absentColumnsAreReadFromTheTable(String settings) {
        database.execute(
                """
                CREATE TABLE t (n INT DEFAULT 7, tenant VARCHAR(9) CHARSET latin1, id BINARY(2), body TEXT, j JSON,
                  twice INT AS (n * 2) VIRTUAL, at TIMESTAMP NULL DEFAULT '2020-01-01', PRIMARY KEY (id, tenant))
                """,
                "SET @j = JSON_OBJECT('a', 1, 'b', REPEAT('p', 200))",
                "INSERT INTO t (tenant, id, body, j) VALUES ('é', 'a', 'one', @j), ('é', 'b', 'two', @j), ('x', 'c', 'three', @j)");
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            reader.catchUp();
            reader.restart();
            database.execute(
                    "SET " + settings,
                    "UPDATE t SET n = NULL, j = JSON_SET(j, '$.a', 2) WHERE id = 'a\\0'",
                    "UPDATE t SET n = 1 WHERE id = 'b\\0'",
                    "UPDATE t SET id = 'bb' WHERE id = 'b\\0'",
                    "INSERT INTO t (tenant, id) VALUES ('y', 'd'), ('y', 'e')",
                    "DELETE FROM t WHERE id IN ('c\\0', 'e\\0')");
            assertMatches(reader);

            reader.restart();
            database.execute("ALTER TABLE t ADD c INT", "UPDATE t SET c = 1");
            assertMatches(reader);
            assertThat(reader.checkpoint().tables().get(0).schema().logsWholeOldRow())
                    .isFalse();
        }
    }

    @Test
    void aTransactionOfPartialImagesResumesWhereItWasCutThoughItsRowsAreGone() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT, w INT)");
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.LATEST, 100)) {
            database.execute(
                    Admin.insert(1, 300, id -> id + ", 0, " + id),
                    "SET binlog_row_image = MINIMAL",
                    "UPDATE t SET v = 1");
            reader.readUntil(() -> reader.allLines().size() > 310);
            reader.restart();
            assertThat(reader.checkpoint().position().consumed()).isPositive();
            database.execute("DELETE FROM t WHERE id % 2 = 0");
            assertMatches(reader);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | INT       | Only a job with a keyed target
            false | ENUM('1') | cannot be looked up by its key column id
            """)
    void whatCannotBeCompletedStops(boolean appending, String keyType, String message) {
        database.execute(
                "CREATE TABLE t (id " + keyType + " PRIMARY KEY, v INT, w INT)", "INSERT INTO t VALUES (1, 1, 1)");
        ReaderOptions options = new ReaderOptions(100, 1, true, appending, 1 << 20, folder);
        try (TestReader reader =
                new TestReader(SourceConfigs.mysql(server), StartOffset.Keyword.LATEST, options, table())) {
            database.execute("SET binlog_row_image = MINIMAL", "UPDATE t SET v = 2");
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, message, "binlog_row_image=FULL");
            assertThat(reader.allLines()).isEmpty();
        }
    }

    private static String row(Statement session) throws SQLException {
        return "u "
                + String.join(
                        "|",
                        SqlEndpoint.rows(session.executeQuery("SELECT * FROM t"))
                                .get(0));
    }

    private static String edits(String column, Random random) {
        String sql = column;
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            StringBuilder path = new StringBuilder("$");
            for (int legs = 1 + random.nextInt(3); legs > 0; legs--) {
                path.append(
                        switch (random.nextInt(6)) {
                            case 0, 1 -> "[" + random.nextInt(4) + "]";
                            case 2 -> random.nextBoolean() ? "[last]" : "[last-" + random.nextInt(4) + "]";
                            case 3 -> ".a";
                            default -> ".\"" + KEYS.get(random.nextInt(KEYS.size())) + "\"";
                        });
            }
            String value = VALUES.get(random.nextInt(VALUES.size()));
            sql = switch (random.nextInt(4)) {
                case 0 -> "JSON_REMOVE(%s, '%s')".formatted(sql, path);
                case 1 -> "JSON_REPLACE(%s, '%s', %s)".formatted(sql, path, value);
                default -> "JSON_SET(%s, '%s', %s)".formatted(sql, path, value);
            };
        }
        return sql;
    }
}
