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

    static Optional<Installation> find(Engine engine) throws IOException {
        Optional<Path> conda = Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> Commands.find(name).stream())
                .findFirst();
        if (conda.isEmpty()) {
            return Optional.empty();
        }
        Optional<String> version = Settings.version(engine);
        List<String> packages = packages(engine, version.orElse(engine == Engine.MYSQL ? "8.4" : "*"));
        String entry = "conda-" + engine.type() + version.map("-"::concat).orElse("");
        Path environment = Cache.entry(entry, folder -> {
            System.err.println("Installing " + String.join(" and ", packages) + " from conda-forge into " + folder);
            List<String> command = new ArrayList<>(List.of(conda.get().toString(), "create", "-q", "-y"));
            command.addAll(List.of("-p", folder.toString(), "--override-channels", "-c", "conda-forge"));
            command.addAll(packages);
            Commands.run(command);
        });
        return Installation.in(engine, environment.resolve("bin"));
    }

    private static List<String> packages(Engine engine, String version) {
        if (engine == Engine.POSTGRES) {
            return List.of("postgresql=" + version);
        }
        return version.startsWith("5")
                ? List.of("mysql=" + version)
                : List.of("mysql-server=" + version, "mysql-client=" + version);
    }
}
