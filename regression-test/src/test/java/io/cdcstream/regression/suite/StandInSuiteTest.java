package io.cdcstream.regression.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.doris.DorisCluster;
import io.cdcstream.testing.doris.DorisStandIn;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;

class StandInSuiteTest extends DorisSuites {
    private final DorisStandIn doris = DorisStandIn.start();
    private int unknownCallsBefore;

    @Override
    DorisCluster doris() {
        return doris;
    }

    @Override
    boolean runs(String suite) {
        return super.runs(suite) && !LongStandInSuiteTest.takes(suite);
    }

    /** A job may work round a call that the stand-in refused, and so hide it. */
    @AfterEach
    void everyCallWasKnown() {
        List<String> unknown =
                doris.unknownCalls().stream().skip(unknownCallsBefore).toList();
        unknownCallsBefore += unknown.size();
        assertThat(unknown).isEmpty();
        assertThat(server.log()).doesNotContain(doris.password());
    }

    @AfterAll
    void stopDoris() {
        doris.close();
    }
}
