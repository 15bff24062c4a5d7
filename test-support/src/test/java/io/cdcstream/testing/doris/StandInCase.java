package io.cdcstream.testing.doris;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A stand-in with the database {@code d}, new for each test. */
abstract class StandInCase {
    final DorisStandIn doris =
            DorisStandIn.start(ClusterOptions.defaults().withFrontends(2).withMaxBodyBytes(1000));

    @BeforeEach
    void createDatabase() {
        doris.execute("CREATE DATABASE d");
    }

    @AfterEach
    void close() {
        doris.close();
    }

    void keyed(String columns, String... rest) {
        doris.execute("CREATE TABLE d.t (%s) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) %s"
                .formatted(columns, String.join(" ", rest)));
    }

    String rows() {
        return doris.query("SELECT * FROM d.t ORDER BY 1").toString();
    }

    RawHttp.Answer load(String lines, String... headers) throws IOException {
        return RawHttp.load(doris, lines, headers);
    }
}
