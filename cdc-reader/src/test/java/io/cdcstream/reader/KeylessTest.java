package io.cdcstream.reader;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.source.ReadRequest;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables without a primary key. */
class KeylessTest {
    private static final int SMALL_BATCH = 64 << 10;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Engine.class)
    void noRowIsMissedWhenRowsAreLoggedDuringTheCopy(Engine engine) {
        try (TestDatabase database = withRows(engine, 30);
                TestReader reader = appending(database)) {
            database.execute("INSERT INTO t VALUES (0, 'new')");

            assertThat(reader.catchUp())
                    .contains("c 0|new")
                    .filteredOn(line -> line.endsWith("x"))
                    .hasSize(300);
            assertThat(reader.copyStatus().splits()).isGreaterThanOrEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void tooManyRowsWithOneValueStopTheCopy(Engine engine) {
        try (TestDatabase database = withRows(engine, 300);
                TestReader reader = appending(database)) {
            assertThatThrownBy(reader::catchUp).hasMessageContainingAll("whose n is 0", "more different values");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP KEY k", "RENAME INDEX k TO other", "MODIFY b INT"})
    void mySqlsUniqueKeyIsTheServersOwnChoiceAndMustLast(String clause) {
        try (TestDatabase database = TestDatabases.mysql().newDatabase()) {
            database.execute("CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, UNIQUE k (b), UNIQUE a (a))");
            try (TestReader reader = new TestReader(
                    SourceConfigs.of(database),
                    LATEST,
                    TestReader.options(folder),
                    SourceConfigs.table(database, "t"))) {
                assertThat(reader.checkpoint().tables().get(0).schema().key()).containsExactly(1);
                database.execute("ALTER TABLE t DROP KEY a", "INSERT INTO t VALUES (1, 2)");
                assertThat(reader.catchUp()).containsExactly("c 1|2");

                database.execute("ALTER TABLE t " + clause);

                assertThatThrownBy(reader::catchUp).hasMessageContainingAll(clause, "key");
            }
        }
    }

    /** 300 rows, so many of which share each value. */
    private static TestDatabase withRows(Engine engine, int alike) {
        TestDatabase database = TestDatabases.shared(engine).newDatabase();
        database.execute(
                "CREATE TABLE t (n INT NOT NULL, v TEXT)",
                IntStream.range(0, 300)
                        .mapToObj(row -> "(" + row / alike + ", repeat('x', 300))")
                        .collect(joining(",", "INSERT INTO t VALUES ", "")));
        if (engine == Engine.POSTGRES) {
            database.execute("ALTER TABLE t REPLICA IDENTITY FULL");
        }
        return database;
    }

    private TestReader appending(TestDatabase database) {
        return new TestReader(
                SourceConfigs.of(database),
                new ReadRequest(List.of(SourceConfigs.table(database, "t")), INITIAL, false, false, "n"),
                new ReaderOptions(8096, 1, false, true, SMALL_BATCH, folder));
    }
}
