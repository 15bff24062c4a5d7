package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server's programs on this machine.
 *
 * @param server the real path of {@code mysqld}, {@code mariadbd}, {@code postgres} or {@code mongod}
 * @param banner what it prints for {@code --version}
 */
record Installation(Product product, Path server, String banner) {
    private static final Pattern MAJOR_VERSION = Pattern.compile("(?:Ver |\\(PostgreSQL\\) |db version v)(\\d+)");

    /** The server in a folder, if it is new enough or was asked for, and the servers' account can run it. */
    static Optional<Installation> in(Product product, Path folder) {
        return product.programs().stream()
                .map(folder::resolve)
                .filter(Files::isExecutable)
                .flatMap(server -> ask(product, server).stream())
                .filter(Installation::isUsable)
                .findFirst();
    }

    private static Optional<Installation> ask(Product product, Path program) {
        try {
            Path server = program.toRealPath();
            String banner = Commands.run(ServerAccount.command(List.of(server.toString(), "--version")));
            return Optional.of(new Installation(product, server, banner.strip()));
        } catch (IOException e) {
            System.err.println("Passing over " + program + ": " + e.getMessage());
            return Optional.empty();
        }
    }

    private boolean isUsable() {
        if (Settings.version(product).isPresent()) {
            return true;
        }
        return majorVersion() >= product.oldestMajorVersion()
                && (product != Product.POSTGRES || Files.isExecutable(server.resolveSibling("initdb")));
    }

    int majorVersion() {
        Matcher version = MAJOR_VERSION.matcher(banner);
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }

    boolean isMariaDb() {
        return banner.contains("MariaDB");
    }

    /** The folder that holds {@code bin} and {@code share}. */
    Path home() {
        return server.resolve("../..").normalize();
    }
}
