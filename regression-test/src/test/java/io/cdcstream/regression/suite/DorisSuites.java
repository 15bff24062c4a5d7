package io.cdcstream.regression.suite;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.doris.DorisCluster;
import java.io.IOException;
import java.util.regex.Pattern;

/** The suites that are about a target, in front of some Doris. */
abstract class DorisSuites extends SuiteTest {
    private static final Pattern TARGET_SUITES = Pattern.compile(
            "(manual|values|doris|database|evolve|verify)/.*|mongodb/(job|database).*|alter/(offset|select)\\.test on mysql|jobs/(appending|deletes|filter-ratio|odd-names|target-key|truncate|where-and-expressions)\\.test.*");

    abstract DorisCluster doris() throws IOException;

    @Override
    ServerProcess newServer(String... options) throws IOException {
        DorisCluster doris = doris();
        return super.newServer(options).inFrontOf(doris);
    }

    @Override
    boolean runs(String suite) {
        return TARGET_SUITES.matcher(suite).matches();
    }
}
