package io.cdcstream.testing.doris;

import io.cdcstream.testing.SqlEndpoint;
import java.util.List;

/** The stand-in or a real cluster, as a SQL client and {@code serve --doris} see it. */
public interface DorisCluster extends SqlEndpoint {
    /** The options of {@code serve} and {@code check} that lead here. */
    List<String> commandLine();

    String password();
}
