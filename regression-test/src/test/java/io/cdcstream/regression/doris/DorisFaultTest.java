package io.cdcstream.regression.doris;

import static io.cdcstream.regression.doris.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import io.cdcstream.testing.doris.Write;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Doris fails in each way that it can, under a job on each route, and the jobs recover unaided. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DorisFaultTest {
    private static final String STAGING = "db1.cdc_stage_.*";

    private final DorisStandIn doris = DorisStandIn.start(
            ClusterOptions.defaults().withVersion("3.0.8").withFrontends(2).withMaxBodyBytes(20_000));
    private Rig rig;
    private Lanes lanes;
    private int writesBefore;

    @BeforeAll
    void start() throws IOException {
        rig = Rig.start(doris);
        lanes = new Lanes(rig, Engine.MYSQL, Lane.all()).startJobs();
        lanes.awaitExact();
    }

    @BeforeEach
    void countWrites() {
        writesBefore = doris.writes().size();
    }

    @AfterEach
    void targetsAreExact() {
        try {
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

    private List<Write> writes(Lane lane) {
        return doris.writes().stream()
                .skip(writesBefore)
                .filter(write -> write.table().equals(lane.table()) && write.rows() > 0)
                .toList();
    }

    private void inject(Fault fault, int times) {
        lanes.all().forEach(lane -> doris.inject(fault, lane.table(), times));
    }

    private void awaitRetrying() {
        lanes.all()
                .forEach(lane -> until(
                        lane + " says that it is retrying",
                        () -> rig.status(lane, "Health").equals("retrying")));
    }

    @Test
    void eachJobTakesItsRoute() {
        lanes.change();
        lanes.awaitExact();
        for (Lane lane : lanes.all()) {
            assertThat(writes(lane)).isNotEmpty().allSatisfy(write -> {
                assertThat(write.kind() == Write.Kind.INSERT).isEqualTo(lane.route() == Lane.Route.STAGED);
                assertThat(write.headers().containsKey("columns")).isEqualTo(lane.route() == Lane.Route.COLUMNS);
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOSE_REPLY_BEFORE_COMMIT", "LOSE_REPLY_AFTER_COMMIT", "FAIL_AFTER_COMMIT"})
    void d9ReplyIsLostOrWrong(Fault fault) {
        inject(fault, 1);
        doris.inject(fault, STAGING, 2);
        lanes.change();
    }

    @ParameterizedTest
    @EnumSource(names = {"TOO_MANY_VERSIONS", "TOO_MANY_TRANSACTIONS"})
    void d8DorisPushesBack(Fault fault) {
        inject(fault, 1);
        lanes.change();
        until("every job has been refused", () -> doris.pendingFaults().isEmpty());
        lanes.change();
    }

    @Test
    void d8BackendRestartsDuringTheLoads() {
        List<Hold> holds = lanes.holdAll(Step.BEFORE_COMMIT);
        lanes.change();
        holds.forEach(Hold::awaitArrival);
        doris.backend().stop();
        holds.forEach(Hold::release);
        awaitRetrying();
        doris.backend().start();
    }

    @Test
    void d10TransactionIsLargerThanALoadMayBe() {
        lanes.insert(2000);
        lanes.awaitExact();
        assertThat(doris.writes())
                .extracting(Write::outcome)
                .anyMatch(outcome -> outcome.contains("body exceed max size"));
        lanes.all().stream()
                .filter(lane -> lane.route() != Lane.Route.STAGED)
                .forEach(lane -> assertThat(writes(lane)).hasSizeGreaterThan(2));
        lanes.truncate();
        lanes.insert(20);
    }

    @Test
    void d10CopyIsLargerThanALoadMayBe() {
        try (Lanes copies = new Lanes(rig, Engine.MYSQL, Lane.pair("copy", Lane.Route.DIRECT))) {
            copies.insert(2000);
            copies.startJobs().awaitExact();
            copies.all().forEach(lane -> assertThat(writes(lane)).hasSizeGreaterThan(2));
        }
    }

    @Test
    void publishTimesOutAndWaitJobDoesNotReturnEarly() {
        inject(Fault.PUBLISH_TIMEOUT, 1);
        lanes.change();
        lanes.all()
                .forEach(lane ->
                        until("a commit into " + lane, () -> !writes(lane).isEmpty()));
        lanes.all().parallelStream()
                .forEach(lane -> assertThatThrownBy(() -> rig.execute("WAIT JOB %s TIMEOUT 1".formatted(lane)))
                        .hasMessageContaining("timed out"));
        doris.publish();
    }

    /** An INSERT that ran now would succeed on no rows, and use up its label. */
    @Test
    void stagedRowsBecomeVisibleLate() {
        doris.inject(Fault.PUBLISH_TIMEOUT, STAGING, 2);
        lanes.change();
        until("both staging loads are committed", () -> doris.pendingFaults().isEmpty());
        assertThatThrownBy(() -> rig.execute("WAIT JOB staged_appending TIMEOUT 1"))
                .hasMessageContaining("timed out");
        doris.publish();
    }

    @ParameterizedTest(name = "and then commits: {0}")
    @ValueSource(booleans = {true, false})
    void connectionBreaksWhileTheLabelIsRunning(boolean commits) {
        List<Hold> holds = lanes.holdAll(Step.BEFORE_COMMIT);
        lanes.change();
        holds.forEach(Hold::dropConnection);
        lanes.change();
        assertThatThrownBy(() -> rig.execute("WAIT JOB direct_keyed TIMEOUT 1")).hasMessageContaining("timed out");
        holds.forEach(commits ? Hold::release : Hold::abort);
    }

    /** The copy that was held up arrives after the job has sent it again and gone on to newer rows. */
    @Test
    void requestThatWasGivenUpArrivesLate() {
        List<Hold> holds = lanes.holdAll(Step.BEFORE_BEGIN);
        lanes.change();
        holds.forEach(Hold::dropConnection);
        lanes.change();
        lanes.awaitExact();
        int ended = doris.writes().size();
        holds.forEach(Hold::release);
        until("the late copies have ended", () -> doris.writes().size() >= ended + holds.size());
        assertThat(doris.writes().subList(ended, ended + holds.size()))
                .allMatch(write -> write.outcome().contains("has already been used"));
    }

    @Test
    void eachFrontendGoesDownInTurn() {
        for (int frontend = 0; frontend < 2; frontend++) {
            List<Hold> holds = lanes.holdAll(Step.AFTER_COMMIT);
            lanes.change();
            holds.forEach(Hold::awaitArrival);
            doris.frontend(frontend).stop();
            holds.forEach(Hold::abort);
            lanes.change();
            lanes.awaitExact();
            assertThat(rig.queryValue("SELECT count(*) FROM direct_keyed")).isNotEqualTo("0");
            doris.frontend(frontend).start();
        }
    }
}
