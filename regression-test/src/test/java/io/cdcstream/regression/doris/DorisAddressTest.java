package io.cdcstream.regression.doris;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Fault;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Clusters that are reached over TLS, or whose own addresses are of no use outside. */
class DorisAddressTest {
    @Test
    void httpsWithAListOfBackendsOneOfWhichIsDown() throws IOException {
        ClusterOptions options = ClusterOptions.defaults().withHttps().withUnreachableBackendAddress();
        DorisStandIn doris = DorisStandIn.start(options);
        String backends = "https://%1$s:%2$s,https://%1$s:%3$d"
                .formatted(
                        doris.host(),
                        doris.query("SHOW BACKENDS").get(0).get(3),
                        doris.backend().httpPort());
        try (Rig rig = Rig.start(
                        doris,
                        "--doris-tls",
                        "--doris-ca",
                        doris.caCertificate().toString(),
                        "--doris-backend",
                        backends);
                Lanes lanes = new Lanes(rig, Engine.MYSQL, Lane.all())) {
            lanes.startJobs().awaitExact();
            doris.inject(Fault.LOSE_REPLY_AFTER_COMMIT, "db1.direct_appending", 1);
            lanes.change();
            lanes.awaitExact();
            rig.assertClean();
        }
    }

    @Test
    void redirectToAnInternalAddressNamesTheOptionAndNotThePassword() throws IOException {
        Lane lane = Lane.all().get(0);
        try (Rig rig = Rig.start(DorisStandIn.start(ClusterOptions.defaults().withUnreachableBackendAddress()));
                Lanes lanes = new Lanes(rig, Engine.MYSQL, List.of(lane))) {
            lanes.startJobs();
            Rig.until("the job fails", () -> !rig.status(lane, "ErrorMsg").isEmpty());
            assertThat(rig.status(lane, "ErrorMsg"))
                    .contains("--doris-backend")
                    .doesNotContain(rig.doris().password());
            rig.assertClean();
        }
    }
}
