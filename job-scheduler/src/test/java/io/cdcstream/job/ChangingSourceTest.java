package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job whose source restarts, is full, or gives way to another server. */
@Tag("long")
class ChangingSourceTest {
    @TempDir
    Path folder;

    private static List<String> moveTo(SourceServer server, Bench bench) {
        return bench.run("ALTER JOB j "
                + bench.mirror("jdbc_url=" + bench.url(server.port())).replaceFirst(".* DO ", ""));
    }

    private static void assertGoesOn(Bench bench, SourceServer server, String... rows) {
        bench.source.on(server).execute("INSERT INTO t VALUES (9, 'new')");
        bench.restart();
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder(rows);
        assertThat(bench.job("Health")).isEqualTo("ok");
    }

    @Test
    void alterJobTakesAReplicaOnceItsGtidsCoverThePosition() {
        TestDatabases.mysql().assume(Feature.GTID).assume(Feature.MYSQL_8);
        try (SourceServer primary = TestDatabases.start(Engine.MYSQL);
                SourceServer replica = TestDatabases.start(Engine.MYSQL, "server-id=2");
                Bench bench = new Bench(folder)) {
            replica.execute(("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s',"
                            + " SOURCE_PASSWORD = '%s', SOURCE_SSL = 1, SOURCE_AUTO_POSITION = 1")
                    .formatted(primary.host(), primary.port(), primary.user(), primary.password()));
            bench.run(bench.on(primary).mirror());
            catchUp(replica, primary);
            bench.source.execute("INSERT INTO t VALUES (3, 'read')");
            bench.catchUp();
            bench.run("PAUSE JOB j");
            bench.source.execute("INSERT INTO t VALUES (4, 'unread')");

            assertThatThrownBy(() -> moveTo(replica, bench)).hasMessageContaining(":" + replica.port());
            assertThat(bench.job("ExecuteSql")).contains(":" + primary.port());
            catchUp(replica, primary);
            moveTo(replica, bench);
            assertGoesOn(bench, replica, "1,a", "2,b", "3,read", "4,unread", "9,new");
        }
    }

    private static void catchUp(SourceServer replica, SourceServer primary) {
        String executed = primary.queryValue("SELECT @@GLOBAL.gtid_executed");
        replica.execute("START REPLICA");
        assertThat(replica.queryValue("SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 90)".formatted(executed)))
                .isEqualTo("0");
        replica.execute("STOP REPLICA");
    }

    @Test
    void alterJobTakesAServerWhoseSlotCoversThePosition() {
        try (SourceServer first = TestDatabases.start(Engine.POSTGRES, "autovacuum=off");
                Bench bench = new Bench(folder)) {
            bench.run(bench.on(first).mirror());
            bench.catchUp();
            bench.run("PAUSE JOB j");
            bench.source.execute("INSERT INTO t VALUES (3, 'unread')");
            try (SourceServer without = first.startCopy()) {
                bench.source
                        .on(without)
                        .execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
                assertThatThrownBy(() -> moveTo(without, bench))
                        .hasMessageContainingAll("no longer exists", "slot covers");
            }
            try (SourceServer second = first.startCopy()) {
                assertThat(moveTo(second, bench)).anyMatch(warning -> warning.contains("drop the replication slot"));
                assertGoesOn(bench, second, "1,a", "2,b", "3,unread", "9,new");
                assertThat(bench.run("DROP JOB j")).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSourceThatRestartsOrHasNoConnectionLeftIsWaitedFor(Engine engine) throws SQLException {
        boolean mysql = engine == Engine.MYSQL;
        try (SourceServer server = TestDatabases.start(engine);
                Bench bench = new Bench(folder).on(server)) {
            if (mysql) {
                server.execute(
                        "CREATE USER reader IDENTIFIED BY 'pw'",
                        "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader");
            } else {
                bench.source.execute(
                        "CREATE ROLE reader LOGIN REPLICATION PASSWORD 'pw'",
                        "GRANT CREATE ON DATABASE %s TO reader".formatted(bench.source.name()),
                        "ALTER TABLE t OWNER TO reader");
            }
            bench.run(bench.mirror("user=reader", "password=pw"));
            bench.catchUp();
            server.restart();
            bench.source.execute("INSERT INTO t VALUES (3, 'c')");
            bench.catchUp();

            bench.stop();
            try (Connection only = DriverManager.getConnection(bench.url(server.port()), "reader", "pw")) {
                server.execute(
                        mysql
                                ? "ALTER USER reader WITH MAX_USER_CONNECTIONS 1"
                                : "ALTER ROLE reader CONNECTION LIMIT 1");
                bench.source.execute("INSERT INTO t VALUES (4, 'd')");
                bench.start();
                bench.awaitJob("Health", "retrying");
                assertThat(bench.job("ErrorMsg")).contains("connections");
                assertThat(only.isValid(10)).isTrue();
            }
            server.execute(
                    mysql ? "ALTER USER reader WITH MAX_USER_CONNECTIONS 0" : "ALTER ROLE reader CONNECTION LIMIT -1");
            bench.catchUp();
            assertThat(bench.target.rows("keyed")).hasSize(4);
        }
    }

    @Test
    void dropJobGivesASilentSourceUpForNowAndHoldsUpNoOther() throws Exception {
        try (Bench bench = new Bench(folder).on(Engine.POSTGRES);
                FaultProxy proxy = new FaultProxy(bench.source.server())) {
            bench.run(bench.mirror("jdbc_url=" + proxy.jdbcUrl(bench.source)));
            bench.run(bench.append().replace("JOB j", "JOB k"));
            bench.catchUp();
            proxy.silenceNewConnections();
            proxy.harmAll(FaultProxy.Harm.SILENCE);

            CompletableFuture<List<String>> dropping = CompletableFuture.supplyAsync(() -> bench.run("DROP JOB j"));
            await().atMost(Bench.PATIENCE).until(() -> bench.scheduler().jobs().size() == 1);
            assertThat(bench.run("DROP JOB k")).isEmpty();
            assertThat(dropping.get()).singleElement().asString().contains("may be left", "goes on trying");
            assertThat(bench.sourceObjects()).hasSize(2);

            proxy.heal();
            await().atMost(Bench.PATIENCE)
                    .until(() -> bench.sourceObjects().isEmpty()
                            && bench.storedJobs().isEmpty());
        }
    }
}
