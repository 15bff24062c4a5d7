package io.cdcstream.regression.doris;

import static io.cdcstream.regression.doris.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills the server with a job on each route stopped at the same step, and expects exact targets after the restart. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DorisKillTest {
    /** These are stopped while they stage, when the others are stopped at their targets. */
    private static final List<Lane> STAGERS = Lane.pair("staging", Lane.Route.STAGED);

    private final DorisStandIn doris =
            DorisStandIn.start(ClusterOptions.defaults().withVersion("4.0.2"));
    private Rig rig;
    private Lanes lanes;

    /** The first kill falls on the copy, between its commit and the reply. */
    @BeforeAll
    void start() throws IOException {
        rig = Rig.start(doris);
        lanes = new Lanes(
                rig,
                Engine.POSTGRES,
                Stream.concat(Lane.all().stream(), STAGERS.stream()).toList());
        List<Hold> holds = lanes.holdAll(Step.AFTER_COMMIT);
        lanes.startJobs();
        killAt(holds, () -> {});
        lanes.awaitExact();
    }

    @AfterEach
    void targetsAreExact() {
        try {
            lanes.change();
            lanes.awaitExact();
            rig.assertClean();
        } finally {
            doris.heal();
        }
    }

    @AfterAll
    void stop() {
        try (Rig stopped = rig) {
            if (lanes != null) {
                lanes.close();
            }
            assertThat(stopped.stagingTables()).isEmpty();
        }
    }

    private void killAt(List<Hold> holds, Runnable whileDown) {
        holds.forEach(Hold::awaitArrival);
        rig.killAndRestart(() -> {
            holds.forEach(Hold::abort);
            whileDown.run();
        });
    }

    private String stagingTable(Lane lane) {
        return "cdc_stage_" + rig.status(lane, "Id");
    }

    private List<Hold> holdWrites(Step step) {
        return lanes.all().stream()
                .map(lane -> doris.holdAt(step, STAGERS.contains(lane) ? "db1." + stagingTable(lane) : lane.table()))
                .toList();
    }

    private List<Hold> holdStaging(List<Lane> some, Step step, String verb) {
        return some.stream()
                .map(lane -> doris.holdAt(step, verb + " TABLE .*" + stagingTable(lane) + ".*"))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"BEFORE_BEGIN", "BEFORE_COMMIT", "AFTER_COMMIT"})
    void killedDuringAWrite(Step step) {
        List<Hold> holds = holdWrites(step);
        lanes.change();
        killAt(holds, lanes::change);
    }

    @Test
    void killedWhileItsLoadsRunOnAndCommitAfterTheRestart() {
        List<Hold> holds = holdWrites(Step.BEFORE_COMMIT);
        lanes.change();
        holds.forEach(Hold::awaitArrival);
        rig.killAndRestart(lanes::change);
        assertThatThrownBy(() -> rig.execute("WAIT JOB direct_appending TIMEOUT 1"))
                .hasMessageContaining("timed out");
        holds.forEach(Hold::release);
    }

    @Test
    void killedAfterCreatingAndBeforeDroppingItsStagingTable() {
        List<Lane> droppers = Lane.pair("staged", Lane.Route.STAGED);
        List<Hold> holds = new ArrayList<>(holdStaging(STAGERS, Step.AFTER_STATEMENT, "CREATE"));
        List<Hold> created = holdStaging(droppers, Step.AFTER_STATEMENT, "CREATE");
        lanes.change();
        // A DROP also comes before each CREATE, and that is not the one to stop at.
        created.forEach(Hold::awaitArrival);
        holds.addAll(holdStaging(droppers, Step.BEFORE_STATEMENT, "DROP"));
        created.forEach(Hold::release);
        for (Lane lane : droppers) {
            // Waiting makes a job drop its staging table at once, and fails when the server is killed.
            new Thread(() -> assertThatThrownBy(() -> rig.execute("WAIT JOB " + lane))).start();
        }
        killAt(holds, () -> assertThat(rig.stagingTables()).hasSize(4));
    }

    @Test
    void killedAfterTruncatingItsTarget() {
        List<Hold> holds = lanes.all().stream()
                .map(lane -> doris.holdAt(Step.AFTER_STATEMENT, "TRUNCATE TABLE .*" + lane + ".*"))
                .toList();
        lanes.truncate();
        lanes.insert(10);
        killAt(holds, () -> {});
    }

    @ParameterizedTest(name = "{0}, so the user says {1}")
    @CsvSource({"AFTER_COMMIT, skip", "BEFORE_BEGIN, resend"})
    void d9DownForLongerThanDorisKeepsLabels(Step step, String decision) {
        List<Hold> holds = lanes.holdAll(step);
        lanes.change();
        killAt(holds, doris::expireLabels);
        for (Lane lane : lanes.all().stream().filter(lane -> !lane.keyed()).toList()) {
            until(lane + " asks what to do", () -> rig.status(lane, "Status").equals("PAUSED"));
            assertThat(rig.status(lane, "ErrorMsg")).contains("label", "on_unknown_load");
            rig.execute("RESUME JOB %s PROPERTIES ('on_unknown_load' = '%s')".formatted(lane, decision));
        }
    }

    /** PostgreSQL must not have been told that the waiting rows were safe. */
    @Test
    void p3KilledAndRestartedWhileDorisIsDown() {
        doris.frontend(0).stop();
        lanes.change();
        until(
                "a job has failed to write",
                () -> rig.server()
                        .query("SELECT Health FROM jobs('type' = 'insert')")
                        .contains(List.of("retrying")));
        rig.killAndRestart(lanes::change);
        doris.frontend(0).start();
    }
}
