package io.cdcstream.target.doris;

import static io.cdcstream.target.embedded.Changes.ABSENT;
import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.doris.Write;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest extends DorisTestBase {
    private static final String SEQUENCE = "function_column.sequence_col=grp";

    @ParameterizedTest
    @EnumSource
    void followsRandomChangesWithAKeyThatMoves(Way way) {
        create("id BIGINT NOT NULL, grp INT NOT NULL, name VARCHAR(30) NOT NULL", "UNIQUE KEY(id, grp)");
        job("id, grp, name", way.list.replace("grp + 0", "grp"), way.tail);
        assertThat(route()).isEqualToIgnoringCase(way.name());
        Random random = new Random(way.ordinal());
        TreeMap<Integer, Object[]> source = new TreeMap<>();
        for (int batch = 0; batch < 4; batch++) {
            Changes changes = batch == 2 ? new Changes().truncate() : new Changes();
            source.keySet().removeAll(batch == 2 ? Set.copyOf(source.keySet()) : Set.of());
            for (int i = 0; i < 40; i++) {
                int id = 1 + random.nextInt(8);
                int next = random.nextInt(4) == 0 ? 1 + random.nextInt(8) : id;
                Object[] before = source.remove(id);
                Object[] after = row(source.containsKey(next) ? id : next, random.nextInt(3), "v" + batch + "." + i);
                if (before != null && random.nextInt(3) == 0) {
                    changes.delete(before);
                } else {
                    changes = before == null ? changes.insert(after) : changes.update(before, after);
                    source.put((Integer) after[0], after);
                }
            }
            apply(changes);
            assertThat(rows())
                    .isEqualTo(source.values().stream()
                            .map(row -> row[0] + "|" + row[1] + "|" + row[2])
                            .toList());
        }
    }

    @ParameterizedTest
    @EnumSource
    void keepsTextByteForByteAndDeletesByKeyAlone(Way way) {
        create("id BIGINT NOT NULL, grp INT NOT NULL DEFAULT '7', name VARCHAR(30) DEFAULT 'x'", KEYED);
        job(way);
        apply(new Changes()
                .copy(
                        row(1, 1, "a\nb\t\"c'\\ é😀"),
                        row(2, 1, "\\N"),
                        row(3, 1, ""),
                        row(4, 1, null),
                        row(5, 1, "gone")));
        apply(new Changes().delete(row(5, ABSENT, ABSENT)));
        assertThat(rows()).containsExactly("1|1|a\nb\t\"c'\\ é😀", "2|1|\\N", "3|1|", "4|1|null");
    }

    @ParameterizedTest
    @CsvSource({"DIRECT, true", "COLUMNS, true", "STAGED, true", "COLUMNS, false"})
    void pausesAtAValueThatDoesNotFitUntilItsColumnDoes(Way way, boolean keyed) {
        create("id BIGINT NOT NULL, grp TINYINT NOT NULL, name VARCHAR(30)", keyed ? KEYED : APPENDING);
        job(way);
        Changes emoji = new Changes().insert(row(1, 1, "ok")).insert(row(2, 1, "😀".repeat(10)));
        assertPauses(emoji, "(id=2)", "column 'name'", "40 bytes");
        assertPauses(new Changes().insert(row(3, 128, "a")), "'128'", "(id=3)", "column 'grp'");
        assertPauses(new Changes().insert(row(4, null, "a")), "NULL", "(id=4)", "column 'grp'");
        assertThat(rows()).isEmpty();
        doris.expireLabels();
        assertThat(settled()).isEqualTo("none");
        doris.execute("ALTER TABLE " + table() + " MODIFY COLUMN name VARCHAR(40)");
        apply(emoji);
        assertThat(rows()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DECIMAL(5,1) | grp / 4 | 2 | 0.5 | 1",
                "INT | name | 12 | 12 | twelve",
                "INT | name | 12 | 12 | 1.5",
                "DATE | name | 2024-02-29 | 2024-02-29 | 2024-02-29 10:00:00",
                "DATETIME | name | 2024-02-29 10:00:00 | 2024-02-29 10:00:00 | 2024-02-29 10:00:00.5",
                "BOOLEAN | grp + 0 | 1 | 1 | 2"
            })
    void neverRoundsOrNullsAComputedValue(String type, String expression, String good, String stored, String bad) {
        create("id BIGINT NOT NULL, v " + type, KEYED);
        job("id, v", "id, " + expression, "");
        Function<String, Changes> of = value ->
                new Changes().insert(expression.equals("name") ? row(1, 0, value) : row(1, Integer.valueOf(value), ""));
        apply(of.apply(good));
        assertPauses(of.apply(bad), "(id=1)", "column 'v'");
        assertThat(rows()).containsExactly("1|" + stored);
    }

    @Test
    void stagesWhenNoColumnCouldRejectAComputedValue() {
        create("id BIGINT, name VARCHAR(3)", APPENDING);
        job("id, name", "id, upper(name)", "");
        assertThat(route()).isEqualTo("staged");
        assertPauses(new Changes().insert(row(1, 1, "abcd")), "ABCD");
    }

    @Test
    void computedKeyKeepsTheLastOfTheRowsThatMeet() {
        create("id BIGINT NOT NULL, name VARCHAR(30)", KEYED);
        job("id, name", "id % 10, name", "");
        apply(new Changes()
                .insert(row(11, 0, "a"))
                .insert(row(21, 0, "b"))
                .insert(row(1, 0, "c"))
                .insert(row(2, 0, "d")));
        apply(new Changes().delete(row(2, ABSENT, ABSENT)));
        assertThat(rows()).containsExactly("1|c");
    }

    @Test
    void namesAndLiteralsStayData() {
        doris.execute(
                "SET enable_unicode_name_support = true",
                "CREATE TABLE %s (id BIGINT NOT NULL, `名 前,:` VARCHAR(30), other INT DEFAULT '5') UNIQUE KEY(id) DISTRIBUTED BY HASH(id) BUCKETS 1"
                        .formatted(table()));
        job("id, `名 前,:`", "id, concat(name, -- why\n '，\\n''x')", "");
        assertThat(route()).isEqualTo("columns");
        apply(new Changes().insert(row(1, 0, "a")));
        job("id, `名 前,:`", "id, concat(name, '\r\nlabel: x')", "");
        assertThat(route()).isEqualTo("staged");
        apply(new Changes().insert(row(2, 0, "b")));
        assertThat(rows()).containsExactly("1|a，\n'x|5", "2|b\r\nlabel: x|5");
    }

    @Test
    void joinsADimensionAndRemovesRowsThatLeaveTheSelect() {
        create(COLUMNS, KEYED);
        doris.execute(
                "CREATE TABLE %s.dim (id INT, title STRING) DUPLICATE KEY(id) DISTRIBUTED BY HASH(id) BUCKETS 1"
                        .formatted(database),
                "INSERT INTO %s.dim VALUES (1, 'one'), (2, 'two')".formatted(database));
        job(
                "id, grp, name",
                "s.id, grp, concat(name, ':', title)",
                "JOIN dim d ON d.id = s.grp WHERE name <> 'hidden'");
        apply(new Changes().copy(row(1, 1, "a"), row(2, 2, "b"), row(3, 9, "c"), row(4, 1, "d"), row(5, 1, "e")));
        apply(new Changes()
                .update(row(1, 1, "a"), row(1, 9, "a"))
                .update(row(4, 1, "d"), row(4, 1, "hidden"))
                .delete(row(5, ABSENT, ABSENT)));
        assertThat(rows()).containsExactly("2|2|b:two");
        job("id, name", "s.id, title", "JOIN dim d ON d.id = s.grp");
        apply(new Changes().update(row(2, 2, "b"), row(2, 9, "b")));
        assertThat(rows()).isEmpty();
        assertThatThrownBy(() -> job("id, name", "s.id, d.nope", "JOIN dim d ON d.id = s.grp"))
                .hasMessageContaining("nope");
        assertThatThrownBy(() -> job("id, name", "d.id, name", "JOIN dim d ON d.id = s.grp"))
                .hasMessageContaining("depends on d.id");
        assertThatThrownBy(() -> job("id, grp, name", "*", "JOIN dim d ON d.id = s.grp"))
                .hasMessageContaining("Write s.*");
    }

    @Test
    void stagingTableGoesWhenTheJobIsIdleOrDropped() {
        create(COLUMNS, KEYED);
        job(Way.STAGED);
        try (Sink sink = target.open(JOB, List.of(plan))) {
            Batch finished = new Changes().insert(row(1, 1, "a")).batch();
            Batch running =
                    new Batch(finished.entries(), Checkpoint.first("s", null, List.of(Changes.SCHEMA), true), null);
            sink.apply(running, "1");
            assertThat(tables()).containsExactlyInAnyOrder("t", "cdc_stage_7");
            sink.apply(new Batch(List.of(), running.checkpoint(), null), "2");
            assertThat(tables()).containsExactly("t");
            sink.apply(running, "3");
        }
        target.forget(JOB);
        assertThat(tables()).containsExactly("t");
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void changeThatWouldLoseToTheSequenceColumnPauses(boolean hidden) {
        create(COLUMNS, KEYED, hidden ? "function_column.sequence_type=INT" : SEQUENCE);
        job(
                "id, grp, name" + (hidden ? ", __DORIS_SEQUENCE_COL__" : ""),
                "id, grp, name" + (hidden ? ", grp" : ""),
                "");
        apply(new Changes().copy(row(1, 5, "a"), row(2, 5, "b"), row(3, 5, "c")));
        apply(new Changes().delete(row(1, ABSENT, ABSENT)).delete(row(2, ABSENT, ABSENT)));
        apply(new Changes().insert(row(2, 5, "again")));
        assertPauses(new Changes().insert(row(1, 4, "lower")), "(id=1)", "on_lower_sequence");
        Changes lower = new Changes().update(row(3, 5, "c"), row(3, 4, "lower")).insert(row(4, 1, "d"));
        assertPauses(lower, "(id=3)", "its value 4", "the 5");
        assertThat(rows()).containsExactly("2|5|again", "3|5|c");
        target.decide(JOB, "on_lower_sequence", "ignore");
        apply(lower);
        assertThat(rows()).containsExactly("2|5|again", "3|5|c", "4|1|d");
        assertThat(target.warnings(JOB)).singleElement().asString().contains("sequence column");
    }

    @Test
    void refusesWhatCouldNotBeKeptEqual() {
        create(COLUMNS, KEYED, SEQUENCE);
        assertThatThrownBy(() -> job("id, name", "id, name", "")).hasMessageContaining("is the sequence column");
        assertThatThrownBy(() -> job("id, grp", "id, grp", "WHERE name < now()"))
                .hasMessageContaining("cannot use now in the WHERE");
        assertThatThrownBy(() -> job("id, grp", "id, no_such_function(grp)", ""))
                .hasMessageContaining("no_such_function");
        assertThatThrownBy(() -> target.describe(new TableName(database, "absent")))
                .isInstanceOfSatisfying(
                        CdcException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNKNOWN_TABLE));
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "STAGED"})
    void rowWithoutAPartitionPausesWithDorisReason(Way way) {
        create(COLUMNS, KEYED + " PARTITION BY RANGE(id) (PARTITION p VALUES LESS THAN ('100'))");
        job(way);
        assertPauses(new Changes().insert(row(1, 1, "a")).insert(row(4711, 1, "b")), "no partition", "4711");
        assertThat(rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noticesATargetThatLostItsRows(boolean recreated) {
        create(COLUMNS, KEYED);
        job(Way.DIRECT);
        apply(new Changes().truncate().insert(row(1, 1, "a")));
        doris.execute((recreated ? "DROP TABLE " : "TRUNCATE TABLE ") + table());
        if (recreated) {
            assertPauses(new Changes(), "Unknown table");
            create(COLUMNS, KEYED);
        }
        assertPauses(new Changes(), "lacks rows", "on_replaced_target");
        target.decide(JOB, "on_replaced_target", "ignore");
        apply(new Changes().insert(row(2, 2, "b")));
        assertThat(rows()).containsExactly("2|2|b");
        assertThat(target.warnings(JOB)).hasSize(1);
    }

    @Test
    void noticesAColumnDroppedUnderAnOpenSink() {
        create(COLUMNS, KEYED);
        job(Way.DIRECT);
        try (Sink sink = target.open(JOB, List.of(plan))) {
            sink.apply(new Changes().insert(row(1, 1, "a")).batch(), "1");
            doris.execute("ALTER TABLE " + table() + " DROP COLUMN name");
            assertThatThrownBy(() ->
                            sink.apply(new Changes().insert(row(2, 1, "b")).batch(), "2"))
                    .hasMessageContainingAll("'name'", "dropped or renamed");
        }
        doris.execute("ALTER TABLE " + table() + " ADD COLUMN name VARCHAR(30)");
        assertPauses(new Changes(), "'name'", "on_replaced_target");
        target.decide(JOB, "on_replaced_target", "ignore");
        assertThatCode(() -> apply(new Changes())).doesNotThrowAnyException();
    }

    @Test
    void explainShowsWhatIsThenSent() {
        create(COLUMNS, KEYED);
        job(Way.COLUMNS);
        List<String> explained = target.check(plan);
        apply(new Changes().insert(row(1, 1, "a")));
        Write load = doris.writes().get(doris.writes().size() - 1);
        assertThat(explained)
                .contains(
                        "PUT /api/" + database + "/t/_stream_load",
                        "  columns: " + load.headers().get("columns"));

        job(Way.STAGED);
        int before = doris.statements().size();
        apply(new Changes().insert(row(1, 1, "a")));
        List<String> sent = doris.statements().stream()
                .skip(before)
                .filter(sql -> sql.contains("cdc_stage_") && !sql.startsWith("DROP"))
                .map(sql -> sql.replaceAll("'cdc_7_\\w+'", "'<batch>'")
                        .replaceAll("`cdc_7_\\w+`", "`cdc_<job id>_<random>`")
                        .replace("cdc_stage_7", "cdc_stage_<job id>"))
                .toList();
        assertThat(sent).hasSize(4);
        assertThat(target.check(plan)).containsSubsequence(sent);
    }
}
