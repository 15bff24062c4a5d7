package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One transaction carries a binlog file past 4 GiB, where the offsets in its events wrap. Needs 9 GB of disk. */
@Tag("long")
class HugeBinlogTest {
    private static final long FOUR_GIB = 1L << 32;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "ON"})
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void readingGoesOnAlsoFromInsideAndAfterIt(String gtidMode) {
        try (SourceServer server =
                        TestDatabases.start(Engine.MYSQL, "loose-gtid-mode=" + gtidMode, "max-allowed-packet=64M");
                TestDatabase database = server.newDatabase()) {
            database.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY)",
                    "CREATE TABLE wide (id INT PRIMARY KEY, n INT, body LONGBLOB)",
                    "INSERT INTO wide VALUES (1, 0, REPEAT('x', 8 << 20))");
            ReaderOptions options = new ReaderOptions(100, 1, true, false, 8 << 10, folder);
            SourceConfig config = SourceConfigs.mysql(server);
            try (TestReader reader =
                    new TestReader(config, StartOffset.Keyword.LATEST, options, new TableId(database.name(), "t"))) {
                // Each update logs the large value twice, and costs the table nothing.
                List<String> huge = new ArrayList<>(List.of("BEGIN", Admin.insert(1, 1000, Integer::toString)));
                huge.addAll(Collections.nCopies(260, "UPDATE wide SET n = n + 1"));
                huge.addAll(
                        List.of(Admin.insert(1001, 2000, Integer::toString), "COMMIT", "INSERT INTO t VALUES (2001)"));
                database.execute(huge.toArray(String[]::new));

                reader.readUntil(() -> reader.checkpoint().position().consumed() > 1000);
                reader.restart();
                reader.catchUp();
                assertThat(reader.allLines()).hasSize(2001).doesNotHaveDuplicates();

                Position end = endOfFirstTransaction(reader);
                assertThat(Long.parseLong(end.boundary().get("pos"))).isGreaterThan(FOUR_GIB);
                Checkpoint last = reader.checkpoint();
                reader.rewind(new Checkpoint(last.sourceIdentity(), end, last.tables(), List.of()));
                assertThat(reader.catchUp()).containsExactly("c 2001");
            }
        }
    }

    private static Position endOfFirstTransaction(TestReader reader) {
        return reader.batches().stream()
                .flatMap(batch -> batch.entries().stream())
                .map(TableChanges.class::cast)
                .flatMap(changes -> IntStream.range(0, changes.size())
                        .filter(changes::endsTransaction)
                        .mapToObj(changes::positionAfter))
                .findFirst()
                .orElseThrow();
    }
}
