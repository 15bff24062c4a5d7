package io.cdcstream.database;

import static io.cdcstream.database.Designs.design;
import static io.cdcstream.database.Designs.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableDesignTest {
    @Test
    void aNewTableHasItsKeyFirstAndTypesThatDorisTakes() {
        TableSchema plain =
                table("n int required, d date required, k float key, c char(2), v varchar(20000), i`d int key, x int");
        TableSchema source =
                new TableSchema(plain.id(), 1, plain.columns(), List.of(5, 2), true, Map.of("comment", "it's"));
        assertThat(design("table.t.exclude_columns=X").createTable(List.of(source)))
                .isEqualTo("""
                CREATE TABLE IF NOT EXISTS `db`.`t` (
                  `i``d` INT NOT NULL,
                  `k` VARCHAR(65533) NOT NULL,
                  `n` INT NOT NULL,
                  `d` DATE NULL,
                  `c` VARCHAR(8) NULL,
                  `v` STRING NULL
                ) UNIQUE KEY (`i``d`, `k`) COMMENT 'it''s'
                DISTRIBUTED BY HASH (`i``d`, `k`) BUCKETS AUTO
                PROPERTIES ('enable_unique_key_merge_on_write' = 'true')""");
    }

    @Test
    void aSharedTableHoldsTheColumnsOfAllItsShards() {
        TableDesign design = design("database=shop_*", "shard_name=it's");
        TableSchema one = table(new TableId("shop_1", "t"), "id int key, a int required, b date");
        TableSchema other = table(new TableId("shop_2", "t"), "id bigint key, A decimal(5,2), b int, c text");
        TargetTable target = design.designed(List.of(one, other));
        assertThat(target.key()).containsExactly("__CDC_SHARD__", "__CDC_DATABASE__", "__CDC_TABLE__", "id");
        assertThat(target.columns().stream().skip(3).map(c -> c.name() + " " + c.type() + " " + c.nullable()))
                .containsExactly("id BIGINT false", "a DECIMAL(12,2) true", "b STRING true", "c STRING true");
        assertThat(design.plan(one, target).mappings())
                .extracting(mapping -> mapping.expression())
                .containsExactly("'it''s'", "'shop_1'", "'t'", "`id`", "`a`", "`b`");
    }

    @Test
    void aKeyThatTheTargetHasRenamedAlreadyIsStillWritten() {
        TargetTable ahead = design().designed(List.of(table("number int key, b int")));
        assertThat(design().plan(table("id int key, a int"), ahead).mappings())
                .extracting(mapping -> mapping.column().name() + "=" + mapping.expression())
                .containsExactly("number=`id`");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id int key, a int, A int|id int key, a int|cannot tell its name from 'a'",
                "id int key, __doris_x int|id int key|Doris forbids its name",
                "id int key, a int key|id int key, a int|The key of db.t is (id), but the rows of shop.t need (id, a)",
                "id int key|id int key, day date key|The key of db.t is (id, day)",
                "id int key|id int key, a int required|Column 'a' of db.t is NOT NULL and has no default"
            })
    void aTableThatCannotBeKeptEqualIsRefused(String source, String target, String expected) {
        Report report = new Report();
        design().check(table(source), design().designed(List.of(table(target))), report);
        assertThatThrownBy(report::throwIfRefused).hasMessageContaining(expected);
    }

    @Test
    void rowsCollideUnlessTheSameShardColumnsTellThemApart() {
        TableId table = new TableId("shop", "t");
        Placement europe = design("shard_name=eu").placement(table);
        assertThat(europe.collidesWith(design("shard_name=us").placement(table)))
                .isFalse();
        assertThat(europe.collidesWith(design("shard_name=eu").placement(table)))
                .isTrue();
        assertThat(europe.collidesWith(design("shard_columns=true").placement(table)))
                .isTrue();
        assertThat(design().placement(table).collidesWith(design().placement(new TableId("shop", "T"))))
                .isTrue();
        assertThat(design().placement(table).collidesWith(design().placement(new TableId("shop", "u"))))
                .isFalse();
    }
}
