package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What creating and dropping jobs leaves on the source and in the data folder. */
class JobLifecycleTest {
    private Bench bench;

    @BeforeEach
    void open(@TempDir Path folder) {
        bench = new Bench(folder).on(Engine.POSTGRES);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private void assertNothingIsLeft() {
        assertThat(bench.scheduler().jobs()).isEmpty();
        assertThat(bench.storedJobs()).isEmpty();
        assertThat(bench.target.jobsWithState()).isEmpty();
        assertThat(bench.sourceObjects()).isEmpty();
    }

    @Test
    void dropRemovesAllButTheRows() {
        bench.run(bench.mirror());
        bench.catchUp();
        String id = bench.job("Id");
        assertThat(bench.sourceObjects()).containsExactly("doris_cdc_" + id, "doris_pub_" + id);
        assertThatThrownBy(() -> bench.run(bench.mirror("table=absent"))).hasMessageContaining("job name exist");

        assertThat(bench.run("DROP JOB j")).isEmpty();
        assertNothingIsLeft();
        assertThat(bench.target.rows("keyed")).hasSize(2);
        assertThatThrownBy(() -> bench.run("DROP JOB j")).hasMessageContaining("job not exist");
        assertThat(bench.run("DROP JOB IF EXISTS j")).isEmpty();
    }

    @Test
    void aUsersSlotServesOneJobAndIsNeverDropped() {
        String slot = bench.source.name();
        bench.source.execute(
                "CREATE PUBLICATION a_pub FOR TABLE t",
                "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
        String create = bench.mirror("slot_name=" + slot, "publication_name=a_pub");
        bench.run(create);
        bench.restart();
        assertThatThrownBy(() -> bench.run(create.replace("JOB j", "JOB k")))
                .hasMessageContaining("already used by job j");
        bench.run("DROP JOB j");
        assertThat(bench.sourceObjects()).containsExactlyInAnyOrder("a_pub", slot);
    }

    @Test
    void explainCreatesNothing() {
        assertThat(String.join("\n", bench.run("EXPLAIN " + bench.append())))
                .contains(
                        "public.t",
                        "name STRING <- `name`",
                        "Keeps rows in memory.",
                        "LEAST GRANTS",
                        "GRANT SELECT",
                        "deletes are not applied");
        assertNothingIsLeft();
    }

    @Test
    void reportsTheSourceAndTheStatementTogether() {
        assertThatThrownBy(
                        () -> bench.run(bench.mirror("slot_name=absent").replace("SELECT id, name", "SELECT id, nam")))
                .hasMessageContainingAll("2 problems", "replication slot does not exist", "Unknown column 'nam'");
        assertThatThrownBy(() -> bench.run(bench.mirror("table=absent").replace("INTO keyed", "INTO nowhere")))
                .hasMessageContainingAll("2 problems", "Table does not exist", "Unknown table db.nowhere");
        assertThatThrownBy(() -> bench.run(bench.mirror("ssl_mode=x")
                        .replace("JOB j", "JOB inner_j PROPERTIES ('max_interval'='5s', 'a'='1', 'session.b'='1')")))
                .hasMessageContainingAll(
                        "inner_", "'max_interval': 5s", "Invalid properties", "Invalid session variable", "ssl_mode");
        assertNothingIsLeft();
    }

    @Test
    void dropSaysWhatIsLeftAndALaterStartRemovesIt() {
        String role = bench.source.name() + "_role";
        bench.source.execute("CREATE ROLE " + role + " SUPERUSER LOGIN PASSWORD 'hunter2'");
        bench.run(bench.mirror("user=" + role, "password=hunter2"));
        String id = bench.job("Id");
        bench.source.execute("ALTER ROLE " + role + " NOLOGIN");

        assertThat(bench.run("DROP JOB j"))
                .singleElement()
                .asString()
                .contains(
                        "pg_drop_replication_slot('doris_cdc_" + id + "')",
                        "DROP PUBLICATION IF EXISTS doris_pub_" + id)
                .doesNotContain("hunter2");
        bench.stop();
        assertThat(bench.sourceObjects()).hasSize(2);

        bench.source.execute("ALTER ROLE " + role + " LOGIN");
        bench.start();
        await().atMost(Bench.PATIENCE).untilAsserted(this::assertNothingIsLeft);
    }

    @Test
    void aCreateThatIsCancelledHalfWayLeavesNothing() throws SQLException {
        try (Connection blocker = bench.source.connect()) {
            // An open write transaction holds up the making of a slot.
            blocker.setAutoCommit(false);
            blocker.createStatement().execute("INSERT INTO t VALUES (3, 'c')");
            FutureTask<List<String>> create = new FutureTask<>(() -> bench.run(bench.mirror()));
            Thread thread = new Thread(create);
            thread.start();
            await().atMost(Bench.PATIENCE).until(() -> !bench.sourceObjects().isEmpty());
            assertThat(bench.storedJobs()).as("the recorded intent").hasSize(1);

            thread.interrupt();
            assertThatThrownBy(create::get).hasMessageContaining("cancelled");
        }
        await().atMost(Bench.PATIENCE).untilAsserted(this::assertNothingIsLeft);
    }
}
