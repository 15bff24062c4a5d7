package io.cdcstream.job.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.source.DurableFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files that only their owner can read, and whose changes survive a power cut. Each failure names its file. */
public final class PrivateFiles {
    private static final Logger LOG = LoggerFactory.getLogger(PrivateFiles.class);
    private static final String UNFINISHED_SUFFIX = ".writing";

    private PrivateFiles() {}

    /** Replaces the file in one step that survives a power cut, and lets only the owner read it. */
    public static void write(Path file, byte[] content) {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        try {
            createFolder(folder);
            Path unfinished = Files.createTempFile(
                    folder, file.getFileName() + ".", UNFINISHED_SUFFIX, ownerOnly(folder, "rw-------"));
            // A stream, since an interrupt would close a channel in mid-write.
            try (FileOutputStream out = new FileOutputStream(unfinished.toFile())) {
                out.write(content);
                out.getFD().sync();
                Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(unfinished);
            }
            sync(folder);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    /** Removes a file, or a folder with all in it, if it is there. */
    public static void delete(Path path) {
        if (!Files.exists(path)) {
            return;
        }
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(entry);
            }
            sync(requireNonNull(path.toAbsolutePath().getParent()));
        } catch (IOException | UncheckedIOException e) {
            throw failure(path, e);
        }
    }

    /** Empty if the folder is not there. */
    public static List<Path> list(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            throw failure(folder, e);
        }
    }

    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            createFolder(parent);
            Files.createDirectories(folder, ownerOnly(folder, "rwx------"));
            sync(parent);
        }
    }

    private static void sync(Path folder) {
        boolean interrupted = Thread.interrupted();
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        } catch (IOException e) {
            LOG.debug("This file system cannot sync the folder {}", folder, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    static FileAttribute<?>[] ownerOnly(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    public static CdcException failure(Path path, Exception cause) {
        return DurableFiles.failure(path, cause instanceof IOException io ? io : new IOException(cause));
    }
}
