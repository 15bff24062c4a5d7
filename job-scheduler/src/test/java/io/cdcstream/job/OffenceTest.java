package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A job pauses right at the transaction that it cannot carry over, and its message moves it past just that one. */
class OffenceTest {
    private Bench bench;

    @BeforeEach
    void open(@TempDir Path folder) {
        bench = new Bench(folder);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private void startAndPause(String createJob) {
        bench.run(createJob);
        bench.catchUp();
        bench.run("PAUSE JOB j");
    }

    private void insertEach(int from, int to) {
        bench.source.execute(IntStream.range(from, to)
                .mapToObj("INSERT INTO t VALUES (%d, 'x')"::formatted)
                .toArray(String[]::new));
    }

    private void resumeUntilPaused(String phrase) {
        bench.run("RESUME JOB j");
        assertThatThrownBy(bench::catchUp).hasMessageContainingAll("is PAUSED", phrase);
    }

    /** Pastes the statement from within the JSON of ErrorMsg, escapes and all. */
    private void skip() {
        Matcher statement =
                Pattern.compile("ALTER JOB `j` PROPERTIES \\(.*?'\\)").matcher(bench.job("ErrorMsg"));
        assertThat(statement.find()).as(bench.job("ErrorMsg")).isTrue();
        bench.run(statement.group());
    }

    @ParameterizedTest
    @EnumSource
    void twoBadTransactionsInABacklogCostNoOtherRow(Engine engine) {
        bench.target.refuse("bad");
        startAndPause(bench.on(engine).append());
        insertEach(3, 400);
        bench.source.execute("INSERT INTO t VALUES (-1, 'bad')", "INSERT INTO t VALUES (-2, 'fine'), (-3, 'bad')");
        insertEach(400, 800);

        resumeUntilPaused("its 1 change ");
        assertThat(bench.target.rows("appended")).hasSize(399);
        skip();
        resumeUntilPaused("its 2 changes");
        skip();
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("appended"))
                .hasSize(799)
                .doesNotHaveDuplicates()
                .noneMatch(row -> row.startsWith("-"));
        assertThat(bench.job("Warnings")).contains("Keys: (id=-1), (id=-2), (id=-3).");
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void aTransactionLargerThanABatchIsSkippedToItsEnd(Engine engine) {
        bench.target.refuse("bad");
        bench.on(engine)
                .source
                .execute("CREATE TABLE big (id INT PRIMARY KEY, name VARCHAR(10), filler VARCHAR(8000))");
        startAndPause(bench.append("table=big").replace("SELECT *", "SELECT id, name"));
        String numbers = "SELECT 0 n" + " UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3";
        bench.source.execute(
                "INSERT INTO big SELECT a.n + 4 * b.n + 16 * c.n + 64 * d.n + 256 * e.n + 1024 * f.n, 'bad', repeat('x', 8000)"
                        + " FROM (%1$s) a, (%1$s) b, (%1$s) c, (%1$s) d, (%1$s) e, (%1$s) f".formatted(numbers),
                "INSERT INTO big VALUES (-1, 'after', '')");

        resumeUntilPaused("its 4096 changes");
        skip();
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("appended")).containsExactly("-1,after");
        assertThat(bench.job("Warnings")).containsPattern("Keys: (\\(id=\\d+\\)(, )?){20} and more");
    }

    @Test
    void aWriteThatWasLoggedAsAStatementCanBeSkipped() {
        startAndPause(bench.on(Engine.MYSQL).mirror());
        bench.source.execute("SET SESSION binlog_format = 'STATEMENT'", "UPDATE t SET name = 'unseen'");
        insertEach(3, 4);

        resumeUntilPaused("binlog_format=ROW");
        skip();
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).containsExactlyInAnyOrder("1,a", "2,b", "3,x");
        assertThat(bench.job("Health")).isEqualTo("may_differ");
    }

    @Test
    void anUpdateThatLeftOutALargeValueCanBeSkipped() {
        bench.on(Engine.POSTGRES)
                .source
                .execute(
                        "CREATE TABLE big (id INT PRIMARY KEY, name TEXT, n INT)",
                        "ALTER TABLE big ALTER name SET STORAGE EXTERNAL",
                        "INSERT INTO big VALUES (1, repeat('x', 9000), 0)");
        startAndPause(bench.append("table=big", "offset=latest").replace("SELECT *", "SELECT id, name"));
        bench.source.execute(
                "INSERT INTO big VALUES (2, 'b', 0)",
                "UPDATE big SET n = 1 WHERE id = 1",
                "INSERT INTO big VALUES (3, 'c', 0)");

        resumeUntilPaused("REPLICA IDENTITY FULL");
        skip();
        bench.run("RESUME JOB j");
        bench.catchUp();
        assertThat(bench.target.rows("appended")).containsExactly("2,b", "3,c");
    }
}
