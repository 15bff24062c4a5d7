package io.cdcstream.testing.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelsAndFaultsTest extends StandInCase {
    @BeforeEach
    void createTable() {
        doris.execute("CREATE TABLE d.t (id INT) DUPLICATE KEY (id)");
    }

    private RawHttp.Answer load() throws IOException {
        return load("{'id':1}", "label: l");
    }

    private String state(int frontend) throws IOException {
        return RawHttp.send(doris, doris.frontend(frontend).httpPort(), "GET /api/d/get_load_state?label=l", "")
                .field("data");
    }

    @ParameterizedTest
    @CsvSource({
        "LOSE_REPLY_BEFORE_COMMIT, no answer, ABORTED, Success",
        "LOSE_REPLY_AFTER_COMMIT, no answer, VISIBLE, Label Already Exists",
        "FAIL_AFTER_COMMIT, Fail, VISIBLE, Label Already Exists",
        "PUBLISH_TIMEOUT, Publish Timeout, COMMITTED, Label Already Exists",
        "TOO_MANY_VERSIONS, Fail, ABORTED, Success",
        "TOO_MANY_TRANSACTIONS, Fail, UNKNOWN, Success"
    })
    void resendingUnderTheSameLabelLoadsOnce(Fault fault, String first, String state, String second)
            throws IOException {
        doris.inject(fault, "d.t", 1);
        if (first.equals("no answer")) {
            assertThatThrownBy(this::load).isInstanceOf(IOException.class);
        } else {
            assertThat(load().field("Status")).isEqualTo(first);
        }
        assertThat(state(0)).isEqualTo(state);
        assertThat(rows()).isEqualTo(state.equals("VISIBLE") ? "[[1]]" : "[]");
        assertThat(load().field("Status")).isEqualTo(second);
        doris.publish();
        assertThat(rows()).isEqualTo("[[1]]");
    }

    @Test
    void expiredLabelLoadsAgain() throws IOException {
        load();
        assertThatThrownBy(() -> doris.execute("INSERT INTO d.t WITH LABEL l VALUES (2)"))
                .hasMessageContaining("has already been used");
        doris.expireLabels();
        assertThat(state(0)).isEqualTo("UNKNOWN");
        load();
        assertThat(rows()).isEqualTo("[[1], [1]]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void heldLoadRunsOnWithoutItsClientUnlessTheBackendRestarts(boolean restart) throws IOException {
        Hold hold = doris.holdAt(Step.BEFORE_COMMIT, "d.t");
        CompletableFuture<Void> client =
                CompletableFuture.runAsync(() -> assertThatThrownBy(this::load).isInstanceOf(IOException.class));
        hold.dropConnection();
        client.join();
        assertThat(load().field("ExistingJobStatus")).isEqualTo("RUNNING");
        if (restart) {
            doris.backend().stop();
            assertThatThrownBy(this::load).isInstanceOf(java.net.ConnectException.class);
            doris.backend().start();
        }
        hold.release();
        await().until(() -> doris.writes().size() == 2);
        assertThat(state(0)).isEqualTo(restart ? "ABORTED" : "VISIBLE");
        assertThat(rows()).isEqualTo(restart ? "[]" : "[[1]]");
    }

    @Test
    void followerRedirectsToTheMasterUntilThatIsDown() throws IOException {
        load();
        assertThat(RawHttp.send(doris, doris.frontend(1).httpPort(), "GET /api/d/get_load_state?label=l", "")
                        .status())
                .isEqualTo(307);
        doris.frontend(0).stop();
        assertThat(state(1)).isEqualTo("VISIBLE");
        assertThat(rows()).isEqualTo("[[1]]");
    }
}
