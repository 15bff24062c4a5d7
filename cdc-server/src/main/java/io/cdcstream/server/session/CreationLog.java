package io.cdcstream.server.session;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Remembers which CREATE made each object, so that a file of statements can be run again.
 *
 * <p>There is one file for each object. Its name and its content are digests, so it holds no password.
 */
final class CreationLog {
    private final Path folder;

    CreationLog(Path folder) {
        this.folder = folder;
    }

    /** Runs the statement through {@code create} and records it, unless it fails. */
    Result record(Creation creation, Supplier<Result> create) {
        Path file = fileOf(creation);
        String digest = digest(creation.content());
        // Written ahead, so that a crash just after the object was made does not leave it unexplained.
        boolean writtenAhead = read(file).isEmpty();
        if (writtenAhead) {
            DataFolder.writePrivate(file, digest.getBytes(US_ASCII));
        }
        Result result;
        try {
            result = create.get();
        } catch (RuntimeException e) {
            if (writtenAhead && wasMadeBy(creation)) {
                delete(file);
            }
            throw e;
        }
        if (!wasMadeBy(creation)) {
            DataFolder.writePrivate(file, digest.getBytes(US_ASCII));
        }
        return result;
    }

    boolean wasMadeBy(Creation creation) {
        return read(fileOf(creation)).equals(Optional.of(digest(creation.content())));
    }

    /** A table that was renamed to this name was not made by the CREATE of an earlier table of that name. */
    void forgetTable(List<String> name) {
        delete(fileOf(Creation.Kind.TABLE, name));
    }

    private Path fileOf(Creation creation) {
        return fileOf(creation.kind(), creation.name());
    }

    private Path fileOf(Creation.Kind kind, List<String> name) {
        return folder.resolve(kind.name().toLowerCase(Locale.ROOT) + "-" + digest(name));
    }

    private static Optional<String> read(Path file) {
        try {
            return Optional.of(new String(Files.readAllBytes(file), US_ASCII));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw unavailable(file, e);
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw unavailable(file, e);
        }
    }

    private static CdcException unavailable(Path file, IOException cause) {
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "Cannot use %s: %s.".formatted(file, cause),
                "Check the data folder's disk and permissions.",
                cause);
    }

    private static String digest(List<String> parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (String part : parts) {
                byte[] bytes = part.getBytes(UTF_8);
                digest.update((bytes.length + ":").getBytes(US_ASCII));
                digest.update(bytes);
            }
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
