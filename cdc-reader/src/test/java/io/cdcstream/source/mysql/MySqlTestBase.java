package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.util.List;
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
        server = TestDatabases.mysql();
        database = server.newDatabase();
    }

    @AfterEach
    void dropDatabase() {
        if (database != null) {
            database.close();
        }
    }

    TableId table() {
        return new TableId(database.name(), "t");
    }

    TestReader read(StartOffset offset) {
        return new TestReader(SourceConfigs.mysql(server), offset, TestReader.options(folder), table());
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
