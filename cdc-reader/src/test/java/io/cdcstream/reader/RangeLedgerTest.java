package io.cdcstream.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RangeLedgerTest {
    @Test
    void finishedRangesMergeSoThatTheCheckpointStaysSmall() {
        Random random = new Random(1);
        RangeLedger ledger = new RangeLedger(List.of());
        List<KeyRange> reading = new ArrayList<>();
        for (int bound = 1; bound <= 250_000; bound++) {
            reading.add(ledger.shorten(ledger.claim(), List.of("" + bound)));
            if (reading.size() == 8) {
                ledger.finish(reading.remove(random.nextInt(8)));
            }
        }
        assertThat(ledger.finished()).hasSizeBetween(1, 8);

        reading.forEach(ledger::finish);
        assertThat(ledger.finished()).containsExactly(range("", "250000"));
        ledger.finish(ledger.claim());
        assertThat(ledger.complete()).isTrue();
    }

    @Test
    void aRestartReadsJustTheGaps() {
        RangeLedger ledger = new RangeLedger(List.of(range("b", "C"), range("d", "E")));

        assertThat(Stream.generate(ledger::claim).limit(4))
                .containsExactly(range("", "b"), range("C", "d"), range("E", ""), null);
    }

    private static KeyRange range(String from, String to) {
        return new KeyRange(from.isEmpty() ? List.of() : List.of(from), to.isEmpty() ? List.of() : List.of(to));
    }
}
