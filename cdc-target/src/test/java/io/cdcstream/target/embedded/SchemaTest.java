package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest extends SharedTables {
    static final String FULL = """
            CREATE TABLE `Or``ders` (
              `id` bigint NOT NULL COMMENT "the \\"key\\"",
              `day` date NOT NULL,
              `名字` varchar(20) NULL DEFAULT "it's \\\\",
              `price` decimal(10,2) NOT NULL DEFAULT "-1.5",
              `tags` array<text> NULL DEFAULT "[]",
              `seen` datetime(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
              INDEX `by_name` (`名字`) USING INVERTED PROPERTIES("parser" = "english") COMMENT "words"
            ) ENGINE=OLAP
            UNIQUE KEY(`id`, `day`)
            COMMENT 'all orders'
            PARTITION BY RANGE(`day`) (PARTITION p1 VALUES [('2020-01-01'), ('2021-01-01')))
            DISTRIBUTED BY HASH(`id`) BUCKETS AUTO
            PROPERTIES (
            "replication_num" = "1",
            "enable_unique_key_merge_on_write" = "true"
            );""";

    @Test
    void showCreateTableGivesBackWhatMadeTheTable() {
        tables.run(FULL);
        assertThat(tables.query("SHOW CREATE TABLE `Or``ders`")).containsExactly("Or`ders|" + FULL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PARTITION BY RANGE(day) (PARTITION a VALUES LESS THAN ('2020-01-01'), PARTITION b VALUES LESS THAN MAXVALUE)",
                "PARTITION BY RANGE(day) (PARTITION a VALUES [('2020-01-01'), ('2021-01-01')), PARTITION b VALUES [('2021-01-01'), (MAXVALUE)))",
                "PARTITION BY RANGE(day) (FROM ('2020-01-01') TO ('2021-01-01') INTERVAL 1 MONTH)",
                "PARTITION BY RANGE(day) ()",
                "partition by list(id, day) (partition a values in ((1, '2020-01-01')))",
                "AUTO PARTITION BY RANGE (date_trunc(`day`, 'month')) ()",
                "AUTO PARTITION BY LIST (id) ()",
                "PARTITION BY (date_trunc(day, 'day'))"
            })
    void partitionsAreAcceptedAndNotEnforced(String clause) {
        tables.run(
                "create table t (id int, day date) engine = olap unique key(id, day) %s distributed by hash(id) buckets 3"
                        .formatted(clause),
                "INSERT INTO t VALUES (7, '2099-01-01')");
        assertThat(tables.query("SELECT * FROM t")).containsExactly("7|2099-01-01");
        assertThat(tables.query("SHOW CREATE TABLE t").get(0)).contains(clause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (a INT, b INT) UNIQUE KEY(b) | Key columns should be a ordered prefix of the schema
            (a INT, b INT) DUPLICATE KEY(b, a) | Key columns should be a ordered prefix of the schema
            (a INT) UNIQUE KEY(a, a) | Key columns should be a ordered prefix of the schema
            (a INT) UNIQUE KEY(c) | Key column[c] doesn't exist
            (a STRING) UNIQUE KEY(a) | String Type should not be used in key column[a]
            (a DOUBLE) UNIQUE KEY(a) | Float or double can not used as a key
            (a JSON) DUPLICATE KEY(a) | JsonType type should not be used in key column[a]
            (a STRING, b INT) | first column could not be
            (a INT, A INT) | Duplicate column name 'A'
            (a INT, __DORIS_DELETE_SIGN__ TINYINT) UNIQUE KEY(a) | without declaring it
            (a INT, b INT) AGGREGATE KEY(a) | AGGREGATE KEY is not supported
            (a INT, b INT SUM) AGGREGATE KEY(a) | AGGREGATE KEY
            (a BIGINT NOT NULL AUTO_INCREMENT) UNIQUE KEY(a) | AUTO_INCREMENT
            (a INT, b INT AS (a + 1)) | generated column
            (a INT, b INT) UNIQUE KEY(a) PROPERTIES ('function_column.sequence_col' = 'b') | sequence column
            (a INT) UNIQUE KEY(a) PROPERTIES ('enable_unique_key_merge_on_write' = 'yes') | `true` or `false`
            (a INT) PROPERTIES ('enable_unique_key_merge_on_write' = 'true') | only support unique key table
            (a INT PRIMARY KEY) | UNIQUE KEY(id)
            (a INT, PRIMARY KEY (a)) | UNIQUE KEY(id)
            (a INT) ENGINE=InnoDB | ENGINE=InnoDB
            (a INT, b INT) UNIQUE KEY(a) DISTRIBUTED BY HASH(b) | Distribution column[b] is not key column
            (a INT) UNIQUE KEY(a) DISTRIBUTED BY RANDOM | random distribution
            (a INT) DISTRIBUTED BY HASH(z) | Unknown column 'z'
            (a INT, b INT) UNIQUE KEY(a) PARTITION BY LIST(b) () | partition column must be KEY column
            (a INT) UNIQUE KEY(a) DUPLICATE KEY(a) | second DUPLICATE clause
            (a INT, b TINYINT DEFAULT '300') | Invalid default value for 'b'
            (a INT, b INT DEFAULT CURRENT_TIMESTAMP) | Invalid default value for 'b'
            (a INT, b DATETIME DEFAULT CURRENT_TIMESTAMP(3)) | which DATETIME cannot hold
            (a INT, KEY k (a)) | INDEX name (column)
            AS SELECT 1 | AS SELECT is not supported
            """)
    void aRefusedTableNamesTheCauseAndLeavesNothing(String definition, String phrase) {
        assertThatThrownBy(() -> tables.run("CREATE TABLE t " + definition))
                .isInstanceOf(CdcException.class)
                .hasMessageContaining(phrase);
        assertThat(tables.query("SHOW TABLES")).isEmpty();
    }

    @Test
    void modelsAreDescribedToJobs() {
        tables.run(
                "CREATE TABLE w (Id INT, v INT DEFAULT 1) UNIQUE KEY(ID)",
                "CREATE TABLE r (id INT) UNIQUE KEY(id) PROPERTIES ('enable_unique_key_merge_on_write' = 'FALSE')",
                "CREATE TABLE d (a INT, b VARCHAR(5), c INT)");
        assertThat(Stream.of("w", "r", "d").map(name -> tables.database.describe(new TableName("db", name))))
                .map(table -> table.model() + " " + table.key() + " " + table.defaulted())
                .containsExactly("MERGE_ON_WRITE [Id] [v]", "MERGE_ON_READ [id] []", "DUPLICATE [a, b] []");
    }

    @Test
    void expiryOfPartitionsIsWarnedAbout() {
        assertThat(tables.run(
                                "CREATE TABLE t (d DATE) PARTITION BY RANGE(d) () PROPERTIES ('dynamic_partition.start' = '-3')")
                        .warnings())
                .singleElement()
                .asString()
                .contains("never drops");
    }

    @Test
    void namesOfTablesAndDatabasesKeepTheirCase() {
        tables.run("CREATE TABLE t (a INT)", "CREATE TABLE T LIKE t", "INSERT INTO internal.db.T VALUES (1)");
        assertThat(tables.query("SELECT A FROM T")).containsExactly("1");
        assertThat(tables.query("SELECT a FROM t")).isEmpty();
        tables.refuses("USE DB", ErrorCode.UNKNOWN_DATABASE).hasMessageContaining("did you mean 'db'");
    }

    @Test
    void existenceIsCheckedUnlessTheStatementSaysOtherwise() {
        tables.run(
                "CREATE TABLE t (a INT)",
                "CREATE TABLE IF NOT EXISTS t (b INT)",
                "DROP TABLE IF EXISTS nothing",
                "DROP DATABASE IF EXISTS nothing FORCE");
        tables.refuses("CREATE TABLE t (a INT)", ErrorCode.ALREADY_EXISTS);
        tables.refuses("CREATE DATABASE db", ErrorCode.ALREADY_EXISTS);
        tables.refuses("DROP TABLE nothing", ErrorCode.UNKNOWN_TABLE);
        tables.refuses("CREATE TABLE nothing.t (a INT)", ErrorCode.UNKNOWN_DATABASE);
        tables.refuses("DROP DATABASE information_schema", ErrorCode.INVALID_STATEMENT);
        tables.refuses("CREATE VIEW v AS SELECT 1", ErrorCode.SYNTAX).hasMessageContaining("CREATE VIEW");
        try (EmbeddedSession fresh = tables.newSession()) {
            Tables.fails(() -> fresh.execute("SELECT * FROM t", Map.of()), ErrorCode.UNKNOWN_DATABASE)
                    .hasMessageContaining("No database selected");
        }
    }

    @Test
    void alterKeepsTheRows() {
        tables.run(
                "CREATE TABLE t (id INT, a VARCHAR(5) DEFAULT '1' COMMENT 'kept', b INT NOT NULL, c INT) UNIQUE KEY(id)",
                "INSERT INTO t VALUES (1, '12', 2, 3)",
                "ALTER TABLE t ADD COLUMN (d DATE DEFAULT '2020-02-29', e STRING), DROP COLUMN c",
                "ALTER TABLE t ADD COLUMN c VARCHAR(4) NOT NULL DEFAULT \"o'k\" AFTER id",
                "ALTER TABLE t MODIFY COLUMN a INT, MODIFY COLUMN b BIGINT NULL AFTER e",
                "ALTER TABLE t RENAME COLUMN id ident",
                "ALTER TABLE t MODIFY COMMENT 'new', MODIFY COLUMN e COMMENT 'too', SET ('replication_num' = '3')",
                "CREATE INDEX gone ON t (a)",
                "DROP INDEX gone ON t",
                "ALTER TABLE t RENAME u");
        assertThat(tables.query("SELECT * FROM u")).containsExactly("1|o'k|12|2020-02-29|NULL|2");
        assertThat(tables.query("SHOW CREATE TABLE u").get(0))
                .contains(
                        "`a` int NULL DEFAULT \"1\" COMMENT \"kept\"",
                        "HASH(`ident`)",
                        "COMMENT 'new'",
                        "\"too\"",
                        "= \"3\"")
                .doesNotContain("gone");
        assertThat(tables.query("SHOW TABLES")).containsExactly("u");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DROP COLUMN k | Can not drop key column
            ADD COLUMN x INT, DROP COLUMN nothing | Unknown column 'nothing'
            ADD COLUMN V INT | Duplicate column name
            ADD COLUMN x INT NOT NULL | doesn't have a default value
            ADD COLUMN x INT FIRST | Invalid column order
            ADD COLUMN x INT KEY | Adding a key column
            MODIFY COLUMN v VARCHAR(2) | needs 5 bytes
            MODIFY COLUMN v INT | 'hello'
            MODIFY COLUMN v VARCHAR(9) NOT NULL | nullable to non-nullable
            MODIFY COLUMN n INT | Can not change DECIMAL(5,2) to INT
            MODIFY COLUMN k INT | would have the same one
            MODIFY COLUMN k STRING | String Type should not be used
            SET ('enable_unique_key_merge_on_write' = 'false') | Can not change
            DROP PARTITION p1 | DROP PARTITION is not supported
            RENAME other | already exists
            """)
    void aRefusedAlterChangesNothing(String action, String phrase) {
        tables.run(
                "CREATE TABLE t (k VARCHAR(5), v VARCHAR(9), n DECIMAL(5,2)) UNIQUE KEY(k)",
                "CREATE TABLE other LIKE t",
                "INSERT INTO t VALUES ('1', 'hello', 1.25), ('01', NULL, NULL)");
        List<String> before = tables.query("SHOW CREATE TABLE t");
        assertThatThrownBy(() -> tables.run("ALTER TABLE t " + action)).hasMessageContaining(phrase);
        assertThat(tables.query("SHOW CREATE TABLE t")).isEqualTo(before);
        assertThat(tables.query("SELECT * FROM t ORDER BY k")).containsExactly("01|NULL|NULL", "1|hello|1.25");
    }
}
