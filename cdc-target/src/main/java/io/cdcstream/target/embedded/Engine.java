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
import java.util.function.Consumer;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The DuckDB instance, shut off from the file system and the network.
 *
 * <p>DuckDB refuses all work after a failed checkpoint, as on a full disk, and cannot be trusted after some failed
 * commits. The next caller then opens the file anew.
 */
final class Engine implements AutoCloseable {
    static final String FILE_NAME = "tables.duckdb";
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final Path folder;
    private final long memoryLimitBytes;
    private final RelationFunction relations = new RelationFunction();
    private final Set<EngineConnection> connections = ConcurrentHashMap.newKeySet();
    private Consumer<EngineConnection> afterReopening = connection -> {};
    private DuckDBConnection root;
    private volatile boolean broken;
    private boolean closed;

    private Engine(Path folder, long memoryLimitBytes) {
        this.folder = folder;
        this.memoryLimitBytes = memoryLimitBytes;
        this.root = openFile(folder, memoryLimitBytes, relations);
    }

    static Engine open(Path folder, long memoryLimitBytes) {
        NativeLibrary.load();
        Engine engine = new Engine(folder, memoryLimitBytes);
        // DuckDB does not count the entries that it has replayed, so a log could grow from one crash to the next.
        engine.foldLog();
        return engine;
    }

    private void foldLog() {
        try (EngineConnection connection = connect()) {
            connection.execute("CHECKPOINT");
        } catch (CdcException e) {
            LOG.warn("The log of the embedded tables stays as it is: {}", e.getMessage());
        }
    }

    private static DuckDBConnection openFile(Path folder, long memoryLimitBytes, RelationFunction relations) {
        DuckDBConnection opened;
        try {
            Path real = Files.createDirectories(folder).toRealPath();
            // DuckDB takes what follows either for options, and would write its files somewhere else.
            if (real.toString().contains(";") || real.toString().contains("?")) {
                throw Refusals.invalid(
                        "The embedded tables cannot be kept in %s, whose path holds ';' or '?'.".formatted(real),
                        "Choose another data folder.");
            }
            opened = new DuckDBDriver()
                    .connect("jdbc:duckdb:" + real.resolve(FILE_NAME), settings(real, memoryLimitBytes))
                    .unwrap(DuckDBConnection.class);
        } catch (IOException | SQLException e) {
            throw new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The embedded tables in %s cannot be opened: %s.".formatted(folder, e.getMessage()),
                    "Check that the folder is writable, that its disk has room and that no other process uses it.",
                    e);
        }
        try {
            installAndLock(opened, relations);
            return opened;
        } catch (SQLException e) {
            close(opened);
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
        // Each checkpoint leaves a part-filled row group, and DuckDB rewrites the full ones between two that lie close.
        settings.setProperty("checkpoint_threshold", memoryLimitBytes >= 1L << 30 ? "128MB" : "64MB");
        // That many bytes of small commits would take minutes to replay after a crash.
        settings.setProperty("wal_autocheckpoint_entries", "25000");
        // Writers wait while deleted rows are cleared away, and scattered changes make all of a table due at once.
        settings.setProperty("max_vacuum_tasks", "1");
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        settings.setProperty("allow_community_extensions", "false");
        settings.setProperty("allow_persistent_secrets", "false");
        return settings;
    }

    private static void installAndLock(DuckDBConnection root, RelationFunction relations) throws SQLException {
        relations.register(root);
        Dialect.install(root);
        try (Statement statement = root.createStatement()) {
            statement.execute("SET GLOBAL TimeZone = 'UTC'");
            // FSST, which DuckDB would choose, is slower than Zstandard, and by far for text of some kilobytes.
            statement.execute("SET disabled_compression_methods = 'dict_fsst,fsst'");
            statement.execute("SET zstd_min_string_length = 16");
            statement.execute("SET enable_external_access = false");
            statement.execute("SET allowed_configs = ['enable_caching_operators', 'streaming_buffer_size']");
            statement.execute("SET lock_configuration = true");
        }
    }

    /** The work is for what is kept in memory, since the commit that broke the instance may have happened. */
    synchronized void afterReopening(Consumer<EngineConnection> work) {
        afterReopening = work;
    }

    synchronized EngineConnection connect() {
        mend();
        return newConnection();
    }

    private EngineConnection newConnection() {
        EngineConnection connection = new EngineConnection(this, duplicate(), relations);
        connections.add(connection);
        return connection;
    }

    private DuckDBConnection duplicate() {
        try {
            return root.duplicate();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }

    /** Between two statements, moves a connection over from an instance that broke. */
    void renew(EngineConnection connection) {
        if (broken || connection.isLost()) {
            synchronized (this) {
                mend();
                if (connection.isLost()) {
                    connection.takeUp(duplicate());
                }
            }
        }
    }

    /** Takes no lock, since the caller may be a statement that {@link #mend} is waiting for. */
    void markBroken() {
        broken = true;
    }

    boolean isBroken() {
        return broken;
    }

    long memoryLimitBytes() {
        return memoryLimitBytes;
    }

    private void mend() {
        if (!broken || closed) {
            return;
        }
        LOG.info("Opening the embedded tables again");
        boolean onlyCommitFailed = skipLastCheckpoint();
        connections.forEach(EngineConnection::lose);
        close(root);
        root = openFile(folder, memoryLimitBytes, relations);
        broken = false;
        try (EngineConnection connection = newConnection()) {
            afterReopening.accept(connection);
        } catch (RuntimeException e) {
            broken = true;
            throw e;
        }
        if (onlyCommitFailed) {
            // The log's rows hold memory that the next try may need. If this fails too, the file is opened once more.
            foldLog();
            mend();
        }
    }

    /** The file and its log are sound, unlike what a broken instance has in memory. False if that refuses all work. */
    private boolean skipLastCheckpoint() {
        try (Statement statement = root.createStatement()) {
            statement.execute("PRAGMA disable_checkpoint_on_shutdown");
            return true;
        } catch (SQLException e) {
            LOG.debug("The instance will make no checkpoint anyway", e);
            return false;
        }
    }

    void forget(EngineConnection connection) {
        connections.remove(connection);
    }

    /** Ends the work in progress. DuckDB folds its log into the file when the last connection closes. */
    @Override
    public synchronized void close() {
        closed = true;
        if (broken) {
            skipLastCheckpoint();
        }
        connections.forEach(EngineConnection::cancel);
        connections.forEach(EngineConnection::close);
        close(root);
    }

    private static void close(DuckDBConnection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            throw EngineErrors.translate(e);
        }
    }
}
