package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Installs servers from conda-forge into the cache. */
final class CondaServers {
    private CondaServers() {}

    static Optional<Installation> find(Product product) throws IOException {
        Optional<Path> conda = Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> Commands.find(name).stream())
                .findFirst();
        if (conda.isEmpty()) {
            return Optional.empty();
        }
        Optional<String> version = Settings.version(product);
        List<String> packages = packages(product, version.orElse(product == Product.MYSQL ? "8.4" : "*"));
        String entry = "conda-" + product.type() + version.map("-"::concat).orElse("");
        Path environment = Cache.entry(entry, folder -> {
            System.err.println("Installing " + String.join(" and ", packages) + " from conda-forge into " + folder);
            List<String> command = new ArrayList<>(List.of(conda.get().toString(), "create", "-q", "-y"));
            command.addAll(List.of("-p", folder.toString(), "--override-channels", "-c", "conda-forge"));
            command.addAll(packages);
            Commands.run(command);
        });
        return Installation.in(product, environment.resolve("bin"));
    }

    private static List<String> packages(Product product, String version) {
        if (product != Product.MYSQL) {
            return List.of((product == Product.POSTGRES ? "postgresql=" : "mongodb=") + version);
        }
        return version.startsWith("5")
                ? List.of("mysql=" + version)
                : List.of("mysql-server=" + version, "mysql-client=" + version);
    }
}
