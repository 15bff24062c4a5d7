package io.cdcstream.regression.suite;

import org.junit.jupiter.api.Tag;

/** The suites that take long in front of the stand-in, and of which the default run has the like. */
@Tag("long")
class LongStandInSuiteTest extends StandInSuiteTest {
    static boolean takes(String suite) {
        return suite.matches("database/((behaviors|tables)\\.test.*|columns\\.test on postgres|shards\\.test on mysql)"
                + "|(evolve|verify)/.* on postgres|mongodb/database.*");
    }

    @Override
    boolean runs(String suite) {
        return takes(suite);
    }
}
