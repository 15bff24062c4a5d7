package io.cdcstream.regression.suite;

import io.cdcstream.testing.RealDoris;
import io.cdcstream.testing.doris.DorisCluster;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;

/** Skipped unless Docker answers or a setting names a cluster. */
class RealDorisSuiteTest extends DorisSuites {
    private RealDoris doris;

    @Override
    DorisCluster doris() throws IOException {
        doris = RealDoris.find();
        return doris;
    }

    @AfterAll
    void stopDoris() {
        if (doris != null) {
            doris.close();
        }
    }
}
