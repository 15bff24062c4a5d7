package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Position;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of an XA transaction are logged when it is prepared, and count only once it commits. */
class XaTest extends MySqlTestBase {
    @BeforeEach
    void createTable() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)", "CREATE TABLE other (id INT PRIMARY KEY, v INT)");
    }

    @Test
    void rowsAppearInTheOrderOfTheCommitsAlsoAcrossARestart() {
        try (TestReader reader = follow()) {
            prepare("'first'", "INSERT INTO t VALUES (1, 1)");
            prepare("'undone'", "INSERT INTO t VALUES (2, 2)");
            prepare("'else'", "INSERT INTO other VALUES (2, 2)");
            prepare("'a @ b', 0x00ff, 7", "INSERT INTO t VALUES (3, 3)", "UPDATE t SET v = 4 WHERE id = 3");
            List<String> whilePrepared = reader.catchUp();
            reader.restart();
            end("ROLLBACK 'undone'", "COMMIT 'a @ b', 0x00ff, 7", "COMMIT 'else'");
            database.execute("INSERT INTO t VALUES (5, 5)");
            end("COMMIT 'first'");
            database.execute(
                    "XA START 'one'", "INSERT INTO t VALUES (6, 6)", "XA END 'one'", "XA COMMIT 'one' ONE PHASE");

            assertThat(whilePrepared).isEmpty();
            assertThat(reader.catchUp()).containsExactly("c 3|3", "u 3|4", "c 5|5", "c 1|1", "c 6|6");
            assertThat(reader.checkpoint().preparedTransactions()).isEmpty();
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void thosePreparedBeforeTheStartAreFoundInEarlierFiles() {
        prepare("'reused'", "INSERT INTO t VALUES (9, 9)");
        end("ROLLBACK 'reused'");
        prepare("'old'", "INSERT INTO t VALUES (1, 1)");
        prepare("'else'", "INSERT INTO other VALUES (1, 1)");
        database.execute("FLUSH BINARY LOGS");
        prepare("'reused'", "INSERT INTO t VALUES (2, 2)");
        prepare("'undone'", "INSERT INTO t VALUES (3, 3)");
        try (TestReader reader = read(StartOffset.Keyword.INITIAL)) {
            List<String> whilePrepared = reader.catchUp();
            database.execute("FLUSH BINARY LOGS");
            end("COMMIT 'reused'", "ROLLBACK 'undone'", "COMMIT 'else'", "COMMIT 'old'");

            assertThat(whilePrepared).isEmpty();
            assertThat(reader.catchUp()).containsExactly("c 2|2", "c 1|1");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeOneResumesWhereItWasCut(boolean beforeTheStart) {
        String insert = Admin.insert(1, 2000, id -> id + ", 0");
        if (beforeTheStart) {
            prepare("'large'", insert);
        }
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.LATEST, 100)) {
            if (!beforeTheStart) {
                prepare("'large'", insert);
            }
            end("COMMIT 'large'");
            for (long cut : List.of(0L, 1000L)) {
                reader.readUntil(() -> reader.checkpoint().position().consumed() > cut);
                reader.restart();
            }
            reader.catchUp();
            assertThat(reader.allLines()).hasSize(2000).doesNotHaveDuplicates();
        }
    }

    @Test
    void thoseThatEndDuringTheCopyMatch() {
        database.execute(Admin.insert(1, 2000, id -> id + ", 0"));
        prepare("'before'", "UPDATE t SET v = 1 WHERE id IN (1, 2000)", "DELETE FROM t WHERE id = 1999");
        try (TestReader reader = readInSmallSteps(SourceConfigs.mysql(server), StartOffset.Keyword.INITIAL, 100)) {
            reader.readUntil(() -> !reader.allLines().isEmpty());
            prepare("'during'", "UPDATE t SET id = 3000 WHERE id = 2", "UPDATE t SET id = 0 WHERE id = 1998");
            prepare("'undone'", "DELETE FROM t WHERE id IN (3, 1997)");
            prepare("'after'", "UPDATE t SET v = 2 WHERE id IN (4, 1996)");
            end("COMMIT 'before'", "COMMIT 'during'", "ROLLBACK 'undone'");
            boolean copying = reader.checkpoint().copying();
            reader.restart();
            reader.catchUp();
            end("COMMIT 'after'");

            assertThat(copying).isTrue();
            assertMatches(reader);
        }
    }

    @Test
    void thosePreparedBeforeATableJoinsBringItsRows() {
        try (TestReader reader = followAll("other")) {
            prepare("'read'", "INSERT INTO t VALUES (1, 1)", "INSERT INTO other VALUES (10, 10)");
            reader.catchUp();
            reader.restart();
            prepare("'unread'", "INSERT INTO t VALUES (2, 2)");
            prepare("'ended'", "INSERT INTO t VALUES (3, 3)");
            end("COMMIT 'ended'");
            reader.join(table());
            List<String> whilePrepared = reader.catchUp();
            reader.restart();
            end("COMMIT 'read'", "COMMIT 'unread'");

            assertThat(whilePrepared).containsExactly("r 3|3");
            assertThat(reader.catchUp()).containsExactlyInAnyOrder("c 1|1", "c 10|10", "c 2|2");
        }
    }

    @Test
    void aCompressedOneIsRead() {
        server.assume(Feature.MYSQL_8);
        String[] compressed = {
            "SET binlog_transaction_compression = ON",
            "XA START 'z'",
            "INSERT INTO t SELECT count(*), 0 FROM t",
            "XA END 'z'",
            "XA PREPARE 'z'"
        };
        database.execute(compressed);
        try (TestReader reader = follow()) {
            end("COMMIT 'z'");
            database.execute(compressed);
            end("COMMIT 'z'");
            assertThat(reader.catchUp()).containsExactly("c 0|0", "c 1|0");
        }
    }

    @Test
    void anOffsetBeforeACommitIsNotMovedPastLaterDdl() {
        prepare("'x'", "INSERT INTO t VALUES (1, 1)");
        try (Source source = Sources.open(SourceConfigs.mysql(server))) {
            StartOffset offset = new StartOffset.At(new Position(source.logEnd().fields(), 0));
            end("COMMIT 'x'");
            database.execute("ALTER TABLE t MODIFY v INT FIRST");

            assertThat(source.check(new ReadRequest(List.of(table()), offset, false))
                            .problems())
                    .asString()
                    .contains("cannot be known");
        }
    }

    private void prepare(String xid, String... statements) {
        List<String> all = new ArrayList<>(List.of("XA START " + xid));
        all.addAll(List.of(statements));
        all.addAll(List.of("XA END " + xid, "XA PREPARE " + xid));
        database.execute(all.toArray(String[]::new));
    }

    private void end(String... outcomes) {
        for (String outcome : outcomes) {
            Admin.endXa(server, "XA " + outcome);
        }
    }
}
