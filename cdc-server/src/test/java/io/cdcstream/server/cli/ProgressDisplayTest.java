package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.job.state.FailureCode;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.JobStatus.Health;
import io.cdcstream.job.status.JobStatus.State;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressDisplayTest {
    private static final long SECOND = 1_000_000_000;

    private final StringWriter shown = new StringWriter();

    @Test
    void aTerminalGetsABarWithRateAndTimeLeftThatIsRedrawn() {
        ProgressDisplay progress = progress(true);
        progress.show(copied(400_000), 0);
        progress.show(copied(500_000), 5 * SECOND);
        assertThat(shown.toString())
                .contains("\33[1F\33[J")
                .contains("j: █████░░░░░░░░░░░░░░░ 25%, 500,000 of ~2,000,000 rows, 20,000 rows/s, 1m 15s left\n");
    }

    @Test
    void aLogGetsALineForEachPhaseAndOtherwiseOneNowAndThen() {
        ProgressDisplay progress = progress(false);
        progress.show(copied(0), 0);
        progress.show(copied(10), SECOND);
        progress.show(copied(2_500_000), 5 * SECOND);
        progress.show(status(State.RUNNING, Health.OK, "", List.of()), 20 * SECOND);
        progress.show(status(State.RUNNING, Health.OK, "", List.of()), 30 * SECOND);
        assertThat(shown.toString().lines())
                .containsExactly(
                        "j: copying 0%, 0 of ~2,000,000 rows, 0 rows/s",
                        "j: copying, 2,500,000 rows, 500,000 rows/s", "j: following, 7 rows, 0 rows/s, lag 1.5 MB");
    }

    @Test
    void eachWarningAndErrorIsReportedOnce() {
        ProgressDisplay progress = progress(false);
        for (List<JobStatus> jobs : List.of(
                status(State.RUNNING, Health.MAY_DIFFER, "", List.of("Known.", "Odd.")),
                status(State.PENDING, Health.RETRYING, "Gone.", List.of("Odd.")),
                status(State.PAUSED, Health.PAUSED, "Bad. Mend it.", List.of("Odd.")))) {
            progress.show(jobs, 0);
            progress.show(jobs, 0);
        }
        assertThat(shown.toString().lines())
                .containsExactly(
                        "j: Warning: Odd.",
                        "j: following, 7 rows, 0 rows/s, lag 1.5 MB, target may differ",
                        "j will try again: Gone.",
                        "j: retrying, 7 rows",
                        "j is paused: Bad. Mend it.",
                        "j: paused, 7 rows");
    }

    private ProgressDisplay progress(boolean terminal) {
        return new ProgressDisplay(
                new Console(new PrintWriter(new StringWriter()), new PrintWriter(shown), terminal),
                job -> List.of("Known."));
    }

    private static List<JobStatus> copied(long rows) {
        return job(State.RUNNING, Health.OK, new JobStatus.Work(rows, 2_000_000, null), rows, -1, "", List.of());
    }

    @Test
    void countsTheTablesOfAJobOfMany() {
        JobStatus one = status(State.RUNNING, Health.OK, "", List.of()).get(0);
        JobStatus many = new JobStatus(
                1,
                "j",
                "shop",
                "db",
                one.state(),
                one.health(),
                one.phase(),
                null,
                one.lag(),
                one.totals(),
                null,
                null,
                List.of(),
                List.of(),
                Map.of(JobStatus.TablePhase.LOG, 3L, JobStatus.TablePhase.SNAPSHOT, 2L, JobStatus.TablePhase.LEFT, 1L));
        assertThat(JobLine.format(many, 0, false)).endsWith(", 3 of 5 tables done");
        assertThat(JobLine.format(one, 0, false)).doesNotContain("tables");
    }

    private static List<JobStatus> status(State state, Health health, String error, List<String> warnings) {
        return job(state, health, null, 7, 3 << 19, error, warnings);
    }

    private static List<JobStatus> job(
            State state, Health health, JobStatus.Work copy, long rows, long lag, String error, List<String> warnings) {
        JobStatus.Trouble trouble =
                error.isEmpty() ? null : new JobStatus.Trouble(FailureCode.INTERNAL_ERR, error, Instant.EPOCH);
        return List.of(new JobStatus(
                1,
                "j",
                "shop.t",
                "db.t",
                state,
                health,
                copy == null ? JobStatus.Phase.LOG : JobStatus.Phase.SNAPSHOT,
                copy,
                new JobStatus.Lag(0, lag, -1),
                new JobStatus.Totals(1, 0, 0, rows, rows, 0, 0, null, null),
                trouble,
                trouble,
                warnings,
                List.of(),
                Map.of(JobStatus.TablePhase.LOG, 1L)));
    }
}
