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
        List<String> packages =
                engine == Engine.MYSQL ? List.of("mysql-server=8.4", "mysql-client=8.4") : List.of("postgresql");
        Path environment = Cache.entry("conda-" + engine.type(), folder -> {
            System.err.println("Installing " + String.join(" and ", packages) + " from conda-forge into " + folder);
            List<String> command = new ArrayList<>(List.of(conda.get().toString(), "create", "-q", "-y"));
            command.addAll(List.of("-p", folder.toString(), "--override-channels", "-c", "conda-forge"));
            command.addAll(packages);
            Commands.run(command);
        });
        return Installation.in(engine, environment.resolve("bin"));
    }
}
