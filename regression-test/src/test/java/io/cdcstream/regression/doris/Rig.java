package io.cdcstream.regression.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The real server in front of a stand-in, with the database {@code db1} in it. */
record Rig(DorisStandIn doris, ServerProcess server) implements SqlEndpoint, AutoCloseable {
    static final String DATABASE = "db1";

    static Rig start(DorisStandIn doris, String... options) throws IOException {
        doris.execute("CREATE DATABASE " + DATABASE);
        return new Rig(
                doris,
                new ServerProcess(Build.launcher(), options).inFrontOf(doris).start());
    }

    static void until(String state, BooleanSupplier holds) {
        await(state)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(90))
                .until(holds::getAsBoolean);
    }

    @Override
    public Connection connect() throws SQLException {
        return server.in(DATABASE).connect();
    }

    String status(Object job, String column) {
        return queryValue("SELECT %s FROM jobs('type' = 'insert') WHERE Name = '%s'".formatted(column, job));
    }

    /** Asks Doris itself. */
    List<String> stagingTables() {
        return doris.query("SHOW TABLES FROM " + DATABASE + " LIKE 'cdc_stage%'").stream()
                .map(row -> row.get(0))
                .toList();
    }

    void killAndRestart(Runnable meanwhile) {
        server.kill();
        meanwhile.run();
        server.start();
    }

    /** What must hold after any test. */
    void assertClean() {
        assertThat(doris.pendingFaults()).as("faults that never struck").isEmpty();
        assertThat(doris.unknownCalls()).isEmpty();
        String account = Base64.getEncoder().encodeToString((doris.user() + ":" + doris.password()).getBytes(UTF_8));
        assertThat(server.log() + server.query("SELECT * FROM tasks('type' = 'insert')"))
                .doesNotContain(doris.password(), account, "_stream_load?", "@" + doris.host() + ":");
    }

    @Override
    public void close() {
        server.close();
        doris.close();
    }
}
