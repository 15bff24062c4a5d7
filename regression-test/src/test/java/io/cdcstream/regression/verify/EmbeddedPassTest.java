package io.cdcstream.regression.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EmbeddedPassTest extends PassTestBase {
    @Override
    ServerProcess newServer() throws IOException {
        return new ServerProcess(Build.launcher());
    }

    @Override
    TestDatabase newSource() {
        return TestDatabases.mysql().newDatabase();
    }

    /** No statement shows them, so the file is opened while the server is down. */
    @Override
    List<String> scratchTables() {
        server.stop();
        SqlEndpoint file = () ->
                DriverManager.getConnection("jdbc:duckdb:" + server.dataFolder().resolve("embedded/tables.duckdb"));
        List<String> names = file.query("SELECT table_name FROM duckdb_tables()").stream()
                .map(row -> row.get(0))
                .toList();
        server.start();
        assertThat(names).contains("job_states");
        return names.stream().filter(name -> name.startsWith("cdc_")).toList();
    }

    @Test
    void aRepairOutlastsALostConnection() throws Exception {
        try (FaultProxy proxy = new FaultProxy(source.server())) {
            createJob("jdbc_url", proxy.jdbcUrl(source));
            drift();
            throttle(100);
            try (Churn churn = new Churn(source, 4)) {
                CompletableFuture<Void> cut = inBackground(() -> {
                    until("the REPAIR is under way", () -> hasProgress("repair") && churn.commits() > 0);
                    proxy.harmAll(FaultProxy.Harm.CUT);
                });
                assertThat(counts("VERIFY JOB j REPAIR").get(1))
                        .as("extra rows")
                        .isEqualTo("1");
                cut.join();
            }
            assertThat(server.log()).contains("REPAIR of job j begins its unfinished tables again");
            assertEqualAndHealthy();
        }
    }
}
