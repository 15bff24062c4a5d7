package io.cdcstream.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ColumnVectorTest {
    private final Random random = new Random(1);

    @Test
    void copyingARangeEqualsCopyingItsRows() {
        for (int round = 0; round < 2000; round++) {
            DataType type = round % 2 == 0 ? DataType.STRING : DataType.BIGINT;
            ColumnVector atOnce = new ColumnVector(type);
            ColumnVector oneByOne = new ColumnVector(type);
            for (int part = 0; part < 3; part++) {
                ColumnVector other = randomVector(type);
                int to = random.nextInt(other.size() + 1);
                int from = random.nextInt(to + 1);
                atOnce.appendFrom(other, from, to);
                IntStream.range(from, to).forEach(row -> oneByOne.appendFrom(other, row));
                int kept = Math.max(0, oneByOne.size() - random.nextInt(3));
                atOnce.truncate(kept);
                oneByOne.truncate(kept);

                assertThat(content(atOnce)).isEqualTo(content(oneByOne));
                assertThat(atOnce.byteSize()).isEqualTo(oneByOne.byteSize());
            }
        }
    }

    private ColumnVector randomVector(DataType type) {
        ColumnVector vector = new ColumnVector(type);
        for (int row = random.nextInt(20); row > 0; row--) {
            String text = Long.toString(random.nextLong(1000, 9999)).substring(random.nextInt(5));
            switch (random.nextInt(6)) {
                case 0 -> vector.appendNull();
                case 1 -> vector.appendAbsent();
                case 2 -> vector.appendUnrepresentable(text);
                default -> {
                    if (type.equals(DataType.STRING)) {
                        vector.appendText(text);
                    } else {
                        vector.appendLong(random.nextLong());
                    }
                }
            }
        }
        return vector;
    }

    private static List<String> content(ColumnVector vector) {
        return IntStream.range(0, vector.size())
                .mapToObj(row ->
                        vector.state(row) + ":" + (vector.hasText(row) ? vector.getText(row) : vector.format(row)))
                .toList();
    }
}
