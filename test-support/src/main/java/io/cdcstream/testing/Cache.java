package io.cdcstream.testing;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;

/** Downloads and prepared folders that are kept between runs, where only this user can write. */
final class Cache {
    private Cache() {}

    interface Filler {
        void fill(Path absentFolder) throws IOException;
    }

    /** Gives the named entry, which is filled once even if several builds ask at the same time. */
    static synchronized Path entry(String name, Filler filler) throws IOException {
        Path root = root();
        if (!Files.isDirectory(root)) {
            Files.createDirectories(root);
            Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        Path folder = root.resolve(name);
        Path ready = root.resolve(name + ".ready");
        try (FileChannel lock =
                FileChannel.open(root.resolve(name + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            if (!Files.exists(ready) || !Files.isDirectory(folder)) {
                Files.deleteIfExists(ready);
                Folders.delete(folder);
                filler.fill(folder);
                Files.createFile(ready);
            }
        }
        return folder;
    }

    private static Path root() {
        // Root's home is closed to the account that runs the servers.
        Path usual = ServerAccount.weAreRoot()
                ? Path.of("/var/cache")
                : Settings.get("xdg.cache.home")
                        .map(Path::of)
                        .orElse(Path.of(System.getProperty("user.home"), ".cache"));
        return Settings.get(Settings.CACHE)
                .map(Path::of)
                .orElse(usual.resolve("cdc-stream-tests"))
                .toAbsolutePath();
    }
}
