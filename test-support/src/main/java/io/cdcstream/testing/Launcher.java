package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Starts servers of one build. */
interface Launcher {
    /** Gives a server that accepts logins. Settings are {@code name=value}, and win over the usual ones. */
    SourceServer start(List<String> settings) throws IOException;

    /** The build's own {@code mysql} client. */
    Optional<Path> mysqlClient();
}
