package io.cdcstream.job.state;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaChangesTest {
    private static TableSchema table(String type, Integer... key) {
        List<SourceColumn> columns = List.of(
                new SourceColumn("id", DataType.INT, false, "int", Map.of()),
                new SourceColumn("v", DataType.STRING, true, type, Map.of()));
        return new TableSchema(new TableId("d", "t"), 1, columns, List.of(key), true, Map.of());
    }

    private static void check(TableSchema from, TableSchema to, boolean runsOn) {
        ResultSchema input = new ResultSchema(from.newRows().columns(), false, false, ZoneOffset.UTC);
        TargetTable target =
                new TargetTable(new TableName("db", "u"), TargetTable.Model.DUPLICATE, List.of(), List.of(), Set.of());
        InsertPlan plan = new InsertPlan(from.id(), input, target, List.of(), null, false);
        var outcome = assertThatCode(() -> SchemaChanges.judge(new Entry.SchemaChange(from, to, ""), plan));
        if (runsOn) {
            outcome.doesNotThrowAnyException();
        } else {
            outcome.hasMessageContaining("cannot follow");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "varchar(9)|varchar(10)|true", "varchar(10)|varchar(9)|false",
                        "character varying(9)|character varying|true",
                "character varying(9)[]|character varying(10)|false", "enum('a')|enum('a','b')|true",
                        "enum('a','b')|enum('b','a')|false",
                "enum('a')|enum('ab')|false", "text|blob|false"
            })
    void types(String from, String to, boolean runsOn) {
        check(table(from, 0), table(to, 0), runsOn);
    }

    @Test
    void aNameThatComesBackIsAnotherColumn() {
        TableSchema from = table("text", 0);
        SourceColumn other = new SourceColumn("v", DataType.STRING, true, "text", Map.of(SourceColumn.ID, "v#2"));
        check(
                from,
                new TableSchema(from.id(), 2, List.of(from.columns().get(0), other), from.key(), true, Map.of()),
                false);
        check(from, from.withVersion(2), true);
    }

    @Test
    void aColumnWhoseValuesMayHaveBeenReplacedStops() {
        TableSchema from = table("text", 0);
        SourceColumn rewritten =
                new SourceColumn("v", DataType.STRING, false, "text", Map.of(SourceColumn.REWRITES, "1"));
        check(
                from,
                new TableSchema(from.id(), 2, List.of(from.columns().get(0), rewritten), from.key(), true, Map.of()),
                false);
    }

    @Test
    void anotherKeyStops() {
        check(table("text", 0), table("text", 0, 1), false);
    }
}
