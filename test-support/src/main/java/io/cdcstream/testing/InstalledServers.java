package io.cdcstream.testing;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks for servers on the PATH and where packages put them. */
final class InstalledServers {
    private InstalledServers() {}

    /** MariaDB does not count, since a later provider may have MySQL itself. */
    static Optional<Installation> find(Product product) {
        Stream<Path> usual = Stream.of(
                        Stream.of(Path.of("/usr/sbin"), Path.of("/usr/libexec"), Path.of("/usr/local/mysql/bin")),
                        versions("/usr/lib/postgresql", ""),
                        versions("/usr", "pgsql-"),
                        versions("/opt/homebrew/opt", product.type()))
                .flatMap(folders -> folders);
        return Stream.concat(Commands.searchPath(), usual)
                .map(folder -> Installation.in(product, folder))
                .flatMap(Optional::stream)
                .filter(installation -> !installation.isMariaDb())
                .findFirst();
    }

    private static Stream<Path> versions(String parent, String prefix) {
        String[] names = Path.of(parent).toFile().list((folder, name) -> name.startsWith(prefix));
        return names == null
                ? Stream.empty()
                : Arrays.stream(names).sorted(Comparator.reverseOrder()).map(name -> Path.of(parent, name, "bin"));
    }
}
