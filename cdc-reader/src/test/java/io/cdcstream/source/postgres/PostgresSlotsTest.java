package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static io.cdcstream.source.postgres.Fixture.at;
import static io.cdcstream.source.postgres.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresSlotsTest extends PostgresTestBase {
    @BeforeEach
    void createTable() {
        db.execute(TABLE);
    }

    @Test
    void ourObjectsPublishOnlyTheTableAndGoWithTheJob() {
        db.execute("CREATE TABLE keyless () INHERITS (t)", "INSERT INTO keyless VALUES (1, 'a')");
        Reading reading = job.start(INITIAL);
        assertThat(reading.catchUp()).isEmpty();
        db.execute("UPDATE keyless SET v = 'b'");
        assertThat(job.slotsAndPublications()).containsExactly(job.slot.name(), job.publication.name());

        reading.reader.close();
        reading.source.release();
        reading.source.release();
        assertThat(job.slotsAndPublications()).isEmpty();
    }

    @Test
    void aUsersSlotWorksWithANewPublicationOfOursAndOutlivesTheJob() {
        job.useOwnSlot();
        db.execute("INSERT INTO t VALUES (1, 'before the publication')");
        Reading reading = job.start(INITIAL);
        assertThat(reading.catchUp()).containsExactly("r 1|before the publication");
        db.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(reading.catchUp()).containsExactly("c 2|b");
        assertThat(job.check(LATEST).problems().toString()).contains("is in use by process");

        reading.reader.close();
        reading.source.release();
        assertThat(job.slotsAndPublications()).containsExactly(job.slot.name());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBlockedStartNamesTheBlockerAndLeavesNothing(boolean usersSlot) throws Exception {
        if (usersSlot) {
            job.useOwnSlot();
        }
        List<String> before = job.slotsAndPublications();
        job.urlOptions.put("socketTimeout", "3");
        try (Connection blocker = openTransaction("INSERT INTO t VALUES (1, 'a')")) {
            String process = Sql.firstRow(blocker, "SELECT pg_backend_pid()").get(0);
            assertThatThrownBy(job::paused).hasMessageContaining("open transaction of process " + process);
            assertThat(job.slotsAndPublications()).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingTheSourceAbortsABlockedStartAndLeavesNothing(boolean insideTheServer) throws Exception {
        try (Connection blocker = openTransaction("INSERT INTO t VALUES (1, 'a')")) {
            Source source = job.source();
            CompletableFuture<Checkpoint> start =
                    CompletableFuture.supplyAsync(() -> source.start(Fixture.request(LATEST, false)));
            String process = Sql.firstRow(blocker, "SELECT pg_backend_pid()").get(0);
            eventually(() -> assertThat(source.obstacle().orElse("")).contains("waits for", "process " + process));
            try (Connection later = openTransaction("INSERT INTO t VALUES (2, 'b')")) {
                if (insideTheServer) {
                    blocker.commit();
                    eventually(() -> assertThat(job.slotsAndPublications()).hasSize(2));
                }
                source.close();
                assertThatThrownBy(start::join).hasCauseInstanceOf(CdcException.class);
                later.commit();
            }
        }
        assertThat(job.slotsAndPublications()).isEmpty();
    }

    @Test
    void anAdHocReadLeavesNothingAndSweepsWhatAKilledOneLeft() {
        db.execute(
                "CREATE PUBLICATION orphan FOR TABLE t",
                "COMMENT ON PUBLICATION orphan IS 'cdc-stream: temporary, for process 1'");
        try (Reading reading = job.select(LATEST)) {
            db.execute("INSERT INTO t VALUES (1, 'a')");
            assertThat(reading.catchUp()).containsExactly("c 1|a");
        }
        assertThat(job.slotsAndPublications()).isEmpty();
    }

    @Test
    void anAdHocReadOfAUsersSlotCanBeRepeatedAndChained() {
        job.useOwnPublication("FOR ALL TABLES");
        job.useOwnSlot();
        long start = job.slotPosition();
        db.execute(
                "CREATE TABLE other (id int)", "INSERT INTO other VALUES (1); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        Position afterFirstRow;
        try (Reading reading = job.select(at(start))) {
            assertThat(reading.catchUp()).containsExactly("c 1|a", "c 2|b");
            reading.confirm();
            afterFirstRow = ((TableChanges) reading.entries.get(0)).positionAfter(0);
        }
        try (Reading reading = job.select(new StartOffset.At(afterFirstRow))) {
            assertThat(reading.catchUp()).containsExactly("c 2|b");
        }
        assertThat(job.slotPosition()).isEqualTo(start);
        assertThat(job.slotsAndPublications()).containsExactly(job.slot.name(), "mine");
        assertThat(job.start(at(start)).catchUp()).containsExactly("c 1|a", "c 2|b");
    }

    @Test
    void changesFromBeforeThePublicationExistedAreNotSkipped() {
        job.useOwnSlot();
        db.execute("INSERT INTO t VALUES (1, 'a')");
        job.useOwnPublication("FOR TABLE t");
        assertThat(job.start(at(job.slotPosition())).failure()).hasMessageContaining("did not exist yet");
    }

    @Test
    void offsetsThatNoSlotCoversAreRefused() {
        assertThat(job.check(StartOffset.Keyword.EARLIEST).problems().toString())
                .contains("Invalid value for key 'offset': earliest");
        assertThat(job.check(at(1)).problems().toString()).contains("slot_name and publication_name");
        job.useOwnPublication("FOR TABLE t");
        job.useOwnSlot();
        assertThat(job.check(at(job.slotPosition() - 1)).problems().toString()).contains("does not cover");
        assertThat(job.check(at(1L << 50)).problems().toString()).contains("beyond the end");
        assertThat(job.check(new StartOffset.At(new Position(Map.of("lsn", "1/A"), 0)))
                        .problems()
                        .toString())
                .contains("Incorrect offset", "{\"lsn\":\"4294967306\"}");
    }

    @Test
    void aSlotThatAnEarlierConnectionStillHoldsIsWaitedFor() {
        Reading earlier = job.start(LATEST);
        db.execute("INSERT INTO t VALUES (1, 'a')");
        earlier.catchUp();
        CdcException failure = job.resume(earlier.checkpoint).failure();
        assertThat(failure).hasMessageContaining("in use by process");
        assertThat(failure.code().isTransient()).isTrue();
    }
}
