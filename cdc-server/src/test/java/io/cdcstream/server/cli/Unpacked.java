package io.cdcstream.server.cli;

import io.cdcstream.server.session.Product;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The package, installed as awkwardly as it may be: read-only, under a path with spaces, and reached through a link, by an
 * account other than root that has only a JRE.
 */
record Unpacked(Path folder) {
    private static final String JRE = "java.se,jdk.charsets,jdk.crypto.ec,jdk.net,jdk.unsupported";
    private static final List<String> PROGRAMS = List.of("bash", "dirname", "grep", "head", "locale", "readlink");

    static Unpacked into(Path folder) throws IOException {
        Unpacked unpacked = new Unpacked(folder);
        Path archive = Path.of("target/cdc-stream-%s.tar.gz".formatted(Product.VERSION));
        Path parent = Files.createDirectory(unpacked.home().getParent());
        Tools.run(
                "sh",
                "-c",
                "umask 077; tar -xpzf \"$0\" -C \"$1\"",
                archive.toAbsolutePath().toString(),
                parent.toString());
        Tools.run("chmod", "-R", "a-w", parent.toString());

        Path jre = folder.resolve("only a JRE");
        Tools.run("jlink", "--add-modules", JRE, "--output", jre.toString());
        Path path = Files.createDirectory(folder.resolve("bin"));
        Files.createSymbolicLink(path.resolve("java"), jre.resolve("bin/java"));
        Files.createSymbolicLink(
                path.resolve("cdc-stream"), path.relativize(unpacked.home().resolve("bin/cdc-stream")));
        for (String program : PROGRAMS) {
            Files.createSymbolicLink(path.resolve(program), Tools.require(program));
        }
        Tools.run("chmod", "-R", "a+rX", jre.toString(), path.toString());
        Tools.run("chmod", "a+rx", folder.toString(), parent.toString());
        return unpacked;
    }

    Path home() {
        return folder.resolve("my programs (100%)/cdc-stream-" + Product.VERSION);
    }

    /** A new one, which the account can write. */
    Path workingDirectory() throws IOException {
        Path directory = Files.createTempDirectory(folder, "my jobs");
        Tools.run("chmod", "a+rwx", directory.toString());
        return directory;
    }

    Cli start(Path directory, String... arguments) throws IOException {
        List<String> launcher = new ArrayList<>();
        if (Tools.run("id", "-u").strip().equals("0")) {
            launcher.addAll(
                    List.of(Tools.require("setpriv").toString(), "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        launcher.addAll(List.of("env", "-i", "PATH=" + folder.resolve("bin"), "cdc-stream"));
        return Cli.through(launcher, directory, arguments);
    }
}
