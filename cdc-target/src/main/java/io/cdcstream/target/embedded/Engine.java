package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.target.embedded.dialect.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The DuckDB instance, shut off from the file system and the network. */
final class Engine implements AutoCloseable {
    static final String FILE_NAME = "tables.duckdb";

    private final DuckDBConnection root;
    private final RelationFunction relations = new RelationFunction();
    private final Set<EngineConnection> connections = ConcurrentHashMap.newKeySet();

    private Engine(DuckDBConnection root) {
        this.root = root;
    }

    static Engine open(Path folder, long memoryLimitBytes) {
        Engine engine;
        try {
            Path real = Files.createDirectories(folder).toRealPath();
            // DuckDB takes what follows either for options, and would write its files somewhere else.
            if (real.toString().contains(";") || real.toString().contains("?")) {
                throw Refusals.invalid(
                        "The embedded tables cannot be kept in %s, whose path holds ';' or '?'.".formatted(real),
                        "Choose another data folder.");
            }
            engine = new Engine(new DuckDBDriver()
                    .connect("jdbc:duckdb:" + real.resolve(FILE_NAME), settings(real, memoryLimitBytes))
                    .unwrap(DuckDBConnection.class));
        } catch (IOException | SQLException e) {
            throw new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The embedded tables in %s cannot be opened: %s.".formatted(folder, e.getMessage()),
                    "Check that the folder is writable, that its disk has room and that no other process uses it.",
                    e);
        }
        try {
            engine.installAndLock();
            return engine;
        } catch (SQLException e) {
            engine.close();
            throw EngineErrors.translate(e);
        }
    }

    private static Properties settings(Path folder, long memoryLimitBytes) {
        Properties settings = new Properties();
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        settings.setProperty("memory_limit", memoryLimitBytes + "B");
        settings.setProperty("temp_directory", folder.resolve("spill").toString());
        // Pinned, so that a newer DuckDB does not move the file's format by itself.
        settings.setProperty("storage_compatibility_version", "v1.5.0");
        // At the default of 16 MB, every full batch would wait for a checkpoint.
        settings.setProperty("checkpoint_threshold", "64MB");
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("allow_community_extensions", "false");
        settings.setProperty("allow_persistent_secrets", "false");
        return settings;
    }

    private void installAndLock() throws SQLException {
        relations.register(root);
        Dialect.install(root);
        try (Statement statement = root.createStatement()) {

            statement.execute("SET GLOBAL TimeZone = 'UTC'");
            statement.execute("SET enable_external_access = false");
            statement.execute("SET allowed_configs = ['enable_caching_operators', 'streaming_buffer_size']");
            statement.execute("SET lock_configuration = true");
        }
    }

    synchronized EngineConnection connect() {
        try {
            EngineConnection connection = new EngineConnection(root.duplicate(), relations, connections::remove);
            connections.add(connection);
            return connection;
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    /** Ends the work in progress. DuckDB folds its log into the file when the last connection closes. */
    @Override
    public synchronized void close() {
        connections.forEach(EngineConnection::cancel);
        connections.forEach(EngineConnection::close);
        try {
            root.close();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }
}
