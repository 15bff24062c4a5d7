package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetadataTest extends SharedTables {
    @BeforeEach
    void createTables() {
        tables.run("""
                CREATE TABLE t (id BIGINT NOT NULL, code VARCHAR(9) NOT NULL COMMENT 'c', price DECIMAL(9,2) DEFAULT 0,
                  note STRING, INDEX words (note) USING INVERTED) UNIQUE KEY(id, code) COMMENT 'goods'""", "CREATE TABLE log (seen DATETIME(3))", "INSERT INTO t (id, code) VALUES (1, 'a'), (2, 'a')");
    }

    @Test
    void descPrintsAsDorisDoes() {
        assertThat(tables.query("DESC db.t"))
                .containsExactly(
                        "id|bigint|No|true|NULL|",
                        "code|varchar(9)|No|true|NULL|",
                        "price|decimal(9,2)|Yes|false|0|NONE",
                        "note|text|Yes|false|NULL|NONE");
        tables.variables.put("show_hidden_columns", "true");
        assertThat(tables.query("DESCRIBE t")).endsWith("__DORIS_DELETE_SIGN__|tinyint|No|false|0|NONE");
    }

    @Test
    void listingsTakeLikeAndWhere() {
        assertThat(tables.query("SHOW DATABASES")).containsExactly("db", "information_schema");
        assertThat(tables.query("show schemas like 'd_'")).containsExactly("db");
        assertThat(tables.query("SHOW TABLES")).containsExactly("log", "t");
        assertThat(tables.query("SHOW FULL TABLES FROM `db` WHERE Table_type != 'VIEW' AND Tables_in_db = 't'"))
                .containsExactly("t|BASE TABLE");
        assertThat(tables.query("SHOW FULL COLUMNS FROM t FROM db LIKE 'CO%'"))
                .containsExactly("code|varchar(9)|utf8mb4_0900_bin|NO|UNI|NULL|||c");
        assertThat(tables.query("SHOW KEYS FROM t WHERE Key_name = 'PRIMARY'"))
                .containsExactly(
                        "t|0|PRIMARY|1|id|A|NULL|NULL|NULL||BTREE||", "t|0|PRIMARY|2|code|A|NULL|NULL|NULL||BTREE||");
        assertThat(tables.query("SHOW TABLE STATUS LIKE 't'"))
                .singleElement()
                .asString()
                .startsWith("t|Doris|NULL|NULL|2|")
                .endsWith("|goods");
        tables.refuses("SHOW TABLETS FROM t", ErrorCode.INVALID_STATEMENT).hasMessageContaining("SHOW TABLETS");
    }

    @Test
    void informationSchemaDescribesTheCatalog() {
        assertThat(tables.query("""
                        SELECT t.table_name, table_rows, column_name, data_type, numeric_precision, datetime_precision
                        FROM INFORMATION_SCHEMA.TABLES t JOIN information_schema.columns c
                          ON c.table_schema = t.table_schema AND c.table_name = t.table_name
                        WHERE t.table_schema = database() ORDER BY 1, ordinal_position"""))
                .containsExactly(
                        "log|0|seen|datetime|NULL|3",
                        "t|2|id|bigint|19|NULL",
                        "t|2|code|varchar|NULL|NULL",
                        "t|2|price|decimal|9|NULL",
                        "t|2|note|text|NULL|NULL");
        assertThat(tables.query("SELECT index_name, column_name, non_unique FROM information_schema.statistics"))
                .containsExactly("PRIMARY|id|0", "PRIMARY|code|0", "words|note|1");
        assertThat(tables.query("SELECT table_name, column_name FROM information_schema.key_column_usage"))
                .containsExactly("t|id", "t|code");
        assertThat(tables.query("SELECT table_name, constraint_type FROM information_schema.table_constraints"))
                .containsExactly("t|PRIMARY KEY");
    }

    @Test
    void everySystemViewHasAValueForEachOfItsColumns() {
        tables.run("USE INFORMATION_SCHEMA");
        for (String view : tables.query("SHOW TABLES")) {
            int width = tables.query("DESC `" + view + "`").size();
            assertThat(tables.query("SELECT * FROM `" + view + "`"))
                    .allSatisfy(row -> assertThat(row.split("\\|", -1)).hasSize(width));
        }
    }

    @Test
    void describeRunsNothing() {
        assertThat(tables.session.describe("SELECT price AS p FROM t", Map.of()))
                .containsExactly(new Column("p", DataType.decimal(9, 2), true));
        assertThat(tables.session.describe("SHOW TABLES", Map.of()))
                .map(Column::name)
                .containsExactly("Tables_in_db");
        assertThat(tables.session.describe("DROP TABLE t", Map.of())).isEmpty();
        assertThat(tables.query("SELECT count(*) FROM t")).containsExactly("2");
    }
}
