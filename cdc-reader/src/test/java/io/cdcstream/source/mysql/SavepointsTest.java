package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SavepointsTest {
    @Test
    void aTransactionWithASavepointForEveryRowKeepsOnlyTheLatest() {
        Savepoints savepoints = new Savepoints();
        for (int row = 1; row <= 2 * Savepoints.REMEMBERED; row++) {
            savepoints.set("s" + row, row);
            savepoints.set("reused", row);
        }

        assertThat(savepoints.eventsBefore("s1")).isZero();
        assertThat(savepoints.eventsBefore("S15000")).isEqualTo(15_000);
        assertThat(savepoints.eventsBefore("reused")).isEqualTo(2 * Savepoints.REMEMBERED);
    }
}
