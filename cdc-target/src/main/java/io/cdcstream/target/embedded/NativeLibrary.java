package io.cdcstream.target.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.thread.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The 60 MB that DuckDB's driver unpacks into the temporary folder, and that a killed process would leave there. */
final class NativeLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(NativeLibrary.class);
    private static final Pattern UNPACKED = Pattern.compile("(?m) (/.*/libduckdb_java\\d+\\.so)$");

    private static final FutureTask<Class<?>> LOADING = new FutureTask<>(() -> {
        Class<?> loaded = Class.forName("org.duckdb.DuckDBNative");
        deleteUnpackedCopy();
        return loaded;
    });

    private NativeLibrary() {}

    /** Begins on a thread of its own, since unpacking takes about as long as all else that a start does. */
    static void loadAhead() {
        Threads.start("cdc-load-duckdb", LOADING);
        // An exit halfway would leave a part of the copy behind.
        Runtime.getRuntime().addShutdownHook(new Thread(NativeLibrary::awaitQuietly));
    }

    /** Returns once it is loaded, by whichever thread. */
    static void load() {
        LOADING.run();
        try {
            LOADING.get();
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } catch (ExecutionException e) {
            throw new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "DuckDB's library cannot be loaded from the temporary folder %s: %s."
                            .formatted(System.getProperty("java.io.tmpdir"), CdcException.rootCause(e)),
                    "Name a writable folder that has 60 MB of room and is not mounted noexec, with JAVA_OPTS=-Djava.io.tmpdir=DIR.",
                    e);
        }
    }

    private static void awaitQuietly() {
        try {
            load();
        } catch (CdcException e) {
            LOG.debug("DuckDB's library was not loaded", e);
        }
    }

    /** Only Linux says which of the copies is this process's. */
    private static void deleteUnpackedCopy() {
        try {
            Matcher mapped = UNPACKED.matcher(new String(Files.readAllBytes(Path.of("/proc/self/maps")), UTF_8));
            if (mapped.find()) {
                Files.deleteIfExists(Path.of(mapped.group(1)));
            }
        } catch (IOException | InvalidPathException e) {
            LOG.debug("DuckDB's library stays in the temporary folder until the process exits", e);
        }
    }
}
