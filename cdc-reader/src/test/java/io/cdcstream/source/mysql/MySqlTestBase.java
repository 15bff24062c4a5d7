package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a database of its own on the shared server. */
abstract class MySqlTestBase {
    @TempDir
    Path folder;

    SourceServer server;
    TestDatabase database;

    @BeforeEach
    void createDatabase() {
        server = server();
        database = server.newDatabase();
    }

    @AfterEach
    void dropDatabase() {
        if (database != null) {
            database.close();
        }
    }

    SourceServer server() {
        return TestDatabases.mysql();
    }

    TableId table() {
        return table("t");
    }

    TableId table(String name) {
        return new TableId(database.name(), name);
    }

    /** From now on, as a job of many tables reads. */
    TestReader followAll(String... names) {
        return new TestReader(
                SourceConfigs.mysql(server),
                StartOffset.Keyword.LATEST,
                TestReader.outliving(500, true, folder),
                Stream.of(names).map(this::table).toArray(TableId[]::new));
    }

    TestReader read(StartOffset offset) {
        return new TestReader(SourceConfigs.mysql(server), offset, TestReader.options(folder), table());
    }

    /** With splits and batches so small that a few rows make several. */
    TestReader readInSmallSteps(SourceConfig config, StartOffset offset, int splitRows) {
        return new TestReader(config, offset, new ReaderOptions(splitRows, 2, true, false, 8 << 10, folder), table());
    }

    /** An account with just the grants that EXPLAIN prints. */
    SourceConfig leastGranted() {
        String user = "least_" + database.name();
        server.execute("CREATE USER " + user + " IDENTIFIED BY 'least'");
        SourceConfig config = SourceConfigs.mysql(server, user, "least", Tls.DISABLED);
        server.execute(check(config).grants().toArray(String[]::new));
        return config;
    }

    Findings check(SourceConfig config) {
        try (Source source = Sources.open(config)) {
            return source.check(new ReadRequest(List.of(table()), StartOffset.Keyword.INITIAL, false));
        }
    }

    void assertMatches(TestReader reader) {
        reader.catchUp();
        assertThat(KeyedCopy.of(reader.batches())).containsExactlyInAnyOrderElementsOf(snapshot());
    }

    /** It stops again after a restart, and delivers nothing more. */
    static void assertStops(TestReader reader, ErrorCode code, String... message) {
        List<String> delivered = null;
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> reader.readUntil(() -> false))
                    .hasMessageContainingAll(message)
                    .isInstanceOfSatisfying(
                            CdcException.class, e -> assertThat(e.code()).isEqualTo(code));
            delivered = delivered == null ? reader.allLines() : delivered;
            assertThat(reader.allLines()).isEqualTo(delivered);
            reader.restart();
        }
    }

    static List<String> warnings(TestReader reader) {
        return reader.checkpoint().tables().get(0).schema().warnings();
    }

    TestReader follow() {
        return read(StartOffset.Keyword.LATEST);
    }

    List<String> snapshot() {
        try (TestReader reader = read(StartOffset.Keyword.SNAPSHOT)) {
            return reader.catchUp();
        }
    }
}
