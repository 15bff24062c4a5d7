package io.cdcstream.database;

import static io.cdcstream.database.Designs.design;
import static io.cdcstream.database.Designs.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvolutionTest {
    private static final Pattern NAMED = Pattern.compile("ALTER TABLE [^;]+");

    /** The job; the columns before and after; the copy or PAUSE, then the statements. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            evolve | a int | a int, b int new | NONE: ADD b INT NULL
            evolve | a int | a int, b int required | VALUES: ADD b INT NULL
            evolve | a int, b int | a int | NONE: DROP b
            evolve | a int | b bigint was:a | NONE: RENAME a b; MODIFY b BIGINT NULL
            evolve | a int | A int was:a | NONE:
            evolve | a int, b int | b int was:a, a int was:b | VALUES:
            evolve | a int, b int | b int was:a, c int was:b | VALUES: ADD c INT NULL; DROP a
            evolve | a text | a int was:other new | VALUES: DROP a; ADD a INT NULL
            evolve | a int required | a int | NONE: MODIFY a INT NULL
            evolve | a int | a int required rewritten | VALUES:
            evolve | a int | a bigint_unsigned | VALUES: MODIFY a LARGEINT NULL
            evolve | a int | a mediumint | VALUES:
            evolve | a bigint | a int | VALUES:
            evolve | a int | a double | VALUES: MODIFY a DOUBLE NULL
            evolve | a int | a varchar(5) | VALUES: MODIFY a VARCHAR(64) NULL
            evolve | a int | a decimal(5,2) | VALUES: DROP a; ADD a DECIMAL(5,2) NULL
            evolve | a bit(1) | a int | VALUES: DROP a; ADD a INT NULL
            evolve | a decimal(5,2) | a decimal(6,4) | VALUES: MODIFY a DECIMAL(7,4) NULL
            evolve | a float | a double | VALUES: MODIFY a DOUBLE NULL
            evolve | a date | a datetime | VALUES: MODIFY a DATETIME NULL
            evolve | a datetime | a datetime(3) | NONE: MODIFY a DATETIME(3) NULL
            evolve | a date | a text | VALUES: DROP a; ADD a STRING NULL
            evolve | a varchar(5) | a varchar(50) | NONE: MODIFY a VARCHAR(200) NULL
            evolve | a varchar(5) | a text | NONE: MODIFY a STRING NULL
            evolve | a varchar(50) | a varchar(5) | VALUES:
            evolve | a text | a int | PAUSE: DROP a; ADD a INT NULL
            evolve | a bigint | a float | PAUSE: DROP a; ADD a FLOAT NULL
            evolve | a decimal(38,0) | a decimal(5,2) | PAUSE: DROP a; ADD a DECIMAL(5,2) NULL
            evolve | a int key | a bigint key | NONE: MODIFY a BIGINT KEY NOT NULL
            evolve | a bigint key | a int key | ROWS:
            evolve | a varchar(5) key | b varchar(50) key was:a | NONE: RENAME a b
            ignore | a int, b int | c int was:a, b bigint, d int | NONE:
            ignore | a bigint | a int | VALUES:
            stop | a int, b int | a bigint, c int | PAUSE: MODIFY a BIGINT NULL; ADD c INT NULL; DROP b
            stop | a bigint | a int | VALUES:
            shared | a int, b int | a int | VALUES:
            shared | a int | b int was:a | VALUES: ADD b INT NULL
            shared | a text | a int | VALUES:
            shared | a bigint | a double | VALUES: MODIFY a STRING NULL
            shared | a date | a int | PAUSE: DROP a; ADD a STRING NULL
            """)
    void followsAChange(String job, String before, String after, String expected) {
        TableDesign design = job(job);
        TableSchema from = table("id int key, " + before);
        String outcome;
        List<String> statements;
        try {
            Evolution evolution = follow(design, from, table("id int key, " + after), design.designed(List.of(from)));
            outcome = evolution.copy().name();
            statements = evolution.statements();
        } catch (CdcException pause) {
            outcome = "PAUSE";
            statements = named(pause);
        }
        assertThat((outcome + ": " + String.join("; ", statements))
                        .replaceAll("ALTER TABLE `db`.`t` | COLUMN|`", "")
                        .strip())
                .isEqualTo(expected);
    }

    @Test
    void anotherKeyNeedsAnotherTable() {
        TableSchema from = table("id int key, a int");
        TableSchema to = table("id int key, a int key");
        assertThatThrownBy(() -> follow(design(), from, to, design().designed(List.of(from))))
                .hasMessageContaining("was (id) and is now (id, a)")
                .hasMessageContaining("Run DROP TABLE `db`.`t`; CREATE TABLE IF NOT EXISTS `db`.`t` (");
        assertThat(follow(design(), from, to, design().designed(List.of(to))).copy())
                .isEqualTo(Evolution.Copy.ROWS);
    }

    @Test
    void anExcludedColumnDoesNotSlipInUnderAnotherName() {
        TableDesign design = design("table.t.exclude_columns=ssn");
        TableSchema from = table("id int key, ssn text");
        TableSchema to = table("id int key, number text was:ssn");
        TargetTable target = design.designed(List.of(from));
        assertThatThrownBy(() -> follow(design, from, to, target)).hasMessageContaining("was renamed to number");
        assertThatThrownBy(() -> Evolution.fit(design, from, to, target))
                .hasMessageContaining("may have been renamed to number");
        assertThat(Evolution.fit(design, from, to, design.designed(List.of(to))).statements())
                .isEmpty();
        assertThat(follow(design("table.t.exclude_columns=ssn,number"), from, to, target)
                        .statements())
                .isEmpty();
        assertThat(follow(design, from, to, design.designed(List.of(to))).copy())
                .isEqualTo(Evolution.Copy.VALUES);
    }

    @ParameterizedTest
    @CsvSource({"evolve", "ignore", "shared"})
    void aColumnThatOnlyTheTargetHasInItsKeyCountsAsKey(String job) {
        TableDesign design = job(job);
        TableSchema from = table("id int key, at datetime(3)");
        TargetTable designed = design.designed(List.of(from));
        List<String> key = new ArrayList<>(designed.key());
        key.add("at");
        TargetTable users = new TargetTable(designed.name(), designed.model(), designed.columns(), key, Set.of());
        assertThat(follow(design, from, table("id int key, at datetime"), users).copy())
                .isEqualTo(Evolution.Copy.ROWS);
        assertThatThrownBy(() -> follow(design, from, table("id int key"), users))
                .hasMessageContaining("column at, which is in the key of db.t")
                .hasMessageContaining("RESYNC JOB");
    }

    @Test
    void aShardLeavesAUsersKeyAndJsonAlone() {
        TableDesign design = job("shared");
        TableSchema shard = table("code varchar(5) key, doc text");
        TargetTable designed = design.designed(List.of(shard));
        List<Column> columns = new ArrayList<>(designed.columns().subList(0, 2));
        columns.add(new Column("code", DataType.varchar(5), false));
        columns.add(new Column("doc", DataType.JSON, true));
        TargetTable users = new TargetTable(designed.name(), designed.model(), columns, designed.key(), Set.of());
        assertThat(Evolution.fit(design, null, shard, users).statements()).isEmpty();
    }

    @Test
    void aSwappedTableIsFollowedByNameAndAnExistingOneIsUsedAsItIs() {
        TableSchema before = table("id int key, a int, b int, unwanted int");
        TableSchema now = table("id int key, a bigint, c int, unwanted int");
        TargetTable target = design().designed(List.of(table("id int key, a int, b int")));
        assertThat(Evolution.fit(design(), before, now, target).statements())
                .containsExactly(
                        "ALTER TABLE `db`.`t` MODIFY COLUMN `a` BIGINT NULL",
                        "ALTER TABLE `db`.`t` ADD COLUMN `c` INT NULL",
                        "ALTER TABLE `db`.`t` DROP COLUMN `b`");
        assertThat(Evolution.fit(design(), null, now, target).statements()).isEmpty();
    }

    /** Whatever is cut short by a crash, and whoever runs it, the target ends with the source's columns and values. */
    @Test
    void anyChangeEndsRightAfterAnyCrash() {
        Random random = new Random(6);
        List<String> types = Designs.TYPES.keySet().stream().sorted().toList();
        for (int round = 0; round < 800; round++) {
            List<String> names = new ArrayList<>(List.of("a", "b", "c", "d", "e"));
            List<String> before = new ArrayList<>();
            List<String> after = new ArrayList<>();
            if (random.nextBoolean()) {
                Collections.shuffle(names, random);
            }
            for (int i = 0; i < 4; i++) {
                String old = String.valueOf("abcd".charAt(i));
                String type = types.get(random.nextInt(types.size()));
                String next = random.nextInt(3) > 0 ? type : types.get(random.nextInt(types.size()));
                before.add(old + " " + type + (random.nextBoolean() ? " required" : ""));
                switch (random.nextInt(6)) {
                    case 0 -> {}
                    case 1 -> after.add("%s %s was:added%d new".formatted(names.get(i), next, i));
                    default -> after.add("%s %s was:%s".formatted(names.get(i), next, old));
                }
            }
            String job = List.of("evolve", "stop", "shared").get(random.nextInt(3));
            assertEndsRight(job, keyed(before), keyed(after), random);
        }
    }

    private static void assertEndsRight(String job, TableSchema from, TableSchema to, Random random) {
        TableDesign design = job(job);
        ModelTable target = new ModelTable(design.designed(List.of(from)));
        String story = job + ": " + from.columns() + " to " + to.columns();
        Evolution last = null;
        for (int attempt = 0; last == null; attempt++) {
            assertThat(attempt).as(story).isLessThan(5);
            try {
                Evolution evolution = follow(design, from, to, target.describe());
                int crashAt =
                        attempt < 2 ? random.nextInt(evolution.statements().size() + 2) : Integer.MAX_VALUE;
                evolution.statements().stream().limit(crashAt).forEach(target::run);
                last = crashAt > evolution.statements().size() ? evolution : null;
            } catch (CdcException pause) {
                named(pause).forEach(target::run);
            }
        }
        assertThat(follow(design, from, to, target.describe()).statements())
                .as(story)
                .isEmpty();
        for (SourceColumn column : to.columns()) {
            Column have = target.describe().column(column.name()).orElseThrow();
            Column wanted = design.column(to, column);
            assertThat(ColumnTypes.common(have.type(), wanted.type())).as(story).isEqualTo(have.type());
            assertThat(have.nullable() || !column.nullable()).as(story).isTrue();
            if (last.copy() == Evolution.Copy.NONE) {
                assertThat(target.values.get(column.name()))
                        .as(story)
                        .isEqualTo(column.addedAsNull() ? null : column.id());
            }
        }
        if (!job.equals("shared")) {
            assertThat(target.describe().columns()).as(story).hasSameSizeAs(to.columns());
        }
    }

    private static TableSchema keyed(List<String> columns) {
        return table(columns.stream().map(column -> ", " + column).collect(joining("", "id int key", "")));
    }

    private static TableDesign job(String name) {
        return design(name.equals("shared") ? "shard_columns=true" : "schema_change_behavior=" + name);
    }

    private static List<String> named(CdcException pause) {
        assertThat(pause.code()).isEqualTo(ErrorCode.DECISION_NEEDED);
        return NAMED.matcher(pause.getMessage())
                .results()
                .map(MatchResult::group)
                .toList();
    }

    private static Evolution follow(TableDesign design, TableSchema from, TableSchema to, TargetTable target) {
        return Evolution.follow(design, new Entry.SchemaChange(from, to, ""), target);
    }
}
