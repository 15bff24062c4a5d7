package io.cdcstream.testing;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A way to get a server. They are tried in this order. */
enum Provider {
    INSTALLED {
        @Override
        Optional<Installation> install(Product product) {
            return InstalledServers.find(product);
        }
    },
    CONDA {
        @Override
        Optional<Installation> install(Product product) throws IOException {
            return CondaServers.find(product);
        }
    },
    DOCKER {
        @Override
        Optional<Launcher> find(Engine engine) {
            return DockerLauncher.engineAnswers() ? Optional.of(new DockerLauncher(engine)) : Optional.empty();
        }
    },
    MAVEN {
        @Override
        Optional<Launcher> find(Engine engine) throws IOException {
            if (engine == Engine.MYSQL
                    && Settings.strict()
                    && Settings.version(Product.MYSQL).isEmpty()) {
                throw new IOException("it has only MariaDB, which " + Settings.STRICT + " rules out");
            }
            return MavenServers.find(engine).map(LocalLauncher::new);
        }
    };

    /** Programs on this machine, if this provider gives those for every product. */
    Optional<Installation> install(Product product) throws IOException {
        return Optional.empty();
    }

    Optional<Launcher> find(Engine engine) throws IOException {
        return install(engine.product()).map(LocalLauncher::new);
    }

    static List<Provider> allowed(Product product) {
        Optional<String> version = Settings.version(product);
        if (version.isPresent()) {
            return List.of(version.get().startsWith("mariadb") ? MAVEN : CONDA);
        }
        return Settings.get(Settings.PROVIDER).map(name -> List.of(named(name))).orElse(List.of(values()));
    }

    private static Provider named(String name) {
        return Arrays.stream(values())
                .filter(provider -> provider.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("%s must be one of %s, not %s"
                        .formatted(Settings.PROVIDER, Arrays.toString(values()).toLowerCase(Locale.ROOT), name)));
    }
}
