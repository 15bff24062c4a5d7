package io.cdcstream.job.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.reader.ReaderOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchBudgetTest {
    @Test
    void staysNearAQuarterOfTheHeapAsJobsStart() {
        long heap = 512L << 20;
        BatchBudget budget = new BatchBudget(heap);
        List<Long> sizes = new ArrayList<>();
        for (int job = 0; job < 500; job++) {
            budget.join();
            sizes.add(budget.batchBytes());
            sizes.replaceAll(size -> budget.outdates(size) ? budget.batchBytes() : size);
            assertThat(3 * sizes.stream().mapToLong(size -> size).sum()).isLessThan(heap * 6 / 10);
        }
        IntStream.range(1, 500).forEach(job -> budget.leave());
        assertThat(budget.outdates(sizes.get(0))).isTrue();
        assertThat(budget.batchBytes()).isEqualTo(ReaderOptions.DEFAULT_BATCH_BYTES);
    }
}
