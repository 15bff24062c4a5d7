package io.cdcstream.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableFunctionCallsTest {
    private static TableFunctionCalls find(String sql) {
        return TableFunctionCalls.find(sql, Set.of("jobs", "tasks"));
    }

    @Test
    void replacesCallsAndKeepsLineNumbers() {
        TableFunctionCalls found =
                find("SELECT 'jobs(' FROM JOBS(\n'type'='insert')j, tasks(\"type\" = \"x\") WHERE 1");
        assertThat(found.sql()).isEqualTo("SELECT 'jobs(' FROM __cdc_relation_1\n j, __cdc_relation_2  WHERE 1");
        assertThat(found.calls()).extracting(TableFunctionCalls.Call::function).containsExactly("jobs", "tasks");
        assertThat(found.calls().get(1).arguments().entries()).containsExactly(Map.entry("type", "x"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO jobs (a) VALUES (1)",
                "CREATE TABLE jobs (a INT)",
                "SELECT * FROM jobs",
                "WITH a AS (SELECT 1), tasks (x) AS (SELECT 2) SELECT 3"
            })
    void leavesTablesOfThoseNamesAlone(String sql) {
        assertThat(find(sql)).isEqualTo(new TableFunctionCalls(sql, List.of()));
    }
}
