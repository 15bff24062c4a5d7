package io.cdcstream.testing.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.SqlEndpoint;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlPortTest extends StandInCase {
    @Test
    void insertsFromAJoinWithAWindow() {
        keyed("id INT, city VARCHAR(4), amount DECIMAL(5, 2)");
        doris.execute(
                "USE d",
                "CREATE TABLE stage (n INT, id STRING, code INT, amount STRING, gone TINYINT)",
                "CREATE TABLE cities (code INT, name STRING)",
                "INSERT INTO cities VALUES (1, \"Oslo\"), (2, 'Lisbon')",
                "INSERT INTO t VALUES (3, 'old', 1)",
                "INSERT INTO stage VALUES (1, '1', 2, '1', 0), (2, '1', 1, '1.005', 0), (3, '2', 2, 'x', 0), (4, '3', NULL, NULL, 1)",
                """
                INSERT INTO t WITH LABEL `l` (id, city, amount, __DORIS_DELETE_SIGN__)
                SELECT CAST(s.id AS INT), c.name, amount, gone
                FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY n DESC) AS r FROM d.stage) s
                LEFT JOIN cities c ON c.code <=> s.code WHERE r = 1""");
        assertThat(rows()).isEqualTo("[[1, Oslo, 1.01], [2, Lisb, null]]");
        doris.execute("DELETE FROM d.t WHERE city = 'Oslo'");
        assertThat(rows()).isEqualTo("[[2, Lisb, null]]");
        doris.execute("TRUNCATE TABLE d.t");
        assertThat(rows()).isEqualTo("[]");
    }

    @Test
    void printsValuesAndTablesAsDorisDoes() {
        keyed(
                "id LARGEINT NOT NULL, b BOOLEAN, f DOUBLE, day DATE, at DATETIME(3), a ARRAY<INT>, s STRING DEFAULT 'x'");
        doris.execute(
                "INSERT INTO d.t VALUES (18446744073709551615, true, 2.0, '1000-01-01', '1000-03-10 02:30:00.1255', '[1,null]', 'a\\0\\'')");
        assertThat(rows())
                .isEqualTo("[[18446744073709551615, 1, 2.0, 1000-01-01, 1000-03-10 02:30:00.126, [1, null], a\0']]");
        assertThat(doris.query("DESC d.t"))
                .contains(
                        Arrays.asList("id", "LARGEINT", "No", "true", null, ""),
                        List.of("s", "TEXT", "Yes", "false", "x", "NONE"));
        assertThat(doris.query("SHOW CREATE TABLE d.t").get(0).get(1))
                .contains("\nUNIQUE KEY(`id`)\n", "\"enable_unique_key_merge_on_write\" = \"true\"");
        assertThat(doris.queryValue("SELECT @@version_comment")).contains("doris-2.1.7");
        assertThat(doris.query("SHOW FRONTENDS")).hasSize(2);
        assertThat(doris.query("SELECT cast('7.9' AS INT), cast('x' AS INT), length('é'), concat('a', NULL), 0 || 1"))
                .containsExactly(Arrays.asList("7", null, "2", null, "1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE d.u (v INT, id INT) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) | ordered prefix
            CREATE TABLE d.u (id STRING) UNIQUE KEY (id) DISTRIBUTED BY HASH (id)     | should not be used in key column
            CREATE TABLE d.u (id INT, __DORIS_X INT)                                  | Incorrect column name
            CREATE TABLE d.u (id INT, v VARCHAR(65534))                               | between 1 and 65533
            CREATE TABLE d.u (id INT) PROPERTIES ('replication_num' = '3')            | available backends
            CREATE TABLE d._u (id INT)                                                | Incorrect table name
            SELECT * FROM d.T                                                         | Unknown table
            SELECT w FROM d.t                                                         | Unknown column 'w'
            INSERT INTO d.t VALUES (1, NULL)                                          | filtered data in strict mode
            INSERT INTO d.t (id) VALUES (1)                                           | no default value
            SELECT list_value(1)                                                      | does not know
            SET enable_unique_key_partial_update = true                               | does not know
            """)
    void refuses(String sql, String phrase) {
        keyed("id INT, v INT NOT NULL");
        assertThatThrownBy(() -> doris.execute(sql)).hasMessageContaining(phrase);
    }

    @Test
    void limitsRowsAsTheDriverAsks() throws SQLException {
        try (Connection connection = doris.connect();
                Statement statement = connection.createStatement()) {
            for (int limit : new int[] {1, 0}) {
                statement.setMaxRows(limit);
                assertThat(SqlEndpoint.rows(statement.executeQuery("SELECT 1 UNION ALL SELECT 2")))
                        .hasSize(2 - limit);
            }
        }
    }

    @Test
    void checksThePasswordOverTls() throws SQLException {
        try (DorisStandIn secure = DorisStandIn.start(ClusterOptions.defaults().withHttps())) {
            String url = "jdbc:mysql://127.0.0.1:%d/?sslMode=REQUIRED"
                    .formatted(secure.frontend(0).queryPort());
            DriverManager.getConnection(url, "root", secure.password()).close();
            assertThatThrownBy(() -> DriverManager.getConnection(url, "root", "wrong"))
                    .hasMessageContaining("Access denied");
        }
    }
}
