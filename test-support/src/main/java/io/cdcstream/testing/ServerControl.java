package io.cdcstream.testing;

import org.opentest4j.TestAbortedException;

/** The hold that a {@link SourceServer} has on its process. */
interface ServerControl {
    /** Also deletes the server's data. */
    void stop();

    /** Returns once the old process has gone. */
    default void restart(String signal) {
        throw new TestAbortedException("Only a server that runs outside Docker can be restarted");
    }
}
