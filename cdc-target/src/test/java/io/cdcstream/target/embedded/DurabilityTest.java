package io.cdcstream.target.embedded;

import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.job.target.Sink;
import io.cdcstream.tvf.InsertPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DurabilityTest {
    private static final String TABLE_FORMAT_1 = """
            {"id":7,"database":"db","name":"t","model":"merge-on-write","columns":[\
            {"id":1,"name":"id","type":"BIGINT","nullable":false,"refreshed":false,"comment":"key"},\
            {"id":3,"name":"seen","type":"DATETIME(3)","nullable":true,\
            "default":{"text":"CURRENT_TIMESTAMP(3)","clock":true},"refreshed":true,"comment":""}],\
            "keySize":1,"lastColumnId":4,"comment":"c","layout":{"partitionClause":"PARTITION BY LIST(id) ()",\
            "partitionColumns":[1],"hashColumns":[1],"buckets":"AUTO","indexes":[\
            {"name":"i","columns":[3],"method":"INVERTED","properties":{"a":"b"},"comment":""}]},\
            "properties":{"replication_num":"1"},"created":"2026-01-02T03:04:05Z","truncations":2}""";
    private static final String LINEAGE_FORMAT_1 = """
            {"table":7,"truncations":2,"columns":[\
            {"id":1,"name":"sum","type":"DECIMAL(9,2)","given":null,"inputs":["a","b"]},\
            {"id":2,"name":"a","type":"BIGINT","given":"INT","inputs":["a"]}]}""";

    @Test
    void theStoredFormatStaysAsItIs() {
        assertThat(CatalogJson.write(CatalogJson.readTable(TABLE_FORMAT_1))).isEqualTo(TABLE_FORMAT_1);
        assertThat(CatalogJson.write(CatalogJson.readLineage(LINEAGE_FORMAT_1))).isEqualTo(LINEAGE_FORMAT_1);
    }

    @Test
    void everythingCommittedSurvivesACrashAndARestart(@TempDir Path parent, @TempDir Path copy) throws IOException {
        try (Tables tables = new Tables(parent.resolve("it's an odd=folder"))) {
            tables.run(
                    SchemaTest.FULL,
                    "CREATE TABLE t (id INT, grp INT, name STRING, gone INT) UNIQUE KEY(id)",
                    "CREATE TABLE emptied LIKE t");
            InsertPlan truncated = Changes.plan(tables, "emptied", true, null, "id");
            try (Sink first = tables.database.open(
                            1, List.of(Changes.plan(tables, "t", true, null, "id", "grp", "name")));
                    Sink second = tables.database.open(2, List.of(truncated))) {
                first.apply(new Changes().copy(row(1, 1, "a"), row(2, 2, "b")).batch(), "copied");
                tables.run(
                        "ALTER TABLE t MODIFY COLUMN grp VARCHAR(9)",
                        "ALTER TABLE t ADD COLUMN day DATE DEFAULT '2020-01-02', DROP COLUMN gone",
                        "ALTER TABLE t ADD COLUMN (tags ARRAY<INT> DEFAULT '[]', ok BOOLEAN DEFAULT TRUE, none INT)");
                first.apply(new Changes().delete(row(1, 1, "a")).batch(), "deleted");
                second.apply(new Changes().insert(row(1, 1, "a")).batch(), "inserted");
            }
            tables.run("TRUNCATE TABLE emptied");

            try (Tables crashed = tables.afterCrash(copy)) {
                assertThat(copy.resolve(Engine.FILE_NAME + ".wal").toFile().length())
                        .as("what the next start would replay again")
                        .isZero();
                tables.restart();
                for (Tables reopened : List.of(crashed, tables)) {
                    assertThat(reopened.query("SELECT * FROM t")).containsExactly("2|2|b|2020-01-02|[]|1|NULL");
                    assertThat(reopened.database.recover(1)).contains("deleted");
                    assertThat(reopened.query("SHOW CREATE TABLE `Or``ders`").get(0))
                            .endsWith(SchemaTest.FULL);
                    try (Sink sink = reopened.database.open(2, List.of(truncated))) {
                        assertThatThrownBy(() -> sink.apply(new Changes().batch(), "idle"))
                                .hasMessageContaining("was truncated");
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a;b=c", "a?b"})
    void aPathThatDuckDbWouldCutShortIsRefused(String name, @TempDir Path parent) {
        assertThatThrownBy(() -> new Tables(parent.resolve(name))).hasMessageContaining("another data folder");
        assertThat(parent.toFile().list()).containsExactly(name);
    }

    @Test
    void aNewerFormatIsRefused(@TempDir Path folder) {
        new Tables(folder).close();
        try (Engine engine = Engine.open(folder, Tables.MEMORY_LIMIT)) {
            engine.connect().execute("UPDATE catalog SET format = 3");
        }
        assertThatThrownBy(() -> new Tables(folder)).hasMessageContainingAll("format 3", "or a later one");
    }
}
