package io.cdcstream.target.doris;

import static io.cdcstream.target.embedded.Changes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.target.Sink;
import io.cdcstream.target.embedded.Changes;
import io.cdcstream.testing.doris.ClusterOptions;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import io.cdcstream.testing.doris.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Mostly into an appending table, where a batch that is written twice shows. */
class ExactlyOnceTest extends DorisTestBase {
    private static Changes one(int id) {
        return new Changes().insert(row(id, id, "r"));
    }

    private void start(Way way, String key) {
        create(COLUMNS, key);
        job(way);
        apply(one(1), "1");
    }

    private CompletableFuture<Void> applyInBackground(Changes changes, String state) {
        return CompletableFuture.runAsync(() -> apply(changes, state), task -> new Thread(task).start());
    }

    /** Leaves the folder as a crash at that step of the second batch would, and the call still at its hold. */
    private Hold cutOffAt(Step step) {
        Hold hold = doris.holdAt(step, table());
        CompletableFuture<Void> running = applyInBackground(one(2), "2");
        hold.awaitArrival();
        target.interrupt(JOB);
        assertThatThrownBy(running::join).hasMessageContaining("cancelled");
        assertThat(target.recover(JOB)).contains("1");
        return hold;
    }

    private void awaitLabelState(String state) {
        String label = ((io.cdcstream.target.doris.Step.Write)
                        Ledger.read(folder.resolve("7")).intent.parts.get(0).first())
                .label();
        await().until(() -> doris.labelState(database, label).equals(state));
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "STAGED"})
    void lostAndMisleadingRepliesRepeatNothing(Way way) {
        start(way, APPENDING);
        int id = 1;
        for (Fault fault :
                List.of(Fault.LOSE_REPLY_BEFORE_COMMIT, Fault.LOSE_REPLY_AFTER_COMMIT, Fault.FAIL_AFTER_COMMIT)) {
            doris.inject(fault, table(), 1);
            if (way == Way.STAGED) {
                doris.inject(fault, database + ".cdc_stage_7", 1);
            }
            apply(one(++id));
        }
        assertThat(rows()).containsExactly("1|1|r", "2|2|r", "3|3|r", "4|4|r");
    }

    @ParameterizedTest
    @CsvSource({"DIRECT, t", "STAGED, t", "STAGED, cdc_stage_7"})
    void waitsUntilACommitIsVisible(Way way, String delayed) {
        start(way, APPENDING);
        doris.inject(Fault.PUBLISH_TIMEOUT, database + "." + delayed, 1);
        int writes = doris.writes().size();
        CompletableFuture<Void> running = applyInBackground(one(2), "2");
        await().until(() -> doris.writes().stream()
                .skip(writes)
                .anyMatch(write -> write.table().endsWith("." + delayed)));
        assertThat(target.recover(JOB)).contains("1");
        doris.publish();
        running.join();
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
    }

    @ParameterizedTest
    @CsvSource({
        "DIRECT, BEFORE_BEGIN, false", "DIRECT, BEFORE_BEGIN, true", "DIRECT, BEFORE_COMMIT, false",
                "DIRECT, BEFORE_COMMIT, true",
        "DIRECT, AFTER_COMMIT, false", "STAGED, BEFORE_BEGIN, false", "STAGED, BEFORE_COMMIT, true",
                "STAGED, AFTER_COMMIT, false"
    })
    void batchThatWasCutOffIsWrittenOnce(Way way, Step step, boolean goesOn) {
        start(way, APPENDING);
        Hold hold = cutOffAt(step);
        if (goesOn) {
            hold.release();
        } else {
            hold.abort();
        }
        await().ignoreExceptions().until(() -> settled().equals("2"));
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
        assertThat(tables()).containsExactly("t");
    }

    @Test
    void veryFirstBatchNeedsNoDecision() {
        create(COLUMNS, APPENDING);
        job(Way.DIRECT);
        apply(new Changes(), "1");
        cutOffAt(Step.BEFORE_BEGIN).abort();
        assertThat(settled()).isEqualTo("2");
        assertThat(rows()).containsExactly("2|2|r");
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "STAGED"})
    void keyedTargetReplaysAnExpiredLabel(Way way) {
        start(way, KEYED);
        cutOffAt(Step.AFTER_COMMIT).abort();
        doris.expireLabels();
        assertThat(settled()).isEqualTo("2");
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
    }

    @ParameterizedTest
    @CsvSource({
        "DIRECT, AFTER_COMMIT, skip",
        "DIRECT, BEFORE_COMMIT, resend",
        "STAGED, AFTER_COMMIT, skip",
        "STAGED, BEFORE_COMMIT, resend"
    })
    void appendingTargetAsksAboutAnExpiredLabel(Way way, Step step, String answer) {
        start(way, APPENDING);
        assertThatThrownBy(() -> target.decide(JOB, "on_unknown_load", answer))
                .hasMessageContaining("nothing to decide");
        cutOffAt(step).abort();
        awaitLabelState(answer.equals("skip") ? "VISIBLE" : "ABORTED");
        doris.expireLabels();
        for (int resumes = 0; resumes < 2; resumes++) {
            assertPauses(
                    new Changes(), "has forgotten", "on_unknown_load", way == Way.DIRECT ? ".jsonl" : "cdc_stage_7");
        }
        assertThatThrownBy(() -> target.decide(JOB, "on_unknown_load", "maybe")).hasMessageContaining("resend or skip");
        target.decide(JOB, "on_unknown_load", answer);
        assertThat(settled()).isEqualTo("2");
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
        assertThat(target.warnings(JOB)).isEmpty();
    }

    @Test
    void stagingTableThatIsDroppedMidwayIsMadeAnew() {
        start(Way.STAGED, APPENDING);
        Hold hold = doris.holdAt(Step.BEFORE_STATEMENT, "SELECT .*" + database + ".*cdc_stage_7.*");
        CompletableFuture<Void> running = applyInBackground(one(2), "2");
        hold.awaitArrival();
        doris.execute("DROP TABLE " + database + ".cdc_stage_7");
        hold.release();
        assertThatThrownBy(running::join).hasMessageContaining("made anew");
        apply(one(2), "2");
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
    }

    @Test
    void stagedRowsThatVanishedAreReadAgain() {
        start(Way.STAGED, APPENDING);
        cutOffAt(Step.BEFORE_BEGIN).abort();
        doris.execute("TRUNCATE TABLE " + database + ".cdc_stage_7");
        assertRetries(this::settled, "are gone");
        assertThat(settled()).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({"DIRECT, true, false", "DIRECT, true, true", "DIRECT, false, false", "STAGED, false, false"})
    void restoredFolderReusesNoLabel(Way way, boolean keyed, boolean expired) throws IOException {
        start(way, keyed ? KEYED : APPENDING);
        Path ledger = folder.resolve("7/ledger.json");
        byte[] backup = Files.readAllBytes(ledger);
        apply(one(2), "2");
        PrivateFiles.write(ledger, backup);
        if (expired) {
            doris.expireLabels();
        }
        Changes again = one(2).insert(row(3, 3, "r"));
        if (!keyed) {
            assertPauses(again, "restore from a backup", "on_unknown_load");
            target.decide(JOB, "on_unknown_load", "resend");
        }
        apply(again, "3");
        assertThat(rows()).hasSize(keyed ? 3 : 4).contains("3|3|r");
        assertThat(target.warnings(JOB)).hasSize(keyed ? 0 : 1);
        assertThat(doris.writes().stream()
                        .filter(write -> write.table().equals(table()))
                        .map(Write::label))
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"DIRECT, TOO_MANY_VERSIONS", "STAGED, TOO_MANY_VERSIONS", "DIRECT, TOO_MANY_TRANSACTIONS"})
    void overloadIsWaitedOutHoweverLongItLasts(Way way, Fault fault) {
        start(way, APPENDING);
        doris.inject(fault, table(), 3);
        assertRetries(() -> apply(one(2), "2"), "fewer, larger loads");
        assertRetries(this::settled, "fewer, larger loads");
        assertRetries(this::settled, "fewer, larger loads");
        doris.expireLabels();
        assertThat(settled()).isEqualTo("2");
        assertThat(rows()).containsExactly("1|1|r", "2|2|r");
        try (Sink sink = target.open(JOB, List.of(plan))) {
            long began = System.nanoTime();
            sink.apply(one(3).batch(), "3");
            assertThat(sink.rest().plusNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(Duration.ofSeconds(8));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "STAGED"})
    void batchAboveTheLimitGoesInSeveralLoads(Way way) {
        use(ClusterOptions.defaults().withMaxBodyBytes(2000));
        start(way, APPENDING);
        Changes many = new Changes();
        IntStream.rangeClosed(2, 200).forEach(id -> many.insert(row(id, id, "r")));
        doris.inject(Fault.LOSE_REPLY_AFTER_COMMIT, database + "\\..*", 2);
        apply(many);
        assertThat(rows())
                .isEqualTo(IntStream.rangeClosed(1, 200)
                        .mapToObj(id -> id + "|" + id + "|r")
                        .toList());
        assertThat(PrivateFiles.list(folder.resolve("7"))).containsExactly(folder.resolve("7/ledger.json"));
    }

    @Test
    void partsThatAreInAreNotRepeatedAfterABadRow() {
        use(ClusterOptions.defaults().withMaxBodyBytes(2000));
        create(COLUMNS, APPENDING + " PARTITION BY RANGE(id) (PARTITION p VALUES LESS THAN ('190'))");
        job(Way.DIRECT);
        Changes many = new Changes();
        IntStream.rangeClosed(1, 200).forEach(id -> many.insert(row(id, id, "r")));
        assertPauses(many, "no partition");
        assertThat(rows()).isNotEmpty();
        doris.expireLabels();
        doris.execute("ALTER TABLE " + table() + " ADD PARTITION q VALUES LESS THAN ('300')");
        assertThat(settled()).isEqualTo("state");
        assertThat(rows()).hasSize(200).doesNotHaveDuplicates();
    }
}
