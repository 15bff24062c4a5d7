package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableSchema;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The columns that the reader works out from DDL are those that the server has after it. */
class AlterTest extends MySqlTestBase {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t DEFAULT CHARSET = utf8mb4; ALTER TABLE t ADD c VARCHAR(5), MODIFY s VARCHAR(9)",
                "ALTER TABLE t DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin; ALTER TABLE t ADD c TEXT",
                "ALTER TABLE t COLLATE = utf8mb4_bin; ALTER TABLE t ADD c TEXT",
                "ALTER TABLE t ENGINE = InnoDB CHARSET 'UTF8MB4'; ALTER TABLE t ADD c TEXT",
                "ALTER TABLE t ADD c TEXT, CHARACTER SET utf8mb4",
                "ALTER TABLE t ADD c VARCHAR(5) COLLATE utf8mb4_bin, ADD c2 TEXT COLLATE 'gbk_bin'",
                "ALTER TABLE t ADD c VARCHAR(5) NOT NULL DEFAULT '' COLLATE utf8mb4_bin",
                "ALTER TABLE t ADD (c VARCHAR(5) NULL COLLATE utf8mb4_bin, c2 TEXT)",
                "ALTER TABLE t MODIFY u VARCHAR(9), CHANGE x x TEXT",
                "ALTER TABLE t CHANGE u u VARCHAR(9) NULL COLLATE gbk_bin",
                "ALTER TABLE t RENAME COLUMN u TO u2, RENAME COLUMN e TO e2",
                "ALTER TABLE t ADD c NVARCHAR(5), ADD c2 NATIONAL CHAR(2), ADD c3 CHARACTER VARYING(3)",
                "ALTER TABLE t ADD c VARCHAR(5) CHARSET utf8, ADD c2 CHAR(2) BINARY",
                "ALTER TABLE t ADD c INT4, ADD c2 INT8, ADD c3 DOUBLE PRECISION, ADD c4 TINYINT(1) UNSIGNED",
                "ALTER TABLE t MODIFY f DOUBLE(10,2), ADD c FLOAT(7,3) UNSIGNED, ADD c2 FLOAT(30)",
                "ALTER TABLE t CHANGE d d DECIMAL, CHANGE at at DATETIME, CHANGE z z INT",
                "ALTER TABLE t MODIFY e ENUM('a','b,c','it''s','x\\\\y','new')",
                "ALTER TABLE t CHANGE e e ENUM('a','b,c','it\\'s','x\\\\y',\"n\"\"w\",'1\\n2'), ADD c SET('p','q')",
                "ALTER TABLE t ADD c CHAR(36) DEFAULT (CONCAT('a', 'b')), ADD c2 JSON DEFAULT (JSON_ARRAY()), ALGORITHM = COPY",
                "ALTER TABLE t ADD c INT AFTER s2, CHANGE s s2 TEXT AFTER j, MODIFY d INT FIRST, ADD first INT FIRST, DROP x",
                "ALTER TABLE t ADD (c VARCHAR(5) CHARSET binary, INDEX (s), c2 SERIAL, c3 LONG, c4 CHAR ASCII)",
                "ALTER TABLE t ADD c INT INVISIBLE, ALGORITHM = INSTANT",
                "ALTER TABLE t ADD c INT AS (j ->> '$.a') VIRTUAL, ADD INDEX ((CAST(j -> '$.b' AS UNSIGNED ARRAY)))",
                "ALTER TABLE t ADD c TIMESTAMP(3) NULL DEFAULT NOW(3) ON UPDATE NOW(3) COMMENT '时间' AFTER ID",
                "ALTER TABLE t ADD c POINT SRID 0, ADD c2 BIT(3) DEFAULT b'1', ADD c3 YEAR",
                "ALTER TABLE t ADD c INT CHECK (c > 0), ADD CONSTRAINT k CHECK (z > 0) NOT ENFORCED",
                "/* tool */ ALTER TABLE t ADD status INT, ADD role INT, ADD 名 INT, ADD `a``b` INT -- done",
                "ALTER TABLE t ADD c INT, ALTER z SET DEFAULT 1, ALTER COLUMN f SET INVISIBLE, LOCK = DEFAULT",
                "SET sql_mode = 'ANSI,STRICT_ALL_TABLES'; ALTER TABLE t ADD c INT",
                "SET sql_mode = 'ANSI,STRICT_ALL_TABLES'; ALTER TABLE \"t\" ADD \"c\" REAL",
                "ALTER TABLE t ADD c INT /*!80023 INVISIBLE */",
                "ALTER TABLE t ADD memory INT; ALTER TABLE t ALTER memory SET DEFAULT 1",
                "ALTER TABLE t DROP g; ALTER TABLE t PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (5),"
                        + " PARTITION b VALUES LESS THAN (9)); ALTER TABLE t REBUILD PARTITION a, b;"
                        + " ALTER TABLE t REORGANIZE PARTITION a, b INTO (PARTITION c VALUES LESS THAN (9))"
            })
    void theColumnsAreTheServers(String statements) {
        server.assume(Feature.MYSQL_8);
        database.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(5), u VARCHAR(5) CHARSET utf8mb4, x TEXT CHARSET utf8mb3,
                  e ENUM('a','b,c','it''s','x\\\\y'), f DOUBLE(10,4), d DECIMAL(8,2), at DATETIME(3),
                  z INT(5) UNSIGNED ZEROFILL, j JSON, g GEOMETRYCOLLECTION) CHARSET latin1
                """);
        try (TestReader reader = follow();
                Source source = Sources.open(SourceConfigs.mysql(server))) {
            database.execute(statements.split("; "));
            reader.catchUp();

            assertThat(columns(reader.checkpoint().tables().get(0).schema()))
                    .containsExactlyElementsOf(columns(source.describe(table())));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        NO_ENGINE_SUBSTITUTION | 1 | MODIFY n INT NOT NULL
        NO_ENGINE_SUBSTITUTION | 1 | MODIFY s VARCHAR(5) CHARSET latin1
        NO_ENGINE_SUBSTITUTION | 0 | MODIFY s VARCHAR(9), MODIFY id INT
        STRICT_TRANS_TABLES    | 1 | MODIFY n INT NOT NULL AUTO_INCREMENT UNIQUE
        STRICT_TRANS_TABLES    | 1 | MODIFY at TIMESTAMP NOT NULL, ALGORITHM = COPY
        STRICT_TRANS_TABLES    | 0 | MODIFY s VARCHAR(5) NOT NULL
        """)
    void aColumnWhoseValuesTheServerReplacesIsMarked(String sqlMode, int rewrites, String clauses) {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, s VARCHAR(5), at TIMESTAMP NULL) CHARSET utf8mb4",
                "INSERT INTO t VALUES (1, NULL, '中', NULL)");
        List<List<String>> before = database.query("SELECT * FROM t");
        try (TestReader reader = follow()) {
            database.execute(
                    "SET explicit_defaults_for_timestamp = OFF, sql_mode = " + sqlMode, "ALTER TABLE t " + clauses);
            reader.catchUp();

            assertThat(database.query("SELECT * FROM t").equals(before)).isEqualTo(rewrites == 0);
            assertThat(reader.checkpoint().tables().get(0).schema().columns())
                    .filteredOn(column -> column.rewrites() > 0)
                    .hasSize(rewrites);
        }
    }

    @ParameterizedTest
    @CsvSource({"'', 1", "AUTO_INCREMENT, 0"})
    void aZeroThatIsNumberedWhenItsColumnBecomesAutoIncrementIsMarked(String before, int rewrites) {
        database.execute(
                "CREATE TABLE t (id INT " + before + " PRIMARY KEY)",
                "SET sql_mode = NO_AUTO_VALUE_ON_ZERO",
                "INSERT INTO t VALUES (0), (5)");
        try (TestReader reader = follow()) {
            String alter = "ALTER TABLE t MODIFY id INT NOT NULL AUTO_INCREMENT, ALGORITHM = COPY";
            database.execute("SET sql_mode = STRICT_TRANS_TABLES", alter, alter);
            reader.catchUp();

            assertThat(database.queryValue("SELECT MIN(id) > 0 FROM t")).isEqualTo(Integer.toString(rewrites));
            assertThat(reader.checkpoint().tables().get(0).schema().columns())
                    .extracting(column -> column.rewrites())
                    .containsExactly(rewrites);
        }
    }

    /** Each column after the statements, as its old name or "new". */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        CHANGE a x BIGINT FIRST                                     | a id b
        CHANGE a x INT; CHANGE x y INT; MODIFY y BIGINT             | id a b
        CHANGE a A INT                                              | id a b
        CHANGE a b INT, CHANGE b a INT                              | id a b
        CHANGE a b INT AFTER a, CHANGE b a INT AFTER id             | id b a
        DROP b, ADD b INT                                           | id a new
        DROP b; ADD b INT                                           | id a new
        CHANGE a x INT, ADD a INT AFTER id                          | id new a b
        DROP b; CHANGE a b INT                                      | id a
        """)
    void aColumnKeepsItsIdAndNoOtherGetsIt(String statements, String origins) {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)", "INSERT INTO t VALUES (0, 1, 2)");
        List<String> before = List.of("id", "a", "b");
        try (TestReader reader = follow()) {
            for (String clauses : statements.split("; ")) {
                database.execute("ALTER TABLE t " + clauses);
                reader.catchUp();
                reader.restart();
            }

            assertThat(reader.checkpoint().tables().get(0).schema().columns())
                    .map(column -> before.contains(column.id()) ? column.id() : "new")
                    .containsExactly(origins.split(" "));
            assertThat(database.query("SELECT * FROM t").get(0))
                    .map(value -> value == null ? "new" : before.get(Integer.parseInt(value)))
                    .containsExactly(origins.split(" "));
        }
    }

    @Test
    void aColumnCountsAsAddedAsNullOnlyIfTheRowsGotNull() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        try (TestReader reader = follow()) {
            database.execute("SET explicit_defaults_for_timestamp = OFF", """
                    ALTER TABLE t ADD f5 TIMESTAMP, ADD n1 INT, ADD n2 TEXT DEFAULT NULL COMMENT 'default 1', ADD n3 TIMESTAMP NULL,
                      ADD (n4 ENUM('a') NULL, f1 INT DEFAULT 11), ADD f2 INT NOT NULL, ADD f3 VARCHAR(4) DEFAULT 'NULL',
                      ADD f4 INT AS (id + 1) STORED, ADD f6 SERIAL, ADD f7 DATETIME NULL DEFAULT NOW()
                    """);
            reader.catchUp();

            List<String> row = database.query("SELECT * FROM t").get(0);
            assertThat(reader.checkpoint().tables().get(0).schema().columns())
                    .map(column -> column.addedAsNull())
                    .containsExactlyElementsOf(
                            row.stream().map(value -> value == null).toList());
            assertThat(row).filteredOn(value -> value == null).hasSize(4);
        }
    }

    @Test
    void aColumnRetypedAheadOfTheLogDoesNotStopTheSnapshot() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT, day DATE)",
                "INSERT INTO t VALUES (1, 1, NULL)",
                "CREATE TABLE other (v LONGTEXT)");
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            // Keeps the log's reader busy while the first split is read.
            database.execute(Collections.nCopies(8, "INSERT INTO other VALUES (REPEAT('x', 8000000))")
                    .toArray(String[]::new));
            database.execute(
                    "SET sql_mode = STRICT_ALL_TABLES",
                    "ALTER TABLE t MODIFY n TEXT, MODIFY day TEXT",
                    "INSERT INTO t VALUES (2, 'two', 'x')");

            assertThat(reader.catchUp())
                    .containsExactlyInAnyOrder("columns id int, n text, day text", "r 1|1|null", "c 2|two|x");
        }
    }

    @Test
    void newListsOfPartitionsCanDropRows() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION a VALUES IN (1, 2))",
                "INSERT INTO t VALUES (1), (2)");
        try (TestReader reader = follow()) {
            database.execute("ALTER TABLE t REORGANIZE PARTITION a INTO (PARTITION b VALUES IN (1))");

            assertThat(snapshot()).containsExactly("r 1");
            assertThatThrownBy(reader::catchUp).hasMessageContaining("without logging rows");
        }
    }

    private static List<String> columns(TableSchema table) {
        return table.columns().stream()
                .map(column -> String.join(
                        " ",
                        column.name(),
                        column.sourceType(),
                        column.attributes().getOrDefault(MySqlCatalog.CHARSET, "")))
                .toList();
    }
}
