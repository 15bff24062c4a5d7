package io.cdcstream.server.session;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.job.folder.Digests;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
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
    Result record(CreateStatement creation, Supplier<Result> create) {
        Path file = fileOf(creation);
        String digest = digest(creation.content());
        // Written ahead, so that a crash just after the object was made does not leave it unexplained.
        boolean writtenAhead = read(file).isEmpty();
        if (writtenAhead) {
            PrivateFiles.write(file, digest.getBytes(US_ASCII));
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
            PrivateFiles.write(file, digest.getBytes(US_ASCII));
        }
        return result;
    }

    boolean wasMadeBy(CreateStatement creation) {
        return read(fileOf(creation)).equals(Optional.of(digest(creation.content())));
    }

    /** A table that was renamed to this name was not made by the CREATE of an earlier table of that name. */
    void forgetTable(List<String> name) {
        delete(fileOf(CreateStatement.Kind.TABLE, name));
    }

    private Path fileOf(CreateStatement creation) {
        return fileOf(creation.kind(), creation.name());
    }

    private Path fileOf(CreateStatement.Kind kind, List<String> name) {
        return folder.resolve(kind.name().toLowerCase(Locale.ROOT) + "-" + digest(name));
    }

    private static Optional<String> read(Path file) {
        try {
            return Optional.of(new String(Files.readAllBytes(file), US_ASCII));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw PrivateFiles.failure(file, e);
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw PrivateFiles.failure(file, e);
        }
    }

    private static String digest(List<String> parts) {
        MessageDigest digest = Digests.named("SHA-256");
        for (String part : parts) {
            byte[] bytes = part.getBytes(UTF_8);
            digest.update((bytes.length + ":").getBytes(US_ASCII));
            digest.update(bytes);
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
