package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Result;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteTest extends SharedTables {
    private static final String KEYED =
            "CREATE TABLE t (id INT NOT NULL, name VARCHAR(5) DEFAULT 'none', n DECIMAL(4,1)) UNIQUE KEY(id)";
    private static final String ALL = "SELECT * FROM t ORDER BY id";

    @Test
    void theLastRowOfAKeyWinsWhateverTheTypesOfItsValues() {
        tables.run(KEYED, "INSERT INTO t VALUES (1, 'old', 1), (5, 'kept', 5)");
        Result.Done done = tables.run(
                "INSERT INTO t VALUES (1, 'a', 1), ('1', 22, '2.5'), (2, NULL, NULL), (1, concat('c', ','), 1 + 2), (3, DEFAULT, -0.5)");
        assertThat(done.affectedRows()).isEqualTo(5);
        assertThat(tables.query(ALL)).containsExactly("1|c,|3.0", "2|NULL|NULL", "3|none|-0.5", "5|kept|5.0");
    }

    @Test
    void aLongListOfValuesIsOneWrite() {
        tables.run(KEYED);
        String rows = IntStream.range(0, 4500)
                .mapToObj(i -> "(%d, '%d', NULL)".formatted(i % 100, i))
                .collect(joining(", "));
        tables.refuses("INSERT INTO t VALUES " + rows + ", (1, 'too long', 1)", ErrorCode.BAD_ROW)
                .hasMessageContaining("row 4501");
        assertThat(tables.query(ALL)).isEmpty();
        tables.run("INSERT INTO t VALUES " + rows);
        assertThat(tables.query("SELECT count(*), min(name) FROM t")).containsExactly("100|4400");
    }

    @Test
    void theDeleteSignDeletesAndStaysHidden() {
        tables.run(
                KEYED,
                "INSERT INTO t (id) VALUES (1), (2)",
                "INSERT INTO t (id, __doris_delete_sign__) VALUES (1, 1), (3, 0), (3, 1), (4, 1), (4, 0)");
        assertThat(tables.query(ALL)).containsExactly("2|none|NULL", "4|none|NULL");
        assertThat(tables.query("SELECT max(__DORIS_DELETE_SIGN__) FROM t")).containsExactly("0");
        tables.variables.put("show_hidden_columns", "true");
        assertThat(tables.query(ALL)).containsExactly("2|none|NULL|0", "4|none|NULL|0");
        tables.refuses("INSERT INTO t (id, __DORIS_DELETE_SIGN__) VALUES (2, NULL)", ErrorCode.INVALID_STATEMENT);
    }

    @Test
    void insertSelectFollowsItsOrder() {
        tables.run(
                KEYED,
                "CREATE TABLE log (id INT, version INT)",
                "INSERT INTO log VALUES (1, 2), (1, 3), (1, 1), (2, 1), (2, 1)",
                "INSERT INTO t (n, id) SELECT version, id FROM log ORDER BY version",
                "INSERT INTO t (SELECT id + 10, name, n FROM t)");
        assertThat(tables.query("SELECT id, n FROM t ORDER BY id"))
                .containsExactly("1|3.0", "2|1.0", "11|3.0", "12|1.0");
        assertThat(tables.query("SELECT count(*) FROM log")).containsExactly("5");
    }

    @Test
    void keysCompareByteForByteAndNullIsAKey() {
        tables.run(
                "CREATE TABLE k (a VARCHAR(5), b INT, v INT) UNIQUE KEY(a, b)",
                "INSERT INTO k VALUES ('a', 1, 1), ('A', 1, 1), ('a ', 1, 1), (NULL, 1, 1), ('a', NULL, 1)",
                "INSERT INTO k VALUES (NULL, 1, 2), ('a', 1, 2)");
        assertThat(tables.query("SELECT * FROM k"))
                .containsExactlyInAnyOrder("a|1|2", "A|1|1", "a |1|1", "NULL|1|2", "a|NULL|1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            VALUES (1, 'a', 1), (2, 'ééé', 1) | 'ééé' in row 2 does not fit column 'name' of db.t
            VALUES (1, 'a', 1), (NULL, 'a', 1) | NULL in row 2 does not fit column 'id'
            VALUES (3000000000, 'a', 1) | '3000000000' in row 1
            VALUES ('1:x', 'a', 1) | '1:x' in row 1
            VALUES (1, 'a', 1000) | column 'n'
            SELECT 1, repeat('x', 500), 1 | needs 500 bytes
            VALUES (1, 'a', 1), (2, 'a') | row 2 has 2 for the 3 columns
            (name) VALUES ('a') | Column has no default value, column=id
            (id, ID) VALUES (1, 1) | specified twice
            (id, nothing) VALUES (1, 1) | Unknown column 'nothing'
            PARTITION (p1) VALUES (1, 'a', 1) | PARTITION
            (id) VALUES (1) ON DUPLICATE KEY UPDATE n = 1 | INSERT replaces the row
            """)
    void aRefusedInsertWritesNothing(String rest, String phrase) {
        tables.run(KEYED);
        assertThatThrownBy(() -> tables.run("INSERT INTO t " + rest)).hasMessageContaining(phrase);
        assertThat(tables.query(ALL)).isEmpty();
    }

    @Test
    void updateAndDeleteCountTheirRows() {
        tables.run(KEYED, "INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', NULL)");
        assertThat(tables.run("UPDATE t x SET x.n = n * 2, name = DEFAULT WHERE x.n >= (SELECT max(n) FROM t)")
                        .affectedRows())
                .isEqualTo(1);
        assertThat(tables.run("DELETE FROM t WHERE t.n < 2;").affectedRows()).isEqualTo(1);
        tables.refuses("UPDATE t SET name = 'too long'", ErrorCode.BAD_ROW);
        tables.refuses("UPDATE t SET id = 9", ErrorCode.INVALID_STATEMENT).hasMessageContaining("Only value columns");
        tables.refuses("DELETE FROM t", ErrorCode.INVALID_STATEMENT).hasMessageContaining("TRUNCATE");
        tables.refuses("DELETE FROM t WHERE id > 0 LIMIT 1", ErrorCode.SYNTAX);
        assertThat(tables.query(ALL)).containsExactly("2|none|4.0", "3|c|NULL");
        tables.run("TRUNCATE TABLE t");
        assertThat(tables.query(ALL)).isEmpty();
    }

    @Test
    void columnsMayHaveTheNamesThatStorageUses() {
        tables.run(
                "CREATE TABLE t (c2 INT, c1 INT, rowid INT, ordinal INT, is_end INT, `a\"b'c` INT) UNIQUE KEY(c2)",
                "INSERT INTO t VALUES (1, 2, 0, 4, 5, 6), (7, 8, 0, 4, 5, 6), (9, 1, 3, 4, 5, 6)",
                "UPDATE t SET c1 = c2 + rowid WHERE c1 = 1",
                "DELETE FROM t WHERE c1 = 2 AND rowid = 0");
        assertThat(tables.query("SELECT * FROM t ORDER BY c2")).containsExactly("7|8|0|4|5|6", "9|12|3|4|5|6");
    }

    @Test
    void updateRefreshesATimeThatAsksForIt() {
        tables.run(
                "CREATE TABLE t (id INT, v INT, seen DATETIME DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP) UNIQUE KEY(id)",
                "INSERT INTO t VALUES (1, 1, '2001-01-01'), (2, 1, '2001-01-01')",
                "UPDATE t SET v = 2 WHERE id = 2");
        assertThat(tables.query("SELECT id FROM t WHERE seen > '2020-01-01'")).containsExactly("2");
    }
}
