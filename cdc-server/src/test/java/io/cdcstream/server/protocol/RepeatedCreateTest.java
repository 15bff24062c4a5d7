package io.cdcstream.server.protocol;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.server.session.Session;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The rule by which {@code run} accepts a file again. */
@ExtendWith(TestServer.Shared.class)
class RepeatedCreateTest {
    private static final String CREATE = "CREATE TABLE %s (a INT) UNIQUE KEY (a)";
    private static final String OTHER = "CREATE TABLE %s (b INT) UNIQUE KEY (b)";

    private Session session;

    @BeforeEach
    void open() {
        session = TestServer.shared().newSession();
        session.acceptRepeats(job -> {});
        session.use("test");
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void onlyTheStatementThatMadeTheObjectIsAccepted() throws IOException {
        run("r1", CREATE, "CREATE TABLE IF NOT EXISTS %s (b INT) UNIQUE KEY (b)");
        assertRefused("r1", OTHER);
        run("r1", "CREATE TABLE %s(a INT) /* again */\nUNIQUE KEY(a)");
        run("r1", "DROP TABLE %s", OTHER, OTHER);
        assertRefused("r1", CREATE);
    }

    @Test
    void aRenamedTableWasNotMadeByAnyStatementThatNamesIt() throws IOException {
        run("r2", CREATE, "DROP TABLE %s", OTHER.formatted("r3"), "ALTER TABLE r3 RENAME %s");
        assertRefused("r2", CREATE);
        assertRefused("r2", CREATE);
    }

    private void assertRefused(String table, String sql) {
        assertThatThrownBy(() -> run(table, sql))
                .hasMessageContaining("table test." + table + " exists already, and was made by a different");
    }

    private void run(String table, String... statements) throws IOException {
        for (String sql : statements) {
            session.execute(sql.formatted(table), result -> {});
        }
    }
}
