package io.cdcstream.udtf.engine;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private temporary folder, where the reader keeps the rows of prepared XA transactions. */
final class WorkFolder implements AutoCloseable {
    private final Path path;

    WorkFolder() {
        try {
            path = Files.createTempDirectory("cdc-stream-udtf");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static CdcException failure(IOException cause) {
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "Cannot use a temporary folder: %s.".formatted(cause),
                "Make the folder that java.io.tmpdir names writable for the backend.",
                cause);
    }
}
