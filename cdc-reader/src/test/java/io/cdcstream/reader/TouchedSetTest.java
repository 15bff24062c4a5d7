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
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TouchedSetTest {
    private static final TableId TABLE = new TableId("db", "../odd/name");

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} bytes of memory")
    @ValueSource(longs = {0, 1 << 20})
    void holdsExactlyWhatWasAdded(long memory) {
        try (TouchedSet set = new TouchedSet(folder, TABLE, memory)) {
            LongStream.range(0, 6000).forEach(n -> set.add(key(n % 3000 * 2)));

            assertThat(set.size()).isEqualTo(3000);
            assertThat(LongStream.range(0, 6000).filter(n -> set.contains(key(n)) != (n % 2 == 0)))
                    .isEmpty();
        }
    }

    @Test
    void forgetsKeysNewerThanTheCheckpoint() {
        try (TouchedSet set = new TouchedSet(folder, TABLE, 0)) {
            LongStream.range(0, 500).forEach(n -> set.add(key(n)));
            set.sync();
        }
        try (TouchedSet set = new TouchedSet(folder, TABLE, 0)) {
            set.restore(300);
            set.add(key(900));
            set.sync();
        }
        try (TouchedSet set = new TouchedSet(folder, TABLE, 0)) {
            set.restore(301);
            assertThat(LongStream.range(0, 1000).filter(n -> set.contains(key(n)) != (n < 300 || n == 900)))
                    .isEmpty();
            set.delete();
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void refusesToGoOnWithoutItsFile() {
        try (TouchedSet set = new TouchedSet(folder, TABLE, 0)) {
            assertThatThrownBy(() -> set.restore(1)).hasMessageContaining("is missing or cut short");
        }
    }

    private static RowKey key(long id) {
        Rows rows = new Rows(List.of(new Column("id", DataType.BIGINT, false)));
        rows.vector(0).appendLong(id);
        return RowKey.of(rows, 0, List.of(0));
    }
}
