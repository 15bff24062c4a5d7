package io.cdcstream.regression.suite;

import io.cdcstream.testing.RealDoris;
import io.cdcstream.testing.doris.DorisCluster;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf(
        value = "io.cdcstream.testing.RealDoris#isAvailable",
        disabledReason = "No real Doris: start Docker, or set CDC_TEST_DORIS to a frontend's HOST:PORT.")
class RealDorisSuiteTest extends DorisSuites {
    private RealDoris doris;

    @Override
    DorisCluster doris() throws IOException {
        doris = RealDoris.open();
        return doris;
    }

    @AfterAll
    void stopDoris() {
        if (doris != null) {
            doris.close();
        }
    }
}
