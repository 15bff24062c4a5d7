package io.cdcstream.target;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.RowKey;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeySetTest {
    private static final List<Column> COLUMNS =
            List.of(new Column("n", DataType.BIGINT, true), new Column("t", DataType.STRING, true));
    private static final List<Integer> KEY = List.of(0, 1);

    private final Random random = new Random(1);

    @Test
    void tellsKeysApartAsRowKeyDoes() {
        for (int count : List.of(1, 2, 3, 50, 5000)) {
            KeySet set = new KeySet(2 * count);
            Set<RowKey> model = new HashSet<>();
            for (Rows rows : List.of(randomRows(count), randomRows(count))) {
                KeySet.Keys keys = new KeySet.Keys(rows, KEY);
                for (int row = 0; row < count; row++) {
                    RowKey key = RowKey.of(rows, row, KEY);
                    assertThat(set.contains(keys, row)).isEqualTo(model.contains(key));
                    assertThat(set.add(keys, row)).isEqualTo(model.add(key));
                }
            }
        }
    }

    /** With NULL beside 0 and the empty text, and texts that hash alike. */
    private Rows randomRows(int count) {
        Rows rows = new Rows(COLUMNS);
        for (int row = 0; row < count; row++) {
            switch (random.nextInt(4)) {
                case 0 -> rows.vector(0).appendNull();
                case 1 -> rows.vector(0).appendUnrepresentable("0");
                default -> rows.vector(0).appendLong(random.nextInt(1 + count / 4));
            }
            switch (random.nextInt(4)) {
                case 0 -> rows.vector(1).appendNull();
                case 1 -> rows.vector(1).appendText("\0".repeat(random.nextInt(3)));
                default -> rows.vector(1).appendText("é" + random.nextInt(3));
            }
        }
        return rows;
    }
}
