package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.TableScanner;
import io.cdcstream.testing.Feature;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, partitions, foreign keys and changes that the binlog does not show as rows. */
class TableKindsTest extends MySqlTestBase {
    private static final String PARTITIONED = """
            CREATE TABLE t (id INT PRIMARY KEY, v INT) PARTITION BY RANGE (id)
              (PARTITION low VALUES LESS THAN (100), PARTITION high VALUES LESS THAN (1000))
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PRIMARY KEY (id)
            PRIMARY KEY (tenant, id)
            """)
    void aKeyThatIgnoresCaseIsSplitEvenlyAndWrittenDuringTheCopy(String key) {
        database.execute(
                "CREATE TABLE t (tenant INT, id VARCHAR(9) COLLATE utf8mb4_general_ci, v TEXT, " + key + ")",
                Admin.insert(
                        0,
                        59,
                        n -> "1, '%s%d', REPEAT('x', 400)"
                                .formatted(List.of("11", "aa", "BB", "cc", "ZZ").get(n % 5), n)),
                "ANALYZE TABLE t");
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 2)) {
            reader.readUntil(() -> !reader.allLines().isEmpty());
            database.execute(
                    "UPDATE t SET id = LOWER(id) WHERE id LIKE 'zz_'",
                    "UPDATE t SET v = 'new' WHERE id LIKE 'bb%'",
                    "DELETE FROM t WHERE id LIKE 'CC1%'",
                    "UPDATE t SET id = 'zzz' WHERE id = '110'",
                    "UPDATE t SET id = '0' WHERE id = 'ZZ59'");
            assertThat(reader.checkpoint().copying()).isTrue();

            assertMatches(reader);
            assertThat(reader.copyStatus().splits()).isBetween(25L, 62L);
        }
    }

    @Test
    void aKeyWithNearlyAllRowsInOneTenantGivesSplitsOfTheSizeAskedFor() {
        database.execute(
                "CREATE TABLE t (tenant INT, id INT, PRIMARY KEY (tenant, id))",
                Admin.insert(1, 3000, id -> (id <= 2990 ? 7 : id) + ", " + id));
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 100)) {
            assertThat(reader.catchUp()).hasSize(3000).doesNotHaveDuplicates();
            assertThat(reader.copyStatus().splits()).isBetween(30L, 31L);
        }
    }

    @Test
    void aKeyThatChangesItsOrderDuringTheCopyStops() {
        database.execute(
                "CREATE TABLE t (id VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY)",
                Admin.insert(1, 3000, n -> "'" + (n % 2 == 0 ? "a" : "B") + n + "'"));
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 100)) {
            reader.readUntil(() -> !reader.allLines().isEmpty());
            database.execute("ALTER TABLE t MODIFY id VARCHAR(9) COLLATE utf8mb4_bin");
            assertThatThrownBy(reader::catchUp).hasMessageContaining("order of the key");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aGeneratedInvisibleKeyIsTheKey(boolean shown) {
        server.assume(Feature.MYSQL_8);
        database.execute(
                "SET sql_generate_invisible_primary_key = ON",
                "CREATE TABLE t (v INT)",
                Admin.insert(1, 300, n -> "7"),
                "SET GLOBAL show_gipk_in_create_table_and_information_schema = " + shown);
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 100)) {
            assertThat(reader.catchUp()).hasSize(300).contains("r 300|7");
            database.execute("DELETE FROM t LIMIT 1", "UPDATE t SET v = 8 LIMIT 1");
            assertThat(reader.catchUp()).containsExactly("d 1|7", "u 2|8");
        } finally {
            server.execute("SET GLOBAL show_gipk_in_create_table_and_information_schema = ON");
        }
    }

    @Test
    void partitionsAreOneTable() {
        database.execute(PARTITIONED, Admin.insert(1, 300, id -> id + ", 0"));
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 50)) {
            database.execute(
                    "UPDATE t SET id = id + 500 WHERE id < 5",
                    "ALTER TABLE t ADD PARTITION (PARTITION top VALUES LESS THAN (5000))",
                    "INSERT INTO t PARTITION (top) VALUES (2000, 1)",
                    "ALTER TABLE t REORGANIZE PARTITION low, high INTO (PARTITION one VALUES LESS THAN (1000))",
                    "DELETE FROM t PARTITION (one) WHERE id % 2 = 0");
            assertMatches(reader);

            database.execute(
                    "ALTER TABLE t TRUNCATE PARTITION ALL",
                    "INSERT INTO t VALUES (1, 1)",
                    "ALTER TABLE t PARTITION BY KEY () PARTITIONS 4",
                    "ALTER TABLE t COALESCE PARTITION 2",
                    "ALTER TABLE t REMOVE PARTITIONING",
                    "INSERT INTO t VALUES (2, 2)");
            assertThat(reader.catchUp()).containsExactly("truncate", "c 1|1", "c 2|2");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t TRUNCATE PARTITION low",
                "ALTER TABLE t DROP PARTITION low",
                "ALTER TABLE t EXCHANGE PARTITION low WITH TABLE plain",
                "ALTER TABLE t REMOVE PARTITIONING; ALTER TABLE plain PARTITION BY HASH (id); ALTER TABLE plain EXCHANGE PARTITION p0 WITH TABLE t"
            })
    void aPartitionWhoseRowsGoUnloggedStops(String statements) {
        database.execute(PARTITIONED, "CREATE TABLE plain (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1)");
        try (TestReader reader = follow()) {
            database.execute(statements.split("; "));

            assertThat(snapshot()).isEmpty();
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "without logging rows", "RESYNC JOB");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD CONSTRAINT owned FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE",
                "ADD c INT, ADD FOREIGN KEY (p) REFERENCES parent (id) ON UPDATE RESTRICT ON DELETE SET NULL"
            })
    void aCascadeIsAStandingWarningUnlessTheServerLogsItsRows(String clauses) {
        database.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE t (id INT PRIMARY KEY, p INT)",
                "INSERT INTO parent VALUES (1)");
        try (TestReader reader = follow()) {
            database.execute("ALTER TABLE t " + clauses, "INSERT INTO t (id, p) VALUES (1, 1)", "DELETE FROM parent");
            reader.catchUp();
            reader.restart();
            database.execute("ALTER TABLE t ADD d INT");
            reader.catchUp();

            boolean logged = reader.allLines().stream().anyMatch(line -> line.matches("[ud] .*"));
            assertThat(warnings(reader)).hasSize(logged ? 0 : 1).allMatch(text -> text.contains("when parent changes"));
            assertThat(check(SourceConfigs.mysql(server)).warnings()).hasSize(logged ? 0 : 1);
        }
    }

    @Test
    void labelsThatSwapPlacesWithoutLoggingStop() {
        aChangeWithoutLoggingThatNoEventShowsStops("ALTER TABLE t MODIFY e ENUM('b', 'a')", "[b, a]");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            ALTER TABLE t MODIFY s TEXT CHARSET latin1    | latin1
            ALTER TABLE t MODIFY n INT AFTER m            | altered without logging
            DROP TABLE t                                  | is gone
            """)
    void aChangeWithoutLoggingThatNoEventShowsStops(String change, String message) {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, s TEXT, e ENUM('a', 'b'), n INT, m INT)");
        try (TestReader reader = follow()) {
            database.execute("SET sql_log_bin = 0", change);
            assertThatThrownBy(() -> reader.readUntil(() -> false)).hasMessageContainingAll(message, "RESYNC JOB");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", b BLOB, g POINT, x TEXT, y TEXT, z TEXT", ", x TEXT CHARSET gbk, y BINARY(2)"})
    void aCharacterSetThatChangedWithoutLoggingStopsAheadOfItsRows(String moreColumns) {
        server.assume(Feature.MYSQL_8);
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a') CHARSET ascii, s TEXT" + moreColumns + ")");
        try (TestReader reader = follow()) {
            database.execute(
                    "INSERT INTO t (id, s) VALUES (1, 'é')",
                    "SET sql_log_bin = 0",
                    "ALTER TABLE t MODIFY s TEXT CHARSET latin1",
                    "SET sql_log_bin = 1",
                    "INSERT INTO t (id, s) VALUES (2, 'é')");
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "column s is in latin1, not utf8mb4");
            assertThat(reader.allLines()).hasSize(1);
        }
    }

    @Test
    void aRowPastTheLimitIsRefusedBeforeItIsSent() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, a LONGTEXT, b MEDIUMBLOB, j JSON)",
                "INSERT INTO t VALUES (1, REPEAT('x', 1 << 20), NULL, NULL)");
        try (MySqlServer source = new MySqlServer(SourceConfigs.mysql(server).endpoint())) {
            TableSchema schema = new MySqlCatalog(source).describe(table());
            MySqlScanner scanner = new MySqlScanner(source, schema, 1 << 20);
            KeyRange all = new KeyRange(List.of(), List.of());
            assertThat(scanner.read(all, schema.newRows(), 1)).isEqualTo(TableScanner.Outcome.COMPLETE);

            database.execute("UPDATE t SET j = '1'");
            assertThatThrownBy(() -> scanner.read(all, schema.newRows(), 1))
                    .hasMessageContainingAll("`t`", "1 MB", "-Xmx");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {(128 << 10) - 17, 128 << 10, 0xFFFFFF - 18, 0xFFFFFF + 1})
    void rowsAroundTheSizesOfTheBufferAndOfAPacketAreWhole(int size) {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, a LONGTEXT)");
        try (MySqlServer source = new MySqlServer(SourceConfigs.mysql(server).endpoint())) {
            TableSchema schema = new MySqlCatalog(source).describe(table());
            database.execute(
                    "SET sql_log_bin = 0",
                    "INSERT INTO t VALUES (1, REPEAT('x', %1$s - 1)), (2, REPEAT('y', %1$s)), (3, 'z')"
                            .formatted(size));
            Rows rows = schema.newRows();

            assertThat(new MySqlScanner(source, schema, 1 << 30)
                            .read(new KeyRange(List.of(), List.of()), rows, 1 << 30))
                    .isEqualTo(TableScanner.Outcome.COMPLETE);
            List<String> expected = List.of("x".repeat(size - 1), "y".repeat(size), "z");
            assertThat(rows.size()).isEqualTo(3);
            assertThat(List.of(0, 1, 2))
                    .allMatch(row -> rows.vector(1).getText(row).equals(expected.get(row)));
        }
    }

    @ParameterizedTest
    @CsvSource({"INT, VARCHAR(9)", "VARCHAR(9), BIGINT", "DATETIME, DATE", "DOUBLE, INT"})
    void aColumnThatIsSentAsAnotherTypeIsNotDecoded(String before, String after) {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v %s)".formatted(before), "INSERT INTO t VALUES (1, NULL)");
        try (MySqlServer source = new MySqlServer(SourceConfigs.mysql(server).endpoint())) {
            TableSchema schema = new MySqlCatalog(source).describe(table());
            database.execute("ALTER TABLE t MODIFY v " + after);

            assertThat(new MySqlScanner(source, schema, 1 << 20)
                            .read(new KeyRange(List.of(), List.of()), schema.newRows(), 1))
                    .isEqualTo(TableScanner.Outcome.SCHEMA_CHANGED);
        }
    }

    @Test
    void aSystemVersionedTableIsRefused() {
        server.assume(Feature.MARIADB);
        database.execute("CREATE TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING");
        assertThat(check(SourceConfigs.mysql(server)).problems()).asString().contains("system-versioned");
    }

    @Test
    void aVectorInAnotherTableIsPassedOver() {
        server.assume(Feature.MYSQL_9);
        database.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        try (TestReader reader = follow()) {
            database.execute(
                    "CREATE TABLE other (id INT PRIMARY KEY, v VECTOR(2))",
                    "INSERT INTO other VALUES (1, STRING_TO_VECTOR('[1,2]'))",
                    "INSERT INTO t VALUES (1)");
            assertThat(reader.catchUp()).containsExactly("c 1");
        }
    }

    @Test
    void aCopyNeitherWaitsForALongQueryNorHoldsUpWritesAndDdl() throws SQLException {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE other (id INT PRIMARY KEY)",
                Admin.insert(1, 3000, id -> id + ", 0"));
        try (Connection busy = database.connect()) {
            // As a long query does, this would hold up FLUSH TABLES WITH READ LOCK, and all writers behind that.
            busy.createStatement().execute("LOCK TABLES other WRITE");
            try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 100)) {
                reader.readUntil(() -> !reader.allLines().isEmpty());
                database.execute(
                        "SET lock_wait_timeout = 30, innodb_lock_wait_timeout = 30",
                        "UPDATE t SET v = 1 WHERE id % 100 = 0",
                        "ALTER TABLE t ADD INDEX (v), ALGORITHM = COPY");
                assertThat(reader.checkpoint().copying()).isTrue();
                assertMatches(reader);
            }
        }
    }
}
