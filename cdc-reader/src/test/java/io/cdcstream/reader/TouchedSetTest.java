package io.cdcstream.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableId;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TouchedSetTest {
    private static final TableId TABLE = new TableId("db", "t");
    private static final TableId OTHER = new TableId("db", "other");

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} bytes of memory")
    @ValueSource(longs = {0, 1 << 20})
    void holdsExactlyWhatWasAdded(long memory) {
        try (TouchedSet set = new TouchedSet(folder, memory)) {
            Map<TableId, TouchedSet.Keys> tables = set.restore(Map.of(TABLE, 0L, OTHER, 0L));
            LongStream.range(0, 6000).forEach(n -> tables.get(TABLE).add(key(n % 3000 * 2)));
            tables.get(OTHER).add(key(1));

            assertThat(tables.get(TABLE).size()).isEqualTo(3000);
            assertHolds(tables.get(TABLE), n -> n % 2 == 0);
            assertHolds(tables.get(OTHER), n -> n == 1);
        }
    }

    @Test
    void forgetsKeysNewerThanTheCheckpointAndThoseOfACopyThatBeginsAgain() {
        try (TouchedSet set = new TouchedSet(folder, 0)) {
            Map<TableId, TouchedSet.Keys> tables = set.restore(Map.of(TABLE, 0L, OTHER, 0L));
            LongStream.range(0, 500).forEach(n -> tables.values().forEach(keys -> keys.add(key(n))));
            set.sync();
        }
        try (TouchedSet set = new TouchedSet(folder, 0)) {
            set.restore(Map.of(TABLE, 300L, OTHER, 0L)).values().forEach(keys -> keys.add(key(900)));
            set.sync();
        }
        try (TouchedSet set = new TouchedSet(folder, 0)) {
            Map<TableId, TouchedSet.Keys> tables = set.restore(Map.of(TABLE, 301L, OTHER, 1L));
            assertHolds(tables.get(TABLE), n -> n < 300 || n == 900);
            assertHolds(tables.get(OTHER), n -> n == 900);
            set.delete();
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void refusesToGoOnWithoutItsFile() {
        try (TouchedSet set = new TouchedSet(folder, 0)) {
            assertThatThrownBy(() -> set.restore(Map.of(TABLE, 1L))).hasMessageContaining("is missing or cut short");
        }
    }

    private static void assertHolds(TouchedSet.Keys keys, LongPredicate expected) {
        assertThat(LongStream.range(0, 6000).filter(n -> keys.contains(key(n)) != expected.test(n)))
                .isEmpty();
    }

    private static RowKey key(long id) {
        Rows rows = new Rows(List.of(new Column("id", DataType.BIGINT, false)));
        rows.vector(0).appendLong(id);
        return RowKey.of(rows, 0, List.of(0));
    }
}
