package io.cdcstream.target.embedded;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty database {@code db}, in one DuckDB instance for the class. */
abstract class SharedTables {
    static Tables tables;

    @BeforeAll
    static void open(@TempDir Path folder) {
        tables = new Tables(folder);
    }

    @AfterAll
    static void close() {
        tables.close();
    }

    @BeforeEach
    void clear() {
        tables.clear();
    }
}
