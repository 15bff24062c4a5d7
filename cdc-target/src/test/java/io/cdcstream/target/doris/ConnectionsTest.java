package io.cdcstream.target.doris;

import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.job.target.Sink;
import io.cdcstream.source.Secret;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.ClusterOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConnectionsTest extends DorisTestBase {
    private static Changes one(int id) {
        return new Changes().insert(row(id, id, "r"));
    }

    private void start(ClusterOptions options, Way way) {
        use(options);
        create(COLUMNS, APPENDING);
        job(way);
    }

    private List<URI> backend(String scheme) {
        return List.of(
                URI.create(scheme + "://" + doris.host() + ":" + doris.backend().httpPort()));
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "STAGED"})
    void goesOnWithAnotherFrontendAndAfterABackendRestart(Way way) {
        start(ClusterOptions.defaults().withFrontends(2).withVersion("3.0.5"), way);
        try (Sink sink = target.open(JOB, List.of(plan))) {
            sink.apply(one(1).batch(), "1");
            doris.frontend(0).stop();
            sink.apply(one(2).batch(), "2");
        }
        doris.backend().stop();
        assertRetries(() -> apply(one(3), "3"), "Doris");
        doris.backend().start();
        if (!settled().equals("3")) {
            apply(one(3), "3");
        }
        assertThat(rows()).containsExactly("1|1|r", "2|2|r", "3|3|r");
    }

    @Test
    void backendListGetsRoundAnInternalAddress() {
        start(ClusterOptions.defaults().withUnreachableBackendAddress(), Way.DIRECT);
        assertThatThrownBy(() -> apply(one(1), "1"))
                .hasMessageContaining("--doris-backend")
                .hasMessageNotContaining(doris.password())
                .hasMessageNotContaining("_stream_load");
        reconnect(config(1, backend("http"), ""));
        assertThat(settled()).isEqualTo("1");
        assertThat(rows()).containsExactly("1|1|r");
    }

    @Test
    void httpsNeedsTheCertificateAuthority() throws IOException {
        start(ClusterOptions.defaults().withHttps(), Way.DIRECT);
        assertRetries(() -> apply(one(1), "1"), "--doris-ca");
        reconnect(config(1, List.of(), Files.readString(doris.caCertificate())));
        assertThat(settled()).isEqualTo("1");
        assertThat(rows()).containsExactly("1|1|r");
    }

    @Test
    void passwordDoesNotFollowARedirectOutOfHttps() throws IOException {
        start(ClusterOptions.defaults().withHttps(ClusterOptions.Https.FRONTENDS), Way.DIRECT);
        String roots = Files.readString(doris.caCertificate());
        reconnect(config(1, List.of(), roots));
        assertRetries(() -> apply(one(1), "1"), "from HTTPS to plain HTTP");
        assertThat(doris.writes()).isEmpty();
        reconnect(config(1, backend("http"), roots));
        assertThat(settled()).isEqualTo("1");
    }

    /** The stand-in has no TLS on its SQL port, and MySQL's handshake is the same. */
    @Test
    void sqlPortVerifiesTheCertificate() throws IOException, SQLException {
        SourceServer mysql = TestDatabases.mysql();
        Function<String, Cluster> trusting = roots -> new Cluster(new DorisConfig(
                List.of(URI.create("mysql://" + mysql.host() + ":" + mysql.port())),
                List.of(),
                List.of(),
                mysql.user(),
                new Secret(mysql.password()),
                roots,
                true));
        try (Cluster right = trusting.apply(Files.readString(mysql.caCertificate()));
                Cluster wrong = trusting.apply(Files.readString(mysql.wrongCaCertificate()));
                Connection connection = right.connect();
                ResultSet cipher = connection.createStatement().executeQuery("SHOW STATUS LIKE 'Ssl_cipher'")) {
            assertThat(cipher.next() ? cipher.getString(2) : "").isNotEmpty();
            assertThatThrownBy(wrong::connect).hasMessageContaining("Cannot reach");

            // The driver cancels over a second connection, which has to verify the certificate too.
            Statement sleeping = connection.createStatement();
            FutureTask<Boolean> running = new FutureTask<>(() -> sleeping.execute("SELECT sleep(600)"));
            new Thread(running).start();
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                sleeping.cancel();
                return running.isDone();
            });
        }
    }

    @Test
    void refusesAWrongPasswordAndAnOldCluster() {
        DorisConfig right = config(1, List.of(), "");
        DorisConfig wrong = new DorisConfig(
                right.frontends(), right.http(), List.of(), right.user(), new Secret("hunter2"), "", false);
        assertThatThrownBy(() -> DorisTarget.open(wrong, folder))
                .hasMessageContaining("DORIS_PASSWORD")
                .hasMessageNotContaining("hunter2");
        use(ClusterOptions.defaults().withVersion("2.0.3"));
        assertThatThrownBy(() -> DorisTarget.open(config(1, List.of(), ""), folder))
                .hasMessageContaining("2.1 or later");
    }

    @Test
    void checkPassesAndLeavesNothing() throws IOException {
        List<ClusterCheck.Verdict> verdicts = new ArrayList<>();
        boolean passed = ClusterCheck.run(config(1, List.of(), ""), database, verdicts::add);
        assertThat(verdicts).hasSize(14).allMatch(ClusterCheck.Verdict::passed);
        assertThat(passed).isTrue();
        assertThat(tables()).isEmpty();
    }

    @Test
    void checkFailsWhereLoadsCannotArrive() throws IOException {
        use(ClusterOptions.defaults().withUnreachableBackendAddress());
        List<ClusterCheck.Verdict> verdicts = new ArrayList<>();
        assertThat(ClusterCheck.run(config(1, List.of(), ""), database, verdicts::add))
                .isFalse();
        assertThat(verdicts)
                .filteredOn(ClusterCheck.Verdict::passed)
                .extracting(ClusterCheck.Verdict::trial)
                .containsExactly("SQL port", "tables in " + database, "clean-up");
        assertThat(tables()).isEmpty();
    }
}
