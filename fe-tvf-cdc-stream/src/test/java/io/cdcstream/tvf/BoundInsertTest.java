package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.TargetTable.Model;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BoundInsertTest {
    private static final String WITH_SIGN = "(id, name, $D) SELECT id, name, $D FROM $S";

    private TableSchema source = source(true, "id", "name", "age");
    private TargetTable target = target(Model.MERGE_ON_WRITE, "id", "id", "name", "age");
    private final Report report = new Report();

    private static TableSchema source(boolean wholeOldRow, String... names) {
        List<SourceColumn> columns = Stream.of(names)
                .map(name -> new SourceColumn(name, DataType.INT, true, "int", Map.of()))
                .toList();
        return new TableSchema(new TableId("shop", "t"), 1, columns, List.of(0), wholeOldRow, Map.of());
    }

    private static TargetTable target(Model model, String key, String... names) {
        List<Column> columns = Stream.of(names)
                .map(name -> new Column(name, DataType.INT, !name.equals("id")))
                .toList();
        return new TargetTable(new TableName("db", "u"), model, columns, List.of(key.split(",")), Set.of());
    }

    private BoundInsert bind(String sql, String... changes) {
        return bind(sql, (BoundInsert.Pins) null, changes);
    }

    private BoundInsert bind(String sql, BoundInsert.Pins pins, String... changes) {
        String text = "INSERT INTO u " + sql.replace("$S", "cdc_stream()").replace("$D", ResultSchema.DELETE_SIGN);
        return BoundInsert.bind(
                InsertStatement.parse(TokenCursor.of(text)),
                Calls.forJob(Calls.mysql(changes)),
                ZoneOffset.UTC,
                source,
                target,
                pins,
                report);
    }

    private BoundInsert bindWithSign(String sql) {
        return bind(sql, "include_delete_sign=true", "include_metadata=" + sql.contains("__CDC"));
    }

    @Test
    void pairsByPositionAndReadsOnlyWhatIsUsed() {
        source = source(true, "id", "name", "age", "unused", "flag");
        InsertPlan plan = bind("(AGE, id) SELECT cast(Age as INT) as age, ID FROM $S WHERE flag = 1")
                .plan();
        assertThat(plan.mappings())
                .extracting(
                        mapping -> mapping.column().name(),
                        InsertPlan.Mapping::expression,
                        InsertPlan.Mapping::inputColumns,
                        InsertPlan.Mapping::plain)
                .containsExactly(
                        tuple("age", "cast(Age as INT)", List.of("age"), false),
                        tuple("id", "ID", List.of("id"), true));
        assertThat(plan.input().columns()).extracting(Column::name).containsExactly("id", "age", "flag");
        assertThat(plan.filter()).isEqualTo("flag = 1");
    }

    @Test
    void pinsSurviveColumnsAddedOnEitherSide() {
        BoundInsert first = bind("SELECT * FROM $S");
        source = source(true, "id", "added", "name", "age");
        target = target(Model.MERGE_ON_WRITE, "id", "id", "extra", "name", "age");
        assertThat(bind("SELECT * FROM $S", first.pins()).plan().mappings())
                .hasSize(3)
                .isEqualTo(first.plan().mappings());
    }

    @Test
    void joinKeepsQualifiersAndReadsTheColumnsThatItCompares() {
        BoundInsert bound =
                bindWithSign("(id, name, $D) SELECT s.id, left(d.name, 2) n, s.$D FROM $S s LEFT JOIN dims.d"
                        + " ON d.id = left(age, 1) JOIN c.x.e AS e2 USING (name) WHERE d.flag");
        InsertPlan plan = bound.plan();
        assertThat(plan.joins())
                .isEqualTo(new InsertPlan.Joins(
                        "s", "LEFT JOIN `dims`.`d` `d` ON (d.id = left(age, 1)) JOIN `c`.`x`.`e` `e2` USING (`name`)"));
        assertThat(plan.mappings())
                .extracting(InsertPlan.Mapping::expression, InsertPlan.Mapping::plain)
                .containsExactly(tuple("`s`.`id`", true), tuple("left(d.name, 2)", false));
        assertThat(plan.input().sourceColumns()).extracting(Column::name).containsExactly("id", "name", "age");
        assertThat(bound.warnings()).singleElement().asString().contains("joined table");
    }

    @Test
    void starCanLeaveColumnsOut() {
        assertThat(bind("(id, age) SELECT * EXCEPT (NAME) FROM $S").plan().mappings())
                .extracting(InsertPlan.Mapping::expression)
                .containsExactly("`id`", "`age`");
    }

    @Test
    void theSignIsNoMapping() {
        BoundInsert bound = bindWithSign(WITH_SIGN + " WHERE age > 1");
        assertThat(bound.plan().appliesDeletes()).isTrue();
        assertThat(bound.plan().mappings()).hasSize(2);
        assertThat(bound.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SELECT id FROM $S|Column count doesn't match",
                "(id) SELECT idd FROM $S|Unknown column 'idd' in shop.t. Did you mean 'id'?",
                "(id) SELECT year FROM $S|Unknown column 'year'",
                "(id) SELECT id x FROM $S WHERE x > 1|Unknown column 'x'",
                "(id, nme) SELECT id, name FROM $S|Unknown column 'nme' in the target",
                "(id, ID) SELECT id, id FROM $S|named twice",
                "(name) SELECT name FROM $S|'id' of db.u is NOT NULL",
                "(id, name) SELECT id, __CDC_OP__ FROM $S|include_metadata",
                "(id, $D) SELECT id, 0 FROM $S|include_delete_sign is not true"
            })
    void refuses(String sql, String phrase) {
        assertThatThrownBy(() -> bind(sql)).hasMessageContaining(phrase);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SELECT * FROM $S|not in the INSERT column list",
                "(id, name) SELECT id, $D FROM $S|not in the INSERT column list",
                "(id, $D) SELECT id, 0 FROM $S|not in the SELECT list",
                "(id, $D) SELECT id, 1 - $D FROM $S|not in the SELECT list",
                "(id, $D) SELECT $D, id FROM $S|same place",
                "(id, $D) SELECT id, $D FROM $S WHERE $D = 0|neither the WHERE",
                "(id, $D) SELECT length(__CDC_OFFSET__), $D FROM $S|nor the target's key"
            })
    void refusesWithTheSign(String sql, String phrase) {
        assertThatThrownBy(() -> bindWithSign(sql)).hasMessageContaining(phrase);
    }

    @ParameterizedTest
    @EnumSource(names = {"DUPLICATE", "MERGE_ON_READ"})
    void theSignNeedsMergeOnWrite(Model model) {
        target = target(model, "id", "id", "name");
        assertThatThrownBy(() -> bindWithSign(WITH_SIGN)).hasMessageContaining("Merge-on-Write");
    }

    @Test
    void aTargetKeyBeyondTheSourcesNeedsTheOldImage() {
        target = target(Model.MERGE_ON_WRITE, "id,name", "id", "name");
        assertThat(bindWithSign(WITH_SIGN).warnings()).isEmpty();
        source = source(false, "id", "name");
        assertThatThrownBy(() -> bindWithSign(WITH_SIGN))
                .hasMessageContaining("ALTER TABLE \"shop\".\"t\" REPLICA IDENTITY FULL");
    }

    @Test
    void aFilterNeedsNoOldImage() {
        source = source(false, "id", "name");
        assertThat(bindWithSign(WITH_SIGN + " WHERE name > 0").warnings()).isEmpty();
    }

    @Test
    void warnsOfDeletesUnlessTheLogIsNotRead() {
        assertThat(bind("SELECT * FROM $S").warnings())
                .singleElement()
                .asString()
                .contains("deletes are not applied", "include_delete_sign");
        assertThat(bind("SELECT * FROM $S", "offset=snapshot").warnings()).isEmpty();
        target = target(Model.DUPLICATE, "id", "id", "name");
        assertThat(bind("SELECT id, name FROM $S").warnings())
                .singleElement()
                .asString()
                .contains("appends every change");
        assertThat(bind("SELECT id, __CDC_OP__ FROM $S", "include_metadata=true")
                        .warnings())
                .isEmpty();
    }

    @Test
    void warnsOfAKeyThatCanMergeRows() {
        assertThat(bindWithSign("(id, $D) SELECT id % 10, $D FROM $S").warnings())
                .singleElement()
                .asString()
                .contains("can merge");
        source = new TableSchema(
                source.id(),
                1,
                List.of(new SourceColumn("id", DataType.STRING, false, "text", Map.of())),
                List.of(0),
                true,
                Map.of());
        assertThat(bindWithSign("(id, $D) SELECT id, $D FROM $S").warnings())
                .singleElement()
                .asString()
                .contains("can merge");
    }

    @Test
    void warnsWhenPositionsCrossNames() {
        target = target(Model.MERGE_ON_WRITE, "id", "id", "age", "name");
        bind("SELECT * FROM $S");
        assertThat(report.warnings()).first().asString().contains("'name' goes to 'age'");
    }

    @Test
    void refusesColumnsThatDifferOnlyInCase() {
        source = source(true, "id", "name", "Name");
        assertThat(bind("(id, name) SELECT id, Name FROM $S").plan().input().columns())
                .extracting(Column::name)
                .containsExactly("id", "Name");
        assertThatThrownBy(() -> bind("SELECT * FROM $S")).hasMessageContaining("differ only in letter case");
    }

    @Test
    void theSplitKeyMustBeInThePrimaryKey() {
        Calls.forJob(Calls.mysql("snapshot_split_key=ID")).checkAgainst(source, report);
        assertThat(report.refused()).isFalse();
        Calls.forJob(Calls.mysql("snapshot_split_key=age")).checkAgainst(source, report);
        assertThatThrownBy(report::throwIfRefused).hasMessageContaining("not in the key");
    }
}
