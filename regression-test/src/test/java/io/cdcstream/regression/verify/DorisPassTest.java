package io.cdcstream.regression.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class DorisPassTest extends PassTestBase {
    private static final String MARKS = "db1\\.cdc_marks.*";
    private static final String REMOVAL = "(?s)INSERT INTO `db1`.`t` .*`marks`.*";

    private DorisStandIn doris;

    @Override
    ServerProcess newServer() throws IOException {
        doris = DorisStandIn.start();
        return new ServerProcess(Build.launcher()).inFrontOf(doris);
    }

    @Override
    TestDatabase newSource() {
        return TestDatabases.postgres().newDatabase();
    }

    @Override
    List<String> scratchTables() {
        return doris.query("SHOW TABLES FROM db1").stream()
                .map(row -> row.get(0))
                .filter(name -> name.matches("cdc_(marks|check).*"))
                .toList();
    }

    @AfterEach
    void sentNothingUnknown() {
        assertThat(doris.pendingFaults()).isEmpty();
        assertThat(doris.unknownCalls()).isEmpty();
    }

    @AfterAll
    void stopDoris() {
        doris.close();
    }

    @Test
    void resyncBeginsAgainIfItsMarksAreEmptied() throws SQLException {
        createJob();
        drift();
        Hold hold = doris.holdAt(Step.BEFORE_STATEMENT, "(?s)SELECT count.*`marks`.*");
        sql.execute("RESYNC JOB j NOWAIT");
        hold.awaitArrival();
        scratchTables().forEach(table -> doris.execute("TRUNCATE TABLE db1." + table));
        hold.release();

        assertEqualAndHealthy();
        assertThat(server.log()).contains("begins again");
    }

    @Test
    void anAccountThatMayNotMakeScratchTablesIsRefusedAndItsJobGoesOn() throws SQLException {
        createJob();
        for (String verbs : List.of("CREATE|DROP", "DROP", "CREATE")) {
            doris.deny("(%s) TABLE .*".formatted(verbs));
            try {
                assertThatThrownBy(() -> sql.execute("VERIFY JOB j")).hasMessageContaining("Access denied");
                assertThatThrownBy(() -> sql.execute("RESYNC JOB j")).hasMessageContaining("Access denied");
                assertEqualAndHealthy();
            } finally {
                doris.heal();
            }
        }
    }

    @Test
    void resyncDoesNotVouchForATargetThatWasEmptiedAgainMeanwhile() {
        createJob();
        emptyTargetAndGoOn();
        throttle(4);
        sql.execute("RESYNC JOB j NOWAIT");
        until(
                "some rows are copied",
                () -> !sql.queryValue("SELECT count(*) FROM t").equals("0") && hasProgress("resync"));
        emptyTargetAndGoOn();
        throttle(10_000);
        sql.execute("WAIT JOB j TIMEOUT 120");

        assertThat(status("Warnings")).contains("The target was replaced");
    }

    private void emptyTargetAndGoOn() {
        doris.execute("TRUNCATE TABLE db1.t");
        assertThatThrownBy(() -> sql.execute("WAIT JOB j TIMEOUT 120")).hasMessageContaining("on_replaced_target");
        sql.execute("RESUME JOB j PROPERTIES ('on_replaced_target' = 'ignore')");
    }

    @Test
    void marksThatAreNotYetVisibleCostNoRow() throws SQLException {
        createJob();
        Hold hold = doris.holdAt(Step.AFTER_COMMIT, MARKS);
        sql.execute("RESYNC JOB j NOWAIT");
        hold.awaitArrival();
        doris.inject(Fault.PUBLISH_TIMEOUT, MARKS, 1);
        hold.release();
        until("the job waits for its marks", () -> status("ErrorMsg").contains("not visible"));
        assertThat(sql.queryValue("SELECT count(*) FROM t")).isEqualTo(Integer.toString(Churn.ROWS));
        doris.publish();

        assertEqualAndHealthy();
    }

    @Test
    void removalThatAKillLeftInDoubtIsSettledBeforeTheJobWritesOn() throws Exception {
        createJob();
        sql.execute("INSERT INTO t VALUES ('back', 0, 0), ('gone', 0, 0)");
        Hold hold = doris.holdAt(Step.BEFORE_STATEMENT, REMOVAL);
        inBackground(() -> sql.execute("VERIFY JOB j REPAIR"));
        hold.awaitArrival();
        server.kill();
        source.execute("INSERT INTO t VALUES ('back', 7, 7)");
        server.start();
        sql.execute("WAIT JOB j TIMEOUT 120");
        int writes = doris.writes().size();
        hold.release();
        until("the late INSERT has run", () -> doris.writes().size() > writes);

        assertThat(status("Warnings")).contains("has not finished");
        assertThat(counts("VERIFY JOB j")).containsExactly("0", "0", "0");
        assertEqualAndHealthy();
        assertNothingLeft();
    }
}
