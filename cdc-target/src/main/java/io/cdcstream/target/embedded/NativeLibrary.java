package io.cdcstream.target.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The 60 MB that DuckDB's driver unpacks into the temporary folder, and that a killed process would leave there. */
final class NativeLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(NativeLibrary.class);
    private static final Pattern UNPACKED = Pattern.compile("(?m) (/.*/libduckdb_java\\d+\\.so)$");

    private NativeLibrary() {}

    /** Once it is loaded. Only Linux says which of the copies is this process's. */
    static void deleteUnpackedCopy() {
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
