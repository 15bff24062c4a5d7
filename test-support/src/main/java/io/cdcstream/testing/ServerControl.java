package io.cdcstream.testing;

import java.io.IOException;
import java.util.List;
import org.opentest4j.TestAbortedException;

/** The hold that a {@link SourceServer} has on its process. */
interface ServerControl {
    /** Also deletes the server's data. */
    void stop();

    /** Returns once the old process has gone. */
    default void restart(String signal) {
        throw new TestAbortedException("Only a server that runs outside Docker can be restarted");
    }

    /** Starts another PostgreSQL server on a copy of this one's files. */
    default SourceServer copy(boolean standby, List<String> settings) throws IOException {
        throw new TestAbortedException("Only a server that runs outside Docker can be copied");
    }
}
