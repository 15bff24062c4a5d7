package io.cdcstream.job.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder that holds all that a server keeps. Only its owner can read it, and only one process can have it open. */
public final class DataFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataFolder.class);
    private static final int FORMAT_VERSION = 1;
    private static final String FORMAT_FILE = "format";

    /** What a folder may hold and still count as new: a first start may have been cut short, or a driver put ready. */
    private static final Pattern HARMLESS = Pattern.compile("lock|format.*\\.writing|jdbc_drivers|lost\\+found|\\..*");

    /** Closing any channel of a file drops the whole process's lock on it, so a second one must never be opened. */
    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    private final Path root;
    private final FileChannel lock;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Creates the folder if need be, and locks it. Refuses one of a newer format, or one that holds other things. */
    public static DataFolder open(Path path) {
        try {
            Files.createDirectories(path, PrivateFiles.ownerOnly(path, "rwx------"));
            Path root = path.toRealPath();
            checkFormat(root);
            DataFolder folder = new DataFolder(root, lock(root));
            try {
                folder.prepare();
            } catch (IOException | RuntimeException e) {
                folder.close();
                throw e;
            }
            return folder;
        } catch (IOException e) {
            throw PrivateFiles.failure(path, e);
        }
    }

    private static void checkFormat(Path root) throws IOException {
        Path file = root.resolve(FORMAT_FILE);
        if (!Files.exists(file)) {
            if (!PrivateFiles.list(root).stream()
                    .allMatch(entry -> HARMLESS.matcher(String.valueOf(entry.getFileName()))
                            .matches())) {
                throw refusal(
                        "%s is not empty, and is not a data folder: it has no file '%s'.".formatted(root, FORMAT_FILE),
                        "Give a new or empty folder.");
            }
            return;
        }
        String format = new String(Files.readAllBytes(file), UTF_8).strip();
        if (!format.matches("[1-9][0-9]{0,8}")) {
            throw refusal(
                    "%s is damaged: it holds no format version.".formatted(file),
                    "Restore the data folder from a backup.");
        }
        if (Integer.parseInt(format) > FORMAT_VERSION) {
            throw refusal(
                    "The data folder %s has format %s, which is newer than this release's format %d."
                            .formatted(root, format, FORMAT_VERSION),
                    "Run the release that wrote it, or a later one.");
        }
    }

    private static FileChannel lock(Path root) throws IOException {
        if (OPEN.add(root)) {
            FileChannel channel = null;
            FileLock held = null;
            try {
                channel = FileChannel.open(
                        root.resolve("lock"),
                        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                        PrivateFiles.ownerOnly(root, "rw-------"));
                held = channel.tryLock();
                if (held != null) {
                    return channel;
                }
            } finally {
                if (held == null) {
                    OPEN.remove(root);
                    if (channel != null) {
                        channel.close();
                    }
                }
            }
        }
        throw refusal(
                "The data folder %s is locked: it is in use by another process.".formatted(root),
                "Stop that one, send it the statements with `cdc-stream sql`, or give another --data-dir.");
    }

    private void prepare() throws IOException {
        if (PrivateFiles.isPosix(root)) {
            Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
        }
        if (!Files.exists(root.resolve(FORMAT_FILE))) {
            PrivateFiles.write(root.resolve(FORMAT_FILE), (FORMAT_VERSION + "\n").getBytes(UTF_8));
        }
        PrivateFiles.createFolder(drivers());
        PrivateFiles.delete(scratch());
    }

    public Path root() {
        return root;
    }

    /** For the embedded target. */
    public Path embedded() {
        return root.resolve("embedded");
    }

    /** For the Doris target. */
    public Path doris() {
        return root.resolve("doris");
    }

    /** Records where the folder's jobs write. Refuses another target while it has any, since their positions are of that one. */
    public void dedicateTo(boolean doris) {
        Path file = root.resolve("target");
        boolean wasDoris = Files.exists(file) && PrivateFiles.read(file).strip().equals("doris");
        if (doris != wasDoris && PrivateFiles.list(jobs()).stream().anyMatch(Files::isDirectory)) {
            throw refusal(
                    "The jobs of the data folder %s write to %s."
                            .formatted(root, wasDoris ? "Doris" : "the embedded target"),
                    "Start it %s --doris, or give another --data-dir.".formatted(wasDoris ? "with" : "without"));
        }
        if (doris != wasDoris) {
            PrivateFiles.write(file, (doris ? "doris\n" : "embedded\n").getBytes(UTF_8));
        }
    }

    /** For the server's record of the CREATE statements that it has run. */
    public Path statements() {
        return root.resolve("statements");
    }

    public Path passwordFile() {
        return passwordFile(root);
    }

    /** For a client, which does not open the folder. */
    public static Path passwordFile(Path root) {
        return root.resolve("password");
    }

    public Path jobs() {
        return root.resolve("jobs");
    }

    public Path files() {
        return root.resolve("files");
    }

    public Path drivers() {
        return root.resolve("jdbc_drivers");
    }

    /** Emptied at each start. */
    public Path scratch() {
        return root.resolve("tmp");
    }

    private static CdcException refusal(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }

    @Override
    public synchronized void close() {
        if (lock.isOpen()) {
            try {
                lock.close();
            } catch (IOException e) {
                LOG.warn("Could not unlock {}", root, e);
            }
            OPEN.remove(root);
        }
    }
}
