package io.cdcstream.source;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files in a job's work folder that a checkpoint relies on. */
public final class DurableFiles {
    private static final Logger LOG = LoggerFactory.getLogger(DurableFiles.class);
    private static final Pattern NO_ROOM = Pattern.compile("No space left|Dis[ck] quota exceeded|File too large");

    private DurableFiles() {}

    /** Opens the file for writing, and makes sure that its name survives a power cut. */
    public static FileChannel open(Path file) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Files.createDirectories(folder);
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        syncFolder(folder);
        syncFolder(requireNonNull(folder.getParent()));
        return channel;
    }

    /** Whether an error's text is the operating system's for a full disk, a used-up quota or a limit on a file's size. */
    public static boolean tellsOfFullDisk(@Nullable String message) {
        return message != null && NO_ROOM.matcher(message).find();
    }

    public static CdcException failure(Path file, IOException cause) {
        if (tellsOfFullDisk(cause.getMessage())) {
            return new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The disk that holds %s is full.".formatted(file),
                    "Make room on it; jobs then go on by themselves.",
                    cause);
        }
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "Cannot use %s: %s.".formatted(file, cause),
                "Check the free space and the permissions of the data folder.",
                cause);
    }

    private static void syncFolder(Path folder) {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        } catch (IOException e) {
            LOG.debug("This file system cannot sync the folder {}", folder, e);
        }
    }
}
