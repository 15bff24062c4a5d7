package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Whole-folder operations. */
public final class Folders {
    private Folders() {}

    public static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            Commands.run(List.of("rm", "-rf", folder.toString()));
        }
    }

    static void copy(Path folder, Path absentCopy) throws IOException {
        Commands.run(List.of("cp", "-Rp", folder.toString(), absentCopy.toString()));
    }

    static void createPrivate(Path folder) throws IOException {
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
}
